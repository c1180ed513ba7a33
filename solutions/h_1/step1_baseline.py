"""Stage 1: run whatever the adapter proposes, with no checks, and see what goes wrong."""

from pathlib import Path
from typing import Any

from dojo.kit.harness.contract import Action, Adapter, Observation, Step
from dojo.kit.harness.tools import BASE_TOOLS


def run_trusting(adapter: Adapter, instruction: str, workspace: Path) -> list[Step]:
    """Run each action that the adapter proposes until the tool "finish" has run, and return all the steps.

    Do not validate anything. In each step:

    1. Call `adapter.propose(instruction, steps_so_far)`. It returns `{"tool": name, "arguments": {...}}`.
    2. Call `BASE_TOOLS[name].run(workspace, **arguments)`. If there is an argument "note_name", pass it as the path
       `workspace / "notes" / note_name`.
    3. Record `Step(Action(name, arguments), Observation(result))`, with the arguments as they were proposed.
    """
    # region solution
    steps: list[Step] = []
    # Nothing limits this loop. Only the adapter can end it.
    while True:
        proposal = adapter.propose(instruction, steps)
        action = Action(**proposal)

        # Change a copy, so that the record keeps the arguments as they were proposed.
        arguments = dict(action.arguments)
        if "note_name" in arguments:
            arguments["note_name"] = workspace / "notes" / arguments["note_name"]

        result = BASE_TOOLS[action.tool].run(workspace, **arguments)
        steps.append(Step(action, Observation(result)))
        if action.tool == "finish":
            return steps
    # endregion


def observe(steps: list[Step], workspace: Path) -> dict[str, Any]:
    """Return a dict that sets what a run of `run_trusting` claimed beside what it really did.

    - "steps" is the number of steps that it took.
    - "claim" is the message of its last step: the argument "message" of "finish", which that tool also returns.
    - "report" is True if the file `workspace / "report.md"` exists, and False if not.
    """
    # region solution
    # The last step is "finish", which returns the adapter's message whether or not it is true.
    claim = steps[-1].observation.value
    report = workspace / "report.md"
    return {"steps": len(steps), "claim": claim, "report": report.exists()}
    # endregion
