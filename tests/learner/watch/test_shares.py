"""A module's checks shared among several processes."""

import pytest

from dojo.course.catalog import Course
from dojo.learner.watch import module_runner
from dojo.learner.watch.module_runner import ModuleRunner
from dojo.running.workers import can_fork

from ...small_course import SmallCourse

pytestmark = pytest.mark.skipif(not can_fork(), reason="Checks are shared only where there is a fork server.")

CHECK = """
@pytest.mark.build("app/base.py::double")
def test_{n}(impl):
    assert impl.load("app/base.py::double")({n}) == 2 * {n}
"""
# Checks 4 and 5 fail, in different processes, and 5 fails first. The last waits until a failure has been shown.
WRONG = """
import os, time

def wait_for(name):
    while not os.path.exists(name):
        time.sleep(0.01)

def double(x):
    print("given", x)
    if x == 7:
        open("five has failed", "w").close()
    if x in (4, 15):
        wait_for("five has failed" if x == 4 else "shown")
    return 0 if x in (4, 5) else 2 * x
"""


def test_the_first_failure_comes_early_and_every_result_is_new(tmp_path, course, monkeypatch):
    monkeypatch.setattr(module_runner, "usable_cores", lambda: 2)
    small = SmallCourse(tmp_path, course)
    small.write("exercises/m_1/test_one.py", "import pytest\n" + "".join(CHECK.format(n=n) for n in range(16)))
    small.write("exercises/app/base.py", WRONG)
    early = []

    def show(so_far):
        early.append([result.outcome for result in so_far])
        small.write("shown", "")

    runner = ModuleRunner(Course(tmp_path), Course(tmp_path).unit("m_1"), lambda: False)
    try:
        assert [n for n, result in enumerate(runner.run(show)) if not result.passed] == [4, 5]
        assert sorted(runner.printed.values()) == sorted(f"given {n}\n" for n in range(16))
        small.write("exercises/app/base.py", "def double(x): return 2 * x")
        assert all(result.passed for result in runner.run(show))
    finally:
        runner.close()
    (outcomes,) = early
    assert outcomes[:5] == [*["passed"] * 4, "failed"] and outcomes[15] == "not_run"


def test_two_slow_checks_end_up_in_different_processes(tmp_path, course, monkeypatch):
    monkeypatch.setattr(module_runner, "usable_cores", lambda: 2)
    small = SmallCourse(tmp_path, course)
    small.write("exercises/m_1/test_one.py", "import pytest\n" + "".join(CHECK.format(n=n) for n in range(16)))
    slow = "import os, time\ndef double(x):\n    print(os.getpid())\n    time.sleep(x in (0, 2))\n    return 2 * x"
    small.write("exercises/app/base.py", slow)
    runner = ModuleRunner(Course(tmp_path), Course(tmp_path).unit("m_1"), lambda: False)
    processes = []
    try:
        for _ in range(2):
            assert all(result.passed for result in runner.run(print))
            processes.append(len({runner.printed[f"exercises/m_1/test_one.py::test_{n}"] for n in (0, 2)}))
            runner.stand_by()
            runner.forget()
    finally:
        runner.close()
    assert processes == [1, 2]


def test_a_save_reruns_what_it_can_affect_and_nothing_else(tmp_path, course):
    small = SmallCourse(tmp_path, course)
    other = CHECK.format(n=2).replace("base.py", "other.py")
    small.write("exercises/m_1/test_one.py", "import pytest\n" + CHECK.format(n=1) + other)
    small.write("exercises/app/base.py", "def double(x):\n    print('base')\n    return 2 * x")
    reads_data = "def double(x):\n    print('other')\n    return x * int(open('exercises/app/factor.txt').read())"
    small.write("exercises/app/other.py", reads_data)
    small.write("solutions/app/other.py", "def double(x):\n    return 2 * x")
    small.write("exercises/app/factor.txt", "2")
    runner = ModuleRunner(Course(tmp_path), Course(tmp_path).unit("m_1"), lambda: False)

    def run():
        return [result.passed for result in runner.run(print)], sorted(text.strip() for text in runner.printed.values())

    try:
        assert run() == ([True, True], ["base", "other"])
        small.write("exercises/app/factor.txt", "3")
        assert run() == ([True, False], ["other"])
        small.write("exercises/app/factor.txt", "2")
        small.write("exercises/app/base.py", "def double(x):\n    print('base')\n    return 3 * x")
        assert run() == ([False, True], ["base", "other"])
    finally:
        runner.close()


TWO_FUNCTIONS = """
FACTOR = 2

def double(x):
    print("double")
    return FACTOR * x

def numbers():
    yield 1

class Halver:
    def half(self, x):
        print("half")
        return _divided(x)

def _divided(x):
    return x // 2
"""
TWO_CHECKS = """
@pytest.mark.build("app/base.py::Halver")
def test_half(impl):
    impl.load("app/base.py::numbers")()
    assert impl.load("app/base.py::Halver")().half(4) == 2

@pytest.mark.build("app/base.py")
def test_text(impl):
    assert "forbidden" not in impl.implementation.source("app/base.py").text
"""


@pytest.mark.parametrize(
    ("old", "new", "passed", "rerun"),
    [
        ("x // 2", "x // 3", [True, False, True], ["", "half"]),
        ("FACTOR * x", "FACTOR + x", [False, True, True], ["", "double"]),
        ("FACTOR = 2", "\nFACTOR = 2  # forbidden", [True, True, False], [""]),
        ("FACTOR = 2", "FACTOR = 3", [False, True, True], ["", "double", "half"]),
        ("yield 1", "raise ValueError", [True, False, True], ["", "", "double"]),
        ("FACTOR * x", "await x", [False, False, True], ["", "", ""]),
        ("return FACTOR * x", "import solutions", [False, False, True], ["", "", ""]),
    ],
)
def test_a_save_reruns_the_checks_that_ran_the_changed_part(tmp_path, course, old, new, passed, rerun):
    small = SmallCourse(tmp_path, course)
    small.write("exercises/m_1/test_one.py", "import pytest\n" + CHECK.format(n=1) + TWO_CHECKS)
    small.write("exercises/app/base.py", TWO_FUNCTIONS)
    runner = ModuleRunner(Course(tmp_path), Course(tmp_path).unit("m_1"), lambda: False)
    try:
        assert all(result.passed for result in runner.run(print))
        runner.stand_by()
        small.write("exercises/app/base.py", TWO_FUNCTIONS.replace(old, new))
        assert [result.passed for result in runner.run(lambda _: None)] == passed
        assert sorted(text.strip() for text in runner.printed.values()) == rerun
    finally:
        runner.close()
