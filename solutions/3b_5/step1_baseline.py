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
    # region solution
    counts = {
        "written": usage.cache_creation_input_tokens or 0,
        "read": usage.cache_read_input_tokens or 0,
        "fresh": usage.input_tokens,
    }
    return counts | {"total": sum(counts.values())}
    # endregion


def ask_with_markers(client: Anthropic, tools: Sequence[dict[str, Any]], system: str, question: str) -> Usage:
    """Ask `question` in one request, and return its usage. There is at least one tool, and `tools` is not changed.

    Write two breakpoints by hand: one on the last tool, and one on the system prompt.
    """
    # region solution
    marker = {"cache_control": {"type": "ephemeral"}}
    return chat(
        client,
        [{"role": "user", "content": question}],
        tools=[*tools[:-1], tools[-1] | marker],
        system=[{"type": "text", "text": system, **marker}],
    ).usage
    # endregion
