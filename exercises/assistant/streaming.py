"""Streaming a tool's arguments. A fragment is for showing; only the whole, strictly parsed, is for running."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from anthropic import Anthropic
from anthropic.types import Message, MessageParam

from dojo.kit.outcome import Outcome
from dojo.kit.streams import INVALID_JSON, OnFragment, assemble
from dojo.kit.tools import Arguments, Confirm, Dispatch, Request, Tool, ToolError

from .dispatch import run_tool
from .loop import run_conversation

T = TypeVar("T")


def eager_tool(tool: Tool) -> Tool:
    """The same tool in every other respect, with fine-grained streaming turned on. `tool` itself stays as it is.

    Raise ValueError if its definition has no `input_schema`: the setting is for tools that you define.
    """
    raise NotImplementedError


def call_input(raw: str, finished: bool) -> dict[str, Any]:
    """A call's `input`, from its joined fragments. `finished` says whether its block was seen to stop. Never raise.

    - Finished, and `raw` is exactly one JSON object: that object.
    - Finished, and `raw` is "": no arguments, so `{}`.
    - Anything else: `{INVALID_JSON: raw}`, since the history takes only an object. Repair nothing. That covers JSON
      that is not an object, NaN and Infinity (which are not JSON), and nesting too deep for the parser.

    >>> call_input('{"tags": ["x"', finished=True)
    {'INVALID_JSON': '{"tags": ["x"'}
    """
    raise NotImplementedError


def stream_reply(client: Anthropic, request: Request, on_fragment: OnFragment | None = None) -> Message:
    """Send `request` once, as a stream, and return the whole reply. `assemble` builds all of it but the inputs.

    - Each `tool_use` and `server_tool_use` block gets the `call_input` of its own fragments.
    - Call `on_fragment(name, fragment)` for each non-empty fragment of a `tool_use` block, as soon as it arrives.
    - Bad JSON raises nothing. A stream that just ends early gives what there is, with a `stop_reason` of None.
    - Errors of the API or the connection pass through. `request` stays as it is.
    """
    raise NotImplementedError


def whole_only(action: Callable[[str, Arguments], T]) -> Callable[[str, Arguments], T]:
    """Wrap a `Dispatch` or a `Confirm`, so that it is never called with arguments that have the key `INVALID_JSON`.

    For those, raise a `ToolError` that says the JSON was invalid. Otherwise return what `action` returns.
    """

    raise NotImplementedError


def stream_conversation(
    client: Anthropic,
    messages: list[MessageParam],
    tools: Sequence[Tool],
    *,
    on_fragment: OnFragment | None = None,
    confirm: Confirm | None = None,
    dispatch: Dispatch | None = None,
    **options: Any,
) -> Outcome:
    """`run_conversation`, with every reply streamed. `options` are its other keywords, such as `system`.

    A call with invalid JSON gets an error result, so that the model can try again, and the other calls still run.
    It reaches no handler, no `dispatch` and no `confirm`. As before, the default `dispatch` is `run_tool`.
    Tools are offered as they are: the caller chooses which ones are eager.
    """
    raise NotImplementedError
