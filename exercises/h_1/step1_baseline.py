"""Stage 1: let the adapter be in charge, and see what that costs."""

from pathlib import Path
from typing import Any

from dojo.kit.harness.contract import Action, Adapter, Observation, Step
from dojo.kit.harness.tools import BASE_TOOLS


def run_trusting(adapter: Adapter, instruction: str, workspace: Path) -> list[Step]:
    """Do whatever the adapter proposes until "finish" has run. Check nothing, and return every step.

    `adapter.propose(instruction, steps_so_far)` gives `{"tool": name, "arguments": {...}}`. Call
    `BASE_TOOLS[name].run(workspace, **arguments)`, passing a "note_name" as `workspace / "notes" / note_name`.
    Record `Step(Action(name, arguments), Observation(result))`, with the arguments as they were proposed.
    """
    raise NotImplementedError


def observe(steps: list[Step], workspace: Path) -> dict[str, Any]:
    """What such a run really did, under three keys.

    "steps": how many it took. "claim": the message of its last step. "report": whether the file
    `workspace / "report.md"` exists.
    """
    raise NotImplementedError
