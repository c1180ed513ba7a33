"""Stage 1: one round trip by hand, with the SDK and no helpers.

`get_current_datetime_schema` describes a tool without arguments, and `calendar.get_current_datetime()` runs it.
"""

from typing import Any

from anthropic import Anthropic
from anthropic.types import Message

from dojo.kit.dates import Calendar, get_current_datetime_schema

MAX_TOKENS = 2048


def round_trip(client: Anthropic, question: str, calendar: Calendar, model: str) -> list[Message]:
    """Ask `question`, answer the model's calls once, and return the replies in order.

    1. Call `client.messages.create` with `model`, `MAX_TOKENS`, the question as a user message, and the one tool.
    2. If the reply's `stop_reason` is not `tool_use`, return that reply alone, in a list.
    3. Add the reply to the messages with all of its blocks: `reply.to_param()` is that turn.
    4. Add one user message. For each `tool_use` block of the reply it holds
       `{"type": "tool_result", "tool_use_id": <that block's id>, "content": <the tool's output>}`.
    5. Send all three messages, with the same tool, and return both replies.
    """
    raise NotImplementedError


def describe(reply: Message) -> dict[str, Any]:
    """What a reply holds, as plain data that can be saved as JSON. The keys are:

    - `stop_reason`
    - `content`: a list with each block as a dict, which `block.to_dict()` gives
    - `text`: the text of all its `text` blocks, joined with nothing between them; "" if it has none
    """
    raise NotImplementedError
