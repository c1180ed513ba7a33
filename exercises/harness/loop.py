"""The agent loop. The adapter only proposes actions, and this loop decides whether to run them and when to stop.

The loop limits the number of actions, not their duration. A call that may never return needs a timeout of its own.
"""

from collections.abc import Mapping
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
    raise NotImplementedError
