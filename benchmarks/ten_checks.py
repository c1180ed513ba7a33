"""One exercise of ten small checks, written for dojo, for pytest-grader and for pytest alone."""

import shutil

from programs import PYTEST, run

from dojo.course.catalog import Course

ANSWER = "def scale(x, factor):\n    # region solution\n    return x * factor\n    # endregion\n"
_CHECKS = range(10)
_OURS = """
@pytest.mark.build("app/base.py::scale")
def test_{n}(impl):
    assert impl.load("app/base.py::scale")(2, {n}) == 2 * {n}
"""
_THEIRS = """
@points(1)
def test_{n}():
    assert scale(2, {n}) == 2 * {n}
"""
_GATE = f"""
title = {{ en = "Ten", ja = "十" }}
modules = ["ten"]
safety = []

[sections.practical]
weight = 100

[sections.practical.items.all]
title = {{ en = "all", ja = "全部" }}
weight = 1
checks = {[f"exercises/ten/test_ten.py::test_{n}" for n in _CHECKS]}
"""
# The peers get dojo's own saving: no plugin that they do not use is loaded.
_PEER_SETTINGS = "[pytest]\naddopts = --disable-plugin-autoload\n"


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def our_course(root, real):
    files = {
        "solutions/app/base.py": ANSWER,
        "exercises/app/base.py": ANSWER,
        "exercises/ten/module.toml": 'title = { en = "Ten", ja = "十" }\nfiles = ["app/base.py"]',
        "exercises/ten/test_ten.py": "import pytest\n" + "".join(_OURS.format(n=n) for n in _CHECKS),
        "gates/ten_gate/gate.toml": _GATE,
    }
    write_files(root, files)
    for name in ("pytest.ini", "conftest.py"):
        shutil.copy(real.root / name, root)
    return Course(root)


def pytest_grader(root):
    """A function that grades one answer. pytest-grader only reads and prints: it sends nothing anywhere."""
    tests = "from base import scale\nfrom pytest_grader import points\n" + "".join(_THEIRS.format(n=n) for n in _CHECKS)
    write_files(root, {"pytest.ini": _PEER_SETTINGS, "test_ten.py": tests})

    def grade():
        write_files(root, {"base.py": ANSWER})
        assert "10/10" in run(root, PYTEST, "-p", "pytest_grader", "--score")

    return grade


def bare_pytest(root):
    tests = "".join(f"def test_{n}():\n    assert {n} < 10\n" for n in _CHECKS)
    write_files(root, {"pytest.ini": _PEER_SETTINGS, "test_ten.py": tests})
    return lambda: run(root, PYTEST)
