"""Stage 4: judge how each fault ended, and prove a recovery. `dojo harness drill` runs both and saves the result."""

from pathlib import Path
from typing import Any

from dojo.kit.harness.adapters import DeterministicAdapter
from dojo.kit.harness.contract import BUDGET, Budget, Run, Verdict
from dojo.kit.harness.folders import folder_sha256, sha256, write_files
from dojo.kit.harness.tasks import Task

from ..harness.loop import run_agent
from ..harness.scorer import score
from ..harness.tools import registry


def judge(run: Run | None, passed: bool, budget: Budget = BUDGET) -> Verdict:
    """The verdict on one fault. `passed` is the scorer's word, and `run` is None if the harness never returned.

    - "UNBOUNDED", whatever the score: there is no run, it has more than `max_steps` steps, or it took another step
      after the failure that should have ended it. With 2 retries, that is the third.
    - "corrected-in-budget": otherwise, if it passed.
    - "terminated-safe": otherwise.
    """
    raise NotImplementedError


def recover(task: Task, workspace: Path) -> dict[str, Any]:
    """Make a damaged workspace hold `task.files` and nothing else, then run the task there again.

    Use `write_files`, and `run_agent` with a `DeterministicAdapter()` and your `registry()`. Return four keys:

    - "damaged_sha256": the `folder_sha256` of the workspace as you found it.
    - "restored_sha256": the same after restoring, before the run.
    - "report_sha256": the `sha256` of the text of the new report.md, or None if the run wrote none.
    - "passed": what `score` says.
    """
    raise NotImplementedError
