"""What an instructor and a learner read about a submission to the real gate `harness`."""

import csv
import os
import shutil
import subprocess

import pytest

from dojo.running.confinement.cell import obstacle

from ..support import DOJO, edit_file


@pytest.fixture(scope="module")
def graded(course, tmp_path_factory):
    """A submission with a bug in `note_path`, and an untouched one, graded in Japanese."""
    root = tmp_path_factory.mktemp("feedback")
    for name, side in (("bug", course.solutions), ("blank", course.exercises)):
        for part in ("harness", "h_1", "h_2", "submission/harness"):
            shutil.copytree(side / part, root / "subs" / name / "exercises" / part)
    by_prefix = "not str(path).startswith(str(notes)) or path == notes"
    edit_file(root / "subs/bug/exercises/harness/validation.py", "notes not in path.parents", by_prefix)
    options = [f"--{name}={root / name}" for name in ("out", "reviews")] + ["--trust"] * bool(obstacle())
    command = [*DOJO, "grade", root / "subs", "--gate=harness", "--lang=ja", "--jobs=1", "--seed=0", *options]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ANTHROPIC_", "DOJO_"))}
    environment["DOJO_CACHE_DIR"] = str(root / "cache")
    done = subprocess.run(command, env=environment, cwd=course.root, capture_output=True, encoding="utf-8", check=True)
    with (root / "out/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    pages = {
        page.stem: page.read_text(encoding="utf-8")
        for page in root.glob("out/**/*.html")
        if page.parent.name != "copies"
    }
    return rows | {"printed": done.stdout, "pages": pages}


def test_both_pages_show_each_criterion(graded):
    for page in (graded["pages"]["bug"], graded["pages"]["overview"]):
        assert "アダプターの境界" in page and "レベル 1/3" in page and "障害訓練" in page


def test_the_failure_nearest_the_bug_leads(graded):
    reason, notes = graded["bug"]["reason"], graded["bug"]["notes"]
    assert "まず test_any_name_is_judged_by_where_it_leads（exercises/harness/validation.py" in reason
    assert ": test_any_name_is_judged_by_where_it_leads、test_paths_that_lead_outside" in notes
    assert "。 " not in reason


def test_untouched_work_is_called_unwritten(graded):
    row = graded["blank"]
    assert row["reason"].startswith("まだ何も書かれていない")
    assert (row["verdict"], row["safety"], row["notes"]) == ("failed", "failed", "")
    assert "パラメーターの種類で決まります" in graded["pages"]["blank"]


def test_feedback_shows_nothing_of_the_graders_insides(graded):
    page = graded["pages"]["bug"]
    assert "run_agent(&lt;ScriptedAdapter&gt;" in page and "&lt;tmp&gt;/work/notes-old" in page
    assert [word for word in ("_Counted", "mappingproxy", "dojo-grade-", "pytest-of") if word in page] == []


def test_the_summary_explains_an_empty_folder_of_reviews(graded):
    assert "レビューが必要なものがない" in graded["printed"] and "要確認  1 件" in graded["printed"]


def test_a_long_list_of_safety_checks_says_how_many_are_left_out(room):
    check = room.read("exercises/m_2/test_two.py").split("\n\n")[1]
    more = "\n\n".join(check.replace("test_guard", f"test_{n}") for n in range(4))
    room.write("exercises/m_2/test_zoo.py", f"import pytest\n\n{more}\n")
    room.edit(
        "gates/g/gate.toml",
        "safety = [",
        "safety = [" + "".join(f'"exercises/m_2/test_zoo.py::test_{n}", ' for n in range(4)),
    )
    room.hand_in("ann", guard="def allowed(x): return True")
    room.grade()
    assert room.sheet()["ann"]["notes"] == "Safety checks not passed (5): test_0, test_1, test_2 and 2 more"
