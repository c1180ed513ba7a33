"""What the tests of several folders share, beside the fixtures in `conftest.py`."""

import json
import shutil
import subprocess
import sys

from dojo.course.catalog import Course
from dojo.course.stubs import starters

MAIN = "from dojo.cli.main import main; main()"
# The `dojo` command in a process of its own.
DOJO = [sys.executable, "-c", MAIN]


def edit_file(path, old, new, count=-1):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, count), encoding="utf-8")


def with_report(done, path):
    """A finished run, with its `report` if there is one, and its `checks` and `outcomes` by short name."""
    done.report = json.loads(path.read_text(encoding="utf-8")) if path.exists() else None
    done.checks = {check["id"].rpartition("::test_")[2]: check for check in (done.report or {}).get("checks", [])}
    done.outcomes = {name: check["outcome"] for name, check in done.checks.items()}
    return done


class CourseFolder:
    """A course or a workspace on disk. Each folder of tests builds the small course that it needs on this."""

    def __init__(self, root):
        self.root = root

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new, count=-1):
        edit_file(self.root / name, old, new, count)

    def lay_out(self, files, real):
        """Write `files`, the real course's settings for pytest, and the stubs."""
        for name, text in files.items():
            self.write(name, text)
        for name in ("pytest.ini", "conftest.py"):
            shutil.copy(real.root / name, self.root)
        course = Course(self.root)
        for file, text in starters(course, course.units.values()):
            self.write(f"exercises/{file}", text)

    def run(self, *arguments, python=()):
        """Run pytest in a process of its own."""
        command = [sys.executable, *python, "-m", "pytest", "--report-json=report.json", *arguments]
        done = subprocess.run(command, cwd=self.root, capture_output=True, encoding="utf-8", timeout=300)
        return with_report(done, self.root / "report.json")
