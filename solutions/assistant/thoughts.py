"""A reply with thinking has two readers: the log takes it apart, and the next request takes it whole."""

from typing import Any

from anthropic import Anthropic
from anthropic.types import Message, MessageParam

from dojo.kit.chat import text_from_message
from dojo.kit.models import default_model
from dojo.kit.replies import Thoughts

from .thinking import with_thinking


def read_thoughts(reply: Message) -> Thoughts:
    """Take a reply apart for the log. Its blocks may come in any number and order.

    - `text`: the answer alone, as `text_from_message` gives it.
    - `thinking`: the text of each `thinking` block, in order, leaving out those that are empty.
    - `redacted`: the number of `redacted_thinking` blocks. Their data, like a signature, is never logged.
    - `thinking_tokens`: that field of `reply.usage.output_tokens_details`, or 0 if the details are None.
    """
    # region solution
    details = reply.usage.output_tokens_details
    return Thoughts(
        text=text_from_message(reply),
        thinking=[block.thinking for block in reply.content if block.type == "thinking" and block.thinking],
        redacted=sum(block.type == "redacted_thinking" for block in reply.content),
        thinking_tokens=details.thinking_tokens if details else 0,
    )
    # endregion


def replay(reply: Message) -> MessageParam | None:
    """The assistant turn for the history: every block, in its place and unchanged, as objects or as dicts.

    None if the reply cannot be sent back: it has no blocks, or it ends in thinking of either kind, as happens
    when `max_tokens` runs out before the answer starts.
    """
    # region solution
    if not reply.content or reply.content[-1].type in ("thinking", "redacted_thinking"):
        return None
    return reply.to_param()
    # endregion


def chat_with_thinking(
    client: Anthropic,
    messages: list[MessageParam],
    level: str | int,
    *,
    model: str | None = None,
    max_tokens: int = 8192,
    **options: Any,
) -> Message:
    """Send one request at a `level` of `with_thinking`, append the reply's `replay` to `messages`, and return it whole.

    Nothing is appended if there is no replay, or if the request fails. `model` defaults to `default_model()`.
    `options` are further arguments of `messages.create`, such as `tools`; one that is None is left out.
    """
    # region solution
    given = {name: value for name, value in options.items() if value is not None}
    request = {"model": model or default_model(), "max_tokens": max_tokens, "messages": messages, **given}
    reply: Message = client.messages.create(**with_thinking(request, level))
    if turn := replay(reply):
        messages.append(turn)
    return reply
    # endregion
