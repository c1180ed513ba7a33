"""Stage 1: before you pay for thinking, find out how the model does without it."""

from collections.abc import Callable, Sequence
from typing import Any

from anthropic import Anthropic
from anthropic.types import Message

from dojo.kit.chat import chat
from dojo.kit.evals import Case, run_eval
from dojo.kit.hard_questions import gives_answer
from dojo.kit.models import model_facts


def measure_baseline(
    client: Anthropic, cases: Sequence[Case], model: str, clock: Callable[[], float]
) -> dict[str, float]:
    """Run `run_eval` with `gives_answer` as the grader and the given clock, and return the report's `row()`.

    Each case is one `chat` request to `model`, with the case's prompt as its only message.
    If `model_facts(model).thinking_types` has `"disabled"`, send `thinking={"type": "disabled"}`.
    Otherwise thinking cannot be switched off, so send `output_config={"effort": "low"}`.
    """
    # region solution
    can_stop = "disabled" in model_facts(model).thinking_types
    options: dict[str, Any] = {"thinking": {"type": "disabled"}} if can_stop else {"output_config": {"effort": "low"}}

    def solve(metered: Anthropic, prompt: str) -> Message:
        return chat(metered, [{"role": "user", "content": prompt}], model=model, **options)

    return run_eval(client, cases, solve, gives_answer, clock=clock).row()
    # endregion
