"""Stage 1: learn to see the cache. It never raises an error; only a reply's `usage` shows what it did.

`chat(client, messages, system=..., tools=...)` sends a request.
"""

from collections.abc import Sequence
from typing import Any

from anthropic import Anthropic
from anthropic.types import Usage

from dojo.kit.chat import chat


def cache_counts(usage: Usage) -> dict[str, int]:
    """The prompt's tokens as `written` to the cache, `read` from it and `fresh` (neither), and their `total`.

    A count of None means 0.
    """
    raise NotImplementedError


def ask_with_markers(client: Anthropic, tools: Sequence[dict[str, Any]], system: str, question: str) -> Usage:
    """Ask `question` in one request, and return its usage. There is at least one tool, and `tools` is not changed.

    Write two breakpoints by hand: one on the last tool, and one on the system prompt.
    """
    raise NotImplementedError
