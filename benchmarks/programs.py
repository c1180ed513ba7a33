"""Running dojo and its peers as a user does: as whole processes, in a folder of their own."""

import re
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
DOJO = str(BIN / "dojo")
PYTEST = str(BIN / "pytest")
IMPORT_SDK = '`python -c "import anthropic"`'
BARE_PYTEST = "bare pytest, ten trivial tests"


def run(folder, *command, status=0):
    """What the command printed. One that ends with another status did other work, and its time means nothing."""
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def import_sdk():
    run(None, sys.executable, "-c", "import anthropic")


def copy_answer(course, file, folder, writer):
    """Code is signed, so that what was compiled or parsed for the reference or for another writer cannot serve."""
    signature = f"\n# By {writer}\n" if file.endswith(".py") else ""
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_bytes((course.solutions / file).read_bytes() + signature.encode())


def peak_megabytes(folder, *command):
    """Through a small process, because a child's peak starts at its parent's size."""
    report = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(run(folder, sys.executable, "-c", report, *command)) * (1 if sys.platform == "darwin" else 1024) / 1e6


class Watch:
    """`dojo watch`, from a save until it prints "done" or the message of the first failure."""

    def __init__(self, root, module):
        self._saves = 0
        self._busy = True
        self._process = subprocess.Popen(
            [DOJO, "watch", module], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def __enter__(self):
        self.settle()
        return self

    def __exit__(self, *_):
        self._process.communicate("q\n")

    def save(self, path, text, *, passes):
        # Never the same text twice, so that nothing compiled earlier can serve. Blank lines at the end leave other
        # modules' passes standing, so the watch does not move on to them.
        self._saves += 1
        self._busy = True
        draft = path.with_name(f".{path.name}~")
        draft.write_text(text + "\n" * self._saves, encoding="utf-8")
        draft.replace(path)
        self._read_until(r"  5 explain")
        verdict = self._read_until(r"Next: |\S+ is done")
        assert verdict.startswith("Next") != passes, verdict

    def settle(self):
        """Wait for the work that follows a verdict, so that it slows nothing else that is being timed."""
        if self._busy:
            self._read_until(r"  Watching for saves")
            self._busy = False

    def _read_until(self, pattern):
        return next(line for line in self._process.stdout if re.match(pattern, line))
