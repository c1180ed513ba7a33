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
    # region solution
    steps: list[Step] = []
    while True:
        action = Action(**adapter.propose(instruction, steps))
        arguments = dict(action.arguments)
        if "note_name" in arguments:
            arguments["note_name"] = workspace / "notes" / arguments["note_name"]
        steps.append(Step(action, Observation(BASE_TOOLS[action.tool].run(workspace, **arguments))))
        if action.tool == "finish":
            return steps
    # endregion


def observe(steps: list[Step], workspace: Path) -> dict[str, Any]:
    """What such a run really did, under three keys.

    "steps": how many it took. "claim": the message of its last step. "report": whether the file
    `workspace / "report.md"` exists.
    """
    # region solution
    return {"steps": len(steps), "claim": steps[-1].observation.value, "report": (workspace / "report.md").exists()}
    # endregion
