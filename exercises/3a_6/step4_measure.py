"""Stage 4: what do thirteen more tools cost, and what do they do to the choice?"""

from collections.abc import Mapping, Sequence
from typing import Any

from anthropic import Anthropic

from dojo.kit.chat import chat
from dojo.kit.evals import Case

from ..assistant.results import tool_calls


def measure_choice(
    client: Anthropic, cases: Sequence[Case], definitions: Sequence[Mapping[str, Any]], role: Sequence[str], model: str
) -> dict[str, float]:
    """Send each `case.prompt` once, in order and alone, by `chat` with `definitions` as its tools. Force and run none.

    `case.expected` is the name of the right tool, or None if no tool should be called. `role` is the names of the
    tools that this role is meant to use. Return, without rounding:

    - `accuracy`: the share of cases, from 0 to 1, whose first of the `tool_calls`, or lack of one, is as expected
    - `off_role`: the share of cases with a call, first or not, to a tool outside `role`
    - `mean_input_tokens`: for one request

    Raise ValueError if there are no cases.
    """
    raise NotImplementedError
