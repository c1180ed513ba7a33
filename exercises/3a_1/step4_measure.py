"""Stage 4: what does a tool cost, beside simply putting the same fact in the prompt?"""

from collections.abc import Callable

from anthropic import Anthropic

from dojo.kit.chat import chat
from dojo.kit.dates import Calendar

from .step1_baseline import round_trip


def compare(
    client: Anthropic, question: str, calendar: Calendar, model: str, clock: Callable[[], float]
) -> dict[str, dict[str, float]]:
    """Answer `question` in two ways, once each, and return the figures of both: `result["tool"]["seconds"]`.

    1. `tool`: your `round_trip`.
    2. `prompt`: one request without tools, whose user message holds both the question and
       `calendar.get_current_datetime()`. `chat(client, messages, model=model)` sends it.

    Each has `requests`, `input_tokens` and `output_tokens` (from `reply.usage`, added up over its replies), and
    `seconds`. Take the time by calling `clock()` before and after: offline, only that clock moves.
    """
    raise NotImplementedError
