"""What a tool is made of, and the places where a conversation loop can be extended."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from anthropic import Anthropic
from anthropic.types import Message

Arguments = Mapping[str, Any]
Request = dict[str, Any]  # the keyword arguments of `messages.create`

Dispatch = Callable[[str, Arguments], object]  # runs the tool of that name; raises if it fails
Confirm = Callable[[str, Arguments], bool]  # asks a person about one call
Transform = Callable[[Request], Request]
Send = Callable[[Anthropic, Request], Message]


class ToolError(Exception):
    """A call that could not be carried out. The model reads the message, so it says what to do instead."""


class Blocks(list[Any]):
    """A tool's output that is content blocks, such as images or search results. A plain list is only data."""


@dataclass(frozen=True)
class Tool:
    """`definition` is what the model is shown. `handler` takes the call's input as keyword arguments.

    A tool that Anthropic runs has no handler. An `irreversible` one deletes, sends or charges.
    """

    definition: Mapping[str, Any]
    handler: Callable[..., object] | None = None
    irreversible: bool = False

    @property
    def name(self) -> str:
        return str(self.definition["name"])


def send_request(client: Anthropic, request: Request) -> Message:
    reply: Message = client.messages.create(**request)
    return reply
