"""An autograder for Gradescope. As a program, this file is what that autograder runs on one submission."""

import io
import shutil
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from dojo.cohort.reports import Report, Reports
from dojo.cohort.rows import Row
from dojo.cohort.run import Cohort, grade_cohort
from dojo.cohort.settings import settings_for
from dojo.cohort.snapshot import files_under, take_snapshot
from dojo.cohort.terms import Terms
from dojo.course.catalog import Course, bundled_course
from dojo.errors import DojoError
from dojo.files import write_bytes, write_json
from dojo.grading.report import points_line
from dojo.language import ENGINE, current_language, tr
from dojo.running.confinement.cell import obstacle

# Gradescope allows ten minutes by default, and gives nothing to a run that takes longer.
_SECONDS = 420
_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
apt-get update
apt-get install -y git libseccomp2 python3-pip
python3 -m pip install --target /opt/uv uv
export UV_PYTHON_INSTALL_DIR=/opt/python
/opt/uv/bin/uv venv --python 3.13 /opt/dojo
/opt/uv/bin/uv pip install --python /opt/dojo --compile-bytecode -r /autograder/source/requirements.txt
cp -r /autograder/source/dojo /opt/dojo/lib/python3.13/site-packages/
"""
_RUN = """\
#!/usr/bin/env bash
DOJO_LANG={lang} exec /opt/dojo/bin/python -P -m dojo.cohort.gradescope /autograder {gate} {confinement}
"""


def build_autograder(course: Course, gate: str, path: Path, trust: bool) -> None:
    """The zip holds this very dojo and course, since dojo is not on PyPI."""
    if path.exists() and not (zipfile.is_zipfile(path) and "run_autograder" in zipfile.ZipFile(path).namelist()):
        raise DojoError(tr("{file} is not an earlier autograder, so it is left as it is.", file=path))
    needed = [line for line in metadata.requires("dojo-course") or [] if "extra" not in str(Requirement(line).marker)]
    run = _RUN.format(lang=current_language(), gate=gate, confinement="trust" if trust else "confine")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive, tempfile.TemporaryDirectory() as scratch:
        for name, script in (("setup.sh", _SETUP), ("run_autograder", run)):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, script)
        archive.writestr("requirements.txt", "\n".join(needed) + "\n")
        snapshot = take_snapshot(course, Path(scratch), [path.resolve()])
        for folder, prefix in ((ENGINE, "dojo"), (snapshot.root, "dojo/bundled")):
            for file in files_under([folder], {ENGINE / "bundled"}):
                archive.write(file, f"{prefix}/{file.relative_to(folder).as_posix()}")
    write_bytes(path, content.getvalue())


def results_of(report: Report, row: Row) -> dict[str, Any]:
    """Gradescope's `results.json`. It has no field for a verdict, so a veto has to be a score of 0."""
    lines = [f"{tr('Verdict')}: {tr(row.verdict)}", points_line(report), row.reason, *row.notes]
    tests = [
        {
            "name": f"{check['module']} {check['id'].rpartition('::')[2]}",
            "status": "passed" if check["outcome"] == "passed" else "failed",
            "output": "\n".join(filter(None, [check["location"], check["message"]])),
        }
        for check in sorted(report["checks"], key=lambda check: check["outcome"] == "passed")
    ]
    output = "\n".join(filter(None, lines))
    return {
        "score": 0 if row.vetoed else row.totals["earned"],
        "output": output,
        "output_format": "text",
        "tests": tests,
    }


def _grade(root: Path, gate: str, confined: bool) -> tuple[Report, Row]:
    if confined and (reason := obstacle()):
        raise DojoError(
            tr(
                "Submissions cannot be confined here: {reason}. Build the autograder with --trust, if you accept that.",
                reason=reason,
            )
        )
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch, "submissions"), Path(scratch, "out")
        shutil.copytree(root / "submission", folder / "submission", symlinks=True)
        terms = Terms(gate, settings_for(out, None, None, None).seed, seconds=_SECONDS, confined=confined)
        (row,) = grade_cohort(Cohort.find(bundled_course().activate(), folder, out), terms, jobs=1)
        if (report := Reports(out).load("submission")) is None:
            raise DojoError(row.notes[0])
    return report, row


def main(root: str, gate: str, confinement: str) -> None:
    try:
        results = results_of(*_grade(Path(root), gate, confinement != "trust"))
    except DojoError as error:
        # No results are written, since this fault is not the learner's and must not read as their score.
        sys.exit(f"dojo: {error}")
    write_json(Path(root, "results", "results.json"), results)


if __name__ == "__main__":
    main(*sys.argv[1:])
