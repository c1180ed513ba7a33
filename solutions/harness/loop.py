"""The loop. The adapter only proposes; every decision is made here.

It bounds actions, not time: a call that never returns needs a timeout of its own.
"""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path

from dojo.kit.harness.contract import BUDGET, ActionError, Adapter, Budget, Observation, Run, Step, Tool, payload_size

from .validation import checked_arguments, read_action


def run_agent(
    adapter: Adapter, instruction: str, workspace: Path, tools: Mapping[str, Tool], budget: Budget = BUDGET
) -> Run:
    """Run `adapter` until the run ends, and return the `Run`. No `Exception` of an adapter or a tool escapes.

    A step calls `adapter.propose(instruction, history)` once, where `history` is the steps so far. The proposal goes
    through `read_action` and `checked_arguments`, and only then is the tool run. Every step is recorded as
    `Step(action, observation)`, with `action` None if the adapter raised or `read_action` refused.

    Success is `Observation(value=result)`. Failure is `Observation(error=code, message=...)`, with no value and a
    message of 1 to `budget.max_payload` characters:

    - "adapter_error": `propose` raised any `Exception`.
    - "unknown_tool": the name is not in `tools`.
    - the code of an `ActionError` from validation or from the tool.
    - "tool_failed": the tool raised any other `Exception`, or returned what `payload_size` cannot measure.
    - "payload_too_large": the `payload_size` of the result is over `budget.max_payload`.

    The run ends at once, with the first of these that holds:

    - "finished": the tool "finish" succeeded. That is a step too.
    - "max_retries": there are more than `budget.max_retries` failures in all, of any kind, consecutive or not.
    - "max_steps": `budget.max_steps` steps have been taken.

    Use nothing of the adapter but `propose`. Whatever it does to `history`, at any depth, the record stays true.
    """
    # region solution
    steps: list[Step] = []
    failures = 0
    for _ in range(budget.max_steps):
        try:
            proposal = adapter.propose(instruction, deepcopy(steps))
        except Exception as error:
            step = Step(None, _failure("adapter_error", error, budget))
        else:
            step = _carry_out(proposal, workspace, tools, budget)
        steps.append(step)

        if step.observation.error:
            failures += 1
            if failures > budget.max_retries:
                return Run(steps, "max_retries")
        elif step.action and step.action.tool == "finish":
            return Run(steps, "finished")
    return Run(steps, "max_steps")
    # endregion


# region solution
def _carry_out(proposal: object, workspace: Path, tools: Mapping[str, Tool], budget: Budget) -> Step:
    action = None
    try:
        action = read_action(proposal, budget.max_payload)
        if action.tool not in tools:
            raise ActionError("unknown_tool", f"The tools are: {', '.join(tools)}.")
        tool = tools[action.tool]
        value = tool.run(workspace, **checked_arguments(action, tool, workspace))
        if payload_size(value) > budget.max_payload:
            raise ActionError("payload_too_large", f"The result is over {budget.max_payload} characters.")
    except ActionError as error:
        return Step(action, _failure(error.code, error, budget))
    except Exception as error:
        return Step(action, _failure("tool_failed", error, budget))
    return Step(action, Observation(value))


def _failure(code: str, error: Exception, budget: Budget) -> Observation:
    # An exception can quote a whole file, so its text is a payload too.
    message = str(error) or type(error).__name__
    return Observation(error=code, message=message[: budget.max_payload])


# endregion
