"""Putting the cells of an `examples.py`, and what they print, into its lessons.

A lesson asks for the cell `# %% name` with the line `<!-- example: name -->`. All from there to `<!-- end -->` is
generated. As a program, this file runs one `examples.py` and prints its cells as JSON.
"""

import contextlib
import io
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from dojo.course.catalog import Course
from dojo.errors import DojoError
from dojo.files import read_text
from dojo.language import Language, tr_in
from dojo.running.workers import kill_group, start_python

EXAMPLES = "examples.py"
_SLOT = re.compile(r"^<!-- example: (.+?) -->\n(?:(?:(?!<!-- example: ).*\n)*?<!-- end -->\n)?", re.MULTILINE)
_LESSONS: dict[str, Language] = {"README.md": "en", "README.ja.md": "ja"}
_MOST_SECONDS = 120


class Example(TypedDict):
    source: str
    output: str
    simulated: bool


def example_folders(course: Course) -> dict[str, Path]:
    """By name: the modules and gates that have examples, and pages such as a primer, which have no checks."""
    paths = [*course.exercises.glob(f"*/{EXAMPLES}"), *course.root.glob(f"gates/*/{EXAMPLES}")]
    return {path.parent.name: path.parent for path in sorted(paths)}


def stale_lessons(course: Course, folder: Path) -> dict[Path, str]:
    """The lessons of `folder` that do not show what its examples print now, each with the text that it should have."""
    examples = _run_in_child(course, folder / EXAMPLES, "en")
    stale = {}
    for name, language in _LESSONS.items():
        if (path := folder / name).exists():
            # dojo's own errors are translated, so examples that show one are run again.
            if language != "en" and "DojoError" in read_text(folder / EXAMPLES):
                examples = _run_in_child(course, folder / EXAMPLES, language)
            text = read_text(path)
            if (wanted := _filled(text, examples, language, course.shown(path))) != text:
                stale[path] = wanted
    return stale


def example_faults(course: Course, folder: Path) -> Iterator[str]:
    try:
        for path in stale_lessons(course, folder):
            yield f"{course.shown(path)} does not show what {EXAMPLES} prints. Run: dojo stubs {folder.name}"
    except DojoError as error:
        yield str(error)


def _filled(lesson: str, examples: dict[str, Example], language: Language, where: str) -> str:
    if (shown := _SLOT.findall(lesson)) != list(examples):
        raise DojoError(
            f"{where} must show each cell of {EXAMPLES} once, in order. It shows {shown}, and the cells are "
            f"{list(examples)}."
        )
    return _SLOT.sub(lambda slot: _block(slot[1], examples[slot[1]], language), lesson)


def _block(name: str, example: Example, language: Language) -> str:
    parts = [f"<!-- example: {name} -->\n{_fenced(example['source'], 'python')}"]
    if example["output"]:
        label = tr_in(language, "Output (simulated):") if example["simulated"] else tr_in(language, "Output:")
        parts += [label, _fenced(example["output"], "text")]
    return "\n\n".join(parts) + "\n<!-- end -->\n"


def _fenced(text: str, kind: str) -> str:
    fence = "````" if "```" in text else "```"
    return f"{fence}{kind}\n{text}\n{fence}"


def _run_in_child(course: Course, path: Path, language: Language) -> dict[str, Example]:
    """In a new process and an empty folder, under the default model and in `language`, whatever the author has set."""
    granted = {"DOJO_MODEL": "", "DOJO_LANG": language}
    with tempfile.TemporaryDirectory() as scratch:
        child = start_python(__name__, Path(scratch), granted, subprocess.PIPE, subprocess.PIPE, subprocess.PIPE)
        try:
            output, errors = child.communicate(json.dumps([str(course.root), str(path)]).encode(), _MOST_SECONDS)
        except subprocess.TimeoutExpired:
            kill_group(child)
            raise DojoError(f"{course.shown(path)} was still running after {_MOST_SECONDS} s.") from None
    if child.returncode:
        raise DojoError(f"{course.shown(path)} fails:\n{errors.decode(errors='replace')[-2000:]}")
    return dict(json.loads(output))


def _run_here(course: Course, path: Path) -> Iterator[tuple[str, Example]]:
    from dojo.course.implementation import borrowing
    from dojo.running.scripts import as_main, read_cells, script_session

    simulated = False
    with script_session(borrowing(course, course.exercises), False, None) as session, as_main(path, session) as names:
        for cell in read_cells(path):
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(cell.code, names)
            # Once a reply has been simulated, any later cell may print a part of it.
            simulated = simulated or bool(session.api.exchanges) or "Simulator(" in cell.source
            if name := cell.name:
                output = re.sub(r"(?m)[ \t]+$", "", printed.getvalue()).strip("\n")
                yield name, Example(source=cell.source, output=output, simulated=simulated and name == cell.title)


if __name__ == "__main__":
    root, file = map(Path, json.load(sys.stdin))
    print(json.dumps(list(_run_here(Course(root).activate(), file))))
