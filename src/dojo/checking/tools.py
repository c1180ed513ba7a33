"""What the checks on tool use share: made-up replies, tools that keep a record, and short accounts of a difference."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Number
from typing import Any

from anthropic import Anthropic, BadRequestError
from anthropic.types import Message

from dojo.checking.differences import difference, plain
from dojo.kit.models import ALWAYS_THINKING_MODEL, DEFAULT_MODEL, default_model
from dojo.kit.tools import Tool
from dojo.language import tr

Block = dict[str, Any]

THINKING: Block = {"type": "thinking", "thinking": "", "signature": "c2lnbmVk"}


def another_model() -> str:
    """Not the default, which a request gets even when the code forgets to pass its `model` on."""
    return DEFAULT_MODEL if default_model() == ALWAYS_THINKING_MODEL else ALWAYS_THINKING_MODEL


def text(words: str) -> Block:
    return {"type": "text", "text": words}


def call(call_id: str, name: str, /, **arguments: object) -> Block:
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def reply_of(*blocks: Block, stop: str | None = "tool_use", tokens: tuple[int, int] = (10, 5)) -> Message:
    """A reply that no simulator has signed, so it can be read but not sent back."""
    usage = {"input_tokens": tokens[0], "output_tokens": tokens[1]}
    fixed = {"id": "msg_1", "type": "message", "role": "assistant", "model": default_model(), "usage": usage}
    # The stop reason goes in unchecked, since the API may add one that the SDK does not know.
    return Message.model_validate({**fixed, "content": blocks}).model_copy(update={"stop_reason": stop})


def blocks_of(messages: Iterable[object], kind: str) -> list[Block]:
    contents = (message["content"] for message in plain(list(messages)))
    return [block for content in contents if isinstance(content, list) for block in content if block["type"] == kind]


def words_in(content: str | Sequence[Block]) -> str:
    """The text of a message or a result, in either of its forms."""
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)


def with_types(data: object) -> object:
    """`data` with each number's type spelled out, because 2 equals 2.0 and 1 equals True."""
    if isinstance(data, Mapping):
        return {key: with_types(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [with_types(item) for item in data]
    return f"{type(data).__name__}({data!r})" if isinstance(data, Number) else data


@dataclass
class Spy:
    """A tool that records its calls. It returns `output`, or raises it."""

    name: str
    output: object = "done"
    irreversible: bool = False
    calls: list[dict[str, Any]] = field(default_factory=list)

    def __call__(self, **arguments: object) -> object:
        self.calls.append(arguments)
        if isinstance(self.output, BaseException):
            raise self.output
        return self.output

    @property
    def tool(self) -> Tool:
        schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
        return Tool({"name": self.name, "description": "A tool.", "input_schema": schema}, self, self.irreversible)


def require_sendable(client: Anthropic, messages: Sequence[Any], tools: Sequence[Tool], model: str, after: str) -> None:
    """Ask one more question on a history. `after` says how its last run ended."""
    history: list[Any] = [*messages, {"role": "user", "content": "And another thing."}]
    definitions: list[Any] = [tool.definition for tool in tools]
    try:
        client.messages.create(model=model, max_tokens=2048, messages=history, tools=definitions)
    except BadRequestError:
        raise AssertionError(
            tr(
                "That is what the next question gets after {after}, and so would every later one. "
                "The history must be valid however the loop is left.",
                after=after,
            )
        ) from None


def require_exact(given: object, wanted: object, situation: str, advice: str) -> None:
    """As `require_same`, for a call's arguments, in which no number may be rounded or change its type."""
    if repr(given) == repr(wanted):
        return  # This is the usual case, and much quicker to see.
    require_same(given, wanted, situation, advice)
    require_same(with_types(given), with_types(wanted), situation, advice)


def require_same(given: object, wanted: object, situation: str, advice: str, where: str = "") -> None:
    if found := difference(given, wanted, where):
        raise AssertionError(tr("{situation}, {found} {advice}", situation=situation, found=found, advice=advice))
