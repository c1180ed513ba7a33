"""Mending a history that was left while Anthropic was still running a tool of its own."""

from typing import Any

from anthropic.types import MessageParam


def drop_open_server_calls(messages: list[MessageParam]) -> None:
    """Remove, in place, each `server_tool_use` that has no result. The API refuses a new question after one.

    A paused turn is removed whole. A turn that also called your tools keeps those calls, since they may have had
    effects.
    """
    answered: set[str | None] = set()
    # Backwards, because a turn that goes may hold the result that the turn before it was waiting for.
    for position, message in reversed(list(enumerate(messages))):
        if message["role"] != "assistant" or isinstance(message["content"], str):
            continue
        blocks: list[Any] = list(message["content"])
        results = answered | {_field(block, "tool_use_id") for block in blocks}
        open_calls = [b for b in blocks if _field(b, "type") == "server_tool_use" and _field(b, "id") not in results]
        if open_calls:
            kept = [block for block in blocks if block not in open_calls]
            if all(_field(block, "type") != "tool_use" for block in kept):
                del messages[position]
                continue
            # A thinking block is bound to all that came before it. A turn may lose all of its thinking, but not part.
            # Nor may it be left ending in thinking.
            if any(_is_thinking(block) for block in (*blocks[blocks.index(open_calls[0]) :], kept[-1])):
                kept = [block for block in kept if not _is_thinking(block)]
            messages[position] = {"role": "assistant", "content": kept}
        answered = results


def _is_thinking(block: Any) -> bool:
    return _field(block, "type") in ("thinking", "redacted_thinking")


def _field(block: Any, name: str) -> str | None:
    return block.get(name) if isinstance(block, dict) else getattr(block, name, None)
