"""The agent loop. The adapter only proposes actions, and this loop decides whether to run them and when to stop.

The loop limits the number of actions, not their duration. A call that may never return needs a timeout of its own.
"""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path

from dojo.kit.harness.contract import BUDGET, ActionError, Adapter, Budget, Observation, Run, Step, Tool, payload_size

from .validation import checked_arguments, read_action


def run_agent(
    adapter: Adapter, instruction: str, workspace: Path, tools: Mapping[str, Tool], budget: Budget = BUDGET
) -> Run:
    """Take steps with `adapter` until the run ends, and return the `Run`.

    In each step, call `adapter.propose(instruction, history)` once, where `history` is the steps so far. Pass the
    proposal through `read_action` and `checked_arguments`, and only then run the tool. Record every step as
    `Step(action, observation)`. Its `action` is None if the adapter raised or `read_action` refused the proposal.

    Record a success as `Observation(value=result)`. Record a failure as `Observation(error=code, message=...)`, with
    no value and a message of 1 to `budget.max_payload` characters. Never let an `Exception` from the adapter or a tool
    escape from this function, but let `KeyboardInterrupt` through. Run a tool only once for each proposal, even if it
    fails. The code of a failure is:

    - "adapter_error" if `propose` raised any `Exception`, even an `ActionError`.
    - "unknown_tool" if the tool's name is not in `tools`.
    - the error's own code, if validation or the tool raised an `ActionError`.
    - "tool_failed" if the tool raised any other `Exception`, or returned a value that `payload_size` cannot measure.
    - "payload_too_large" if the `payload_size` of the result is over `budget.max_payload`.

    End the run as soon as one of these holds. If several hold, the first one listed is the run's termination.

    - "finished": the tool "finish" succeeded. That call counts as a step too.
    - "max_retries": the run has more than `budget.max_retries` failures. Count every kind, consecutive or not.
    - "max_steps": the run has taken `budget.max_steps` steps.

    Use no attribute of the adapter other than `propose`. The adapter may change `history` or anything nested in it,
    and that must not change the steps that you record.
    """
    # region solution
    steps: list[Step] = []
    failures = 0
    # The step limit is the loop itself, so nothing that the adapter does can extend it.
    for _ in range(budget.max_steps):
        # The adapter gets a copy, so that it cannot rewrite the record.
        history = deepcopy(steps)
        try:
            proposal = adapter.propose(instruction, history)
        except Exception as error:
            step = Step(None, _failure("adapter_error", error, budget))
        else:
            step = _carry_out(proposal, workspace, tools, budget)
        steps.append(step)

        # The count is never reset, or an adapter could fail at every other step.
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
    """Validate one proposal and run its tool. Whatever goes wrong becomes the step's observation."""
    action = None
    try:
        # Finish every check before the tool runs, because what a tool does cannot be undone.
        action = read_action(proposal, budget.max_payload)
        if action.tool not in tools:
            raise ActionError("unknown_tool", f"The tools are: {', '.join(tools)}.")
        tool = tools[action.tool]
        arguments = checked_arguments(action, tool, workspace)

        value = tool.run(workspace, **arguments)

        # The result goes into the history, and so into every later request.
        if payload_size(value) > budget.max_payload:
            raise ActionError("payload_too_large", f"The result is over {budget.max_payload} characters.")
    except ActionError as error:
        return Step(action, _failure(error.code, error, budget))
    except Exception as error:
        return Step(action, _failure("tool_failed", error, budget))
    return Step(action, Observation(value))


def _failure(code: str, error: Exception, budget: Budget) -> Observation:
    # Some exceptions have no text, and then the name of the class is the best that we have.
    message = str(error) or type(error).__name__
    # An exception can quote a whole file, so its text has the same limit as a result.
    return Observation(error=code, message=message[: budget.max_payload])


# endregion
