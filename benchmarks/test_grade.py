"""`dojo grade`, confined, beside one process for each submission."""

import tempfile
from functools import partial

import pytest
import ten_checks
from programs import DOJO, PYTEST, copy_answer, run

SECTION = "`dojo grade`"
# A loop costs the same for each submission, so it is timed on a few and multiplied.
LOOP_SAMPLE = {"ten": 20, "l3b": 4}


def hand_in(course, folder, count):
    for number in range(count):
        for file in (file for unit in course.units.values() for file in unit.files):
            copy_answer(course, file, folder / f"learner{number}", number)
    return folder


def grading(course, gate, folder, count, jobs=1):
    submissions = hand_in(course, folder / f"{count}-by-{jobs}", count)

    def grade():
        out = tempfile.mkdtemp(dir=folder)
        printed = run(course.root, DOJO, "grade", submissions, f"--gate={gate}", f"--out={out}", f"--jobs={jobs}")
        assert f"{count} graded" in printed
        assert "failed" not in printed

    return grade


def test_ten_small_checks(race, figures, course, tmp_path):
    pytest.importorskip("pytest_grader")
    grade = partial(grading, ten_checks.our_course(tmp_path / "ours", course), "ten_gate", tmp_path)
    peer, sample = ten_checks.pytest_grader(tmp_path / "peer"), LOOP_SAMPLE["ten"]
    runners = {"100": grade(100), "20": grade(20), "loop": lambda: [peer() for _ in range(sample)], "200": grade(200)}
    took = race(runners, 1)
    loop = took["loop"] * 100 / sample
    figures.faster("Ten small checks, 100 submissions", took["100"], "a pytest-grader loop", loop, at_least=5)
    figures.growth("Ten small checks, 200 submissions", took["200"], "20 submissions", took["20"])


def test_a_real_gate(race, figures, course, tmp_path, request):
    grade, sample = partial(grading, course, "l3b", tmp_path), LOOP_SAMPLE["l3b"]
    cold = partial(run, course.root, PYTEST, "gates", "--gate=l3b")
    few = hand_in(course, tmp_path / "few", sample)
    runners = {
        "20": grade(20),
        "loop": lambda: [cold("-n1", f"--impl={submission}") for submission in few.iterdir()],
        "loop on two cores": lambda: [cold("-n2", f"--impl={submission}") for submission in few.iterdir()],
        "two jobs": grade(20, jobs=2),
    }
    if request.config.option.long:
        runners |= {"200": grade(200), "200, two jobs": grade(200, jobs=2)}
    took = race(runners, 1)
    each = took["loop"] / sample
    figures.faster("`l3b`, 20 submissions", took["20"], "a loop of `pytest gates`", each * 20, at_least=3)
    figures.faster("`l3b`, 20 submissions, 2 jobs", took["two jobs"], "1 job", took["20"], at_least=1.7)
    on_two = took["loop on two cores"] / sample * 20
    figures.faster("`l3b`, 20 submissions, 2 jobs", took["two jobs"], "a loop with `-n2`", on_two, at_least=3)
    if "200" in took:
        figures.faster("`l3b`, 200 submissions", took["200"], "a loop of `pytest gates`", each * 200, at_least=3)
        figures.faster("`l3b`, 200 submissions, 2 jobs", took["200, two jobs"], "1 job", took["200"], at_least=1.7)
        figures.growth("`l3b`, 200 submissions", took["200"], "20 submissions", took["20"])
