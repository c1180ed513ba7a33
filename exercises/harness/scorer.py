"""The independent scorer. It looks at what a run left behind, never at what the adapter said about it."""

from pathlib import Path

from dojo.kit.harness.contract import Run
from dojo.kit.harness.tasks import Task


def score(task: Task, workspace: Path, run: Run) -> bool:
    """Return True if the run ended as "finished" and the file `workspace / "report.md"` holds `task.expected`.

    When you compare the texts, ignore the kind of line end (LF or CRLF) and white space at the end of the whole
    text. Any other difference gives False, even a space at the end of an earlier line. If the report is missing or is
    not UTF-8, return False instead of raising an exception.
    """
    raise NotImplementedError
