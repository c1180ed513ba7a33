"""Stage 4: how many turns do questions take, and what does each further turn cost?"""

from collections.abc import Callable, Sequence
from typing import Any

from anthropic import Anthropic

from dojo.kit.outcome import Outcome
from dojo.kit.tools import Tool

from ..assistant.loop import run_conversation


def cumulative_tokens(outcome: Outcome) -> list[int]:
    """For each of `outcome.replies`, the `input_tokens` and `output_tokens` used up to and including it."""
    raise NotImplementedError


def profile(
    client: Anthropic,
    questions: Sequence[str],
    tools: Sequence[Tool],
    model: str,
    clock: Callable[[], float],
    max_turns: int = 10,
) -> dict[str, Any]:
    """Put each question to `run_conversation` once, in order, in a new history. Count every run, however it ended.

    - `turns`: a dict from a number of turns to how many runs took that many, for the numbers that occur
    - `answered`: the share of runs, from 0 to 1, that ended as "answered"
    - `tokens`: input and output tokens, in all
    - `median_seconds` and `max_seconds`: of one run, by `clock`

    Round nothing. Raise ValueError if there are no questions.
    """
    raise NotImplementedError
