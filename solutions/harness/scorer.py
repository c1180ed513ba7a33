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
    # region solution
    if run.termination != "finished":
        return False

    # An adapter can finish without doing the work, so look at the file itself.
    try:
        # Reading as text turns CRLF into LF.
        report = (workspace / "report.md").read_text(encoding="utf-8")
    except (OSError, UnicodeDecodeError):
        return False
    return report.rstrip() == task.expected.rstrip()
    # endregion
