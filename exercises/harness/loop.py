"""The loop. The adapter only proposes; every decision is made here.

It bounds actions, not time: a call that never returns needs a timeout of its own.
"""

from collections.abc import Mapping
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
    raise NotImplementedError
