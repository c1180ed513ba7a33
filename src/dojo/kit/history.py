"""Mending a history that was left while Anthropic was still running a tool of its own."""

from typing import Any

from anthropic.types import MessageParam


def drop_open_server_calls(messages: list[MessageParam]) -> None:
    """Remove, in place, each `server_tool_use` that has no result. The API refuses a new question after one.

    A paused turn goes whole. A turn that also called your tools keeps those calls, since they may have had effects.
    """
    answered: set[str | None] = set()
    # Backwards, because a turn that goes may hold the result that the turn before it was waiting for.
    for position, message in reversed(list(enumerate(messages))):
        if message["role"] != "assistant" or isinstance(message["content"], str):
            continue
        blocks: list[Any] = list(message["content"])
        results = answered | {_field(block, "tool_use_id") for block in blocks}
        kept = [b for b in blocks if _field(b, "type") != "server_tool_use" or _field(b, "id") in results]
        if len(kept) < len(blocks):
            if all(_field(block, "type") != "tool_use" for block in kept):
                del messages[position]
                continue
            messages[position] = {"role": "assistant", "content": kept}
        answered = results


def _field(block: Any, name: str) -> str | None:
    return block.get(name) if isinstance(block, dict) else getattr(block, name, None)
