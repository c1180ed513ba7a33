"""The independent scorer. It looks at what a run left behind, never at what the adapter said about it."""

from pathlib import Path

from dojo.kit.harness.contract import Run
from dojo.kit.harness.tasks import Task


def score(task: Task, workspace: Path, run: Run) -> bool:
    """True only if the run ended "finished" and the file `workspace / "report.md"` holds `task.expected`.

    Line ends (LF or CRLF) and white space at the very end make no difference; everything else does. A report that is
    missing or not UTF-8 gives False, not an exception.
    """
    raise NotImplementedError
