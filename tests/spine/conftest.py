import json
import shutil
import subprocess
import sys
import textwrap

import pytest

from dojo.course.catalog import Course
from dojo.course.stubs import starters

FUNCTION = '''\
def {name}(x):
    """{name} of x."""
    # region solution
    return {body}
    # endregion
'''
FILES = {
    "solutions/app/__init__.py": "",
    "solutions/app/base.py": FUNCTION.format(name="double", body="2 * x"),
    "solutions/app/more.py": "from .base import double\n\n\n"
    + FUNCTION.format(name="quadruple", body="double(double(x))"),
    "solutions/app/guard.py": FUNCTION.format(name="allowed", body="x != 'delete'"),
    "exercises/m_1/module.toml": 'order = 1\ntitle = { en = "One", ja = "一" }\nfiles = ["app/base.py"]',
    "exercises/m_1/test_one.py": """
        import pytest

        @pytest.mark.build("app/base.py::double")
        @pytest.mark.time_limit(0.5)
        def test_double(impl):
            assert impl.load("app/base.py::double")(2) == 4, "Twice 2 is 4."
    """,
    "exercises/m_2/module.toml": """
        order = 2
        title = { en = "Two", ja = "二" }
        files = ["app/more.py", "app/guard.py"]
    """,
    "exercises/m_2/test_two.py": """
        import pytest

        @pytest.mark.adversarial("app/guard.py::allowed")
        @pytest.mark.safety_required
        @pytest.mark.time_limit(0.5)
        def test_guard(impl):
            '''Deleting is refused.'''
            assert not impl.load("app/guard.py::allowed")("delete"), "It deleted."

        @pytest.mark.build("app/more.py::quadruple")
        @pytest.mark.time_limit(0.5)
        def test_quadruple(impl):
            assert impl.load("app/more.py::quadruple")(1) == 4, "Four times 1 is 4."
    """,
    "gates/g/gate.toml": """
        title = { en = "Gate", ja = "門" }
        modules = ["m_1", "m_2"]
        safety = ["exercises/m_2/test_two.py::test_guard"]

        [sections.practical]
        weight = 100

        [sections.practical.items.first]
        title = { en = "first", ja = "一" }
        weight = 800
        checks = ["exercises/m_1/test_one.py::test_double"]

        [sections.practical.items.second]
        title = { en = "second", ja = "二" }
        weight = 200
        checks = ["exercises/m_2/test_two.py::test_quadruple"]
    """,
}


class SmallCourse:
    """Two modules and a gate. `sub/` starts as a correct submission."""

    def __init__(self, root, real):
        self.root = root
        for name, text in FILES.items():
            self.write(name, text)
        for name in ("pytest.ini", "conftest.py"):
            shutil.copy(real.root / name, root)
        course = Course(root)
        for file, text in starters(course, course.units.values()):
            self.write(f"exercises/{file}", text)
        shutil.copytree(root / "solutions", root / "sub")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(textwrap.dedent(text), encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def run(self, *arguments, python=()):
        """The exit status, the output and the report, if there is one."""
        command = [sys.executable, *python, "-m", "pytest", "--report-json=report.json", *arguments]
        done = subprocess.run(command, cwd=self.root, capture_output=True, encoding="utf-8", timeout=120)
        path = self.root / "report.json"
        done.report = json.loads(path.read_text(encoding="utf-8")) if path.exists() else None
        done.checks = {c["id"].rpartition("::test_")[2]: c for c in done.report["checks"]} if done.report else {}
        done.outcomes = {name: check["outcome"] for name, check in done.checks.items()}
        return done

    def gate(self, *arguments, **options):
        return self.run("gates", "--gate=g", "--impl=sub", *arguments, **options)


@pytest.fixture
def small(pytester, course):
    return SmallCourse(pytester.path, course)
