"""From a save to the verdict, and the cold run of each module beside it."""

import itertools
import shutil
from functools import partial

import pytest
import ten_checks
from programs import IMPORT_SDK, PYTEST, Watch, import_sdk, run

from dojo.course.catalog import bundled_course
from dojo.course.mistakes import mistakes_of
from dojo.files import read_text

SECTION = "Save to verdict in `dojo watch`"


def test_ten_small_checks(race, figures, course, tmp_path):
    pytest.importorskip("pytest_grader")
    ten = ten_checks.our_course(tmp_path / "ours", course)
    with Watch(ten.root, "ten") as watch:
        # A new value at the top level, so that every save reruns all ten.
        texts = (f"{ten_checks.ANSWER}\nSAVES = {number}\n" for number in itertools.count())

        def save():
            watch.save(ten.exercises / "app/base.py", next(texts), passes=True)

        took = race({"ours": save, "peer": ten_checks.pytest_grader(tmp_path / "peer")}, 9, watch.settle)
    figures.faster("Ten small checks", took["ours"], "pytest-grader", took["peer"], at_least=5)


@pytest.mark.parametrize("module", bundled_course().modules)
def test_real_module(race, figures, solved, tmp_path, module):
    """The file that is saved is the one with the module's first planted mistake, with and without that.

    The saves take turns, so each one really changes a function.
    """
    pytest.importorskip("pytest_grader")
    mistake = next(m for m in mistakes_of(solved, module).values() if "/step" not in m.file)
    path = solved.exercises / mistake.file
    right, wrong = read_text(path), mistake.planted(solved)
    # The cold run has a copy of its own, whose saves the watch does not see.
    right_copy = shutil.copytree(solved.exercises, tmp_path / "right")
    cold = partial(run, solved.root, PYTEST, f"exercises/{module}", "--benchmark-disable")
    with Watch(solved.root, module) as watch:
        runners = {
            "passing": partial(watch.save, path, right, passes=True),
            "cold passing": partial(cold, f"--impl={right_copy}"),
            "failing": partial(watch.save, path, wrong, passes=False),
            "peer": ten_checks.pytest_grader(tmp_path / "peer"),
            "import": import_sdk,
        }
        took = race(runners, 5, watch.settle)
        watch.settle()
    for state in ("passing", "failing"):
        figures.faster(f"`{module}`, {state}", took[state], "pytest-grader", took["peer"], at_least=1)
    figures.section = "Cold runs"
    figures.slower(f"`pytest exercises/{module}`", took["cold passing"], IMPORT_SDK, took["import"], at_most=1.5)
