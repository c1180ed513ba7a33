"""The client's half of a round trip: find the calls in a reply, and write the blocks that answer them."""

from collections.abc import Sequence

from anthropic.types import Message, MessageParam, ToolResultBlockParam, ToolUseBlock

from dojo.kit.tools import Blocks, ToolError


def tool_calls(reply: Message) -> list[ToolUseBlock]:
    """The blocks of type `tool_use`, in order. There may be none or several, among blocks of any other type."""
    raise NotImplementedError


def tool_result(call_id: str, output: object) -> ToolResultBlockParam:
    """The `tool_result` block, as a dict, for a call that succeeded. Its `content` depends on `output`:

    1. None, a blank string or empty `Blocks`: a sentence that says there was no output. Silence invites guessing.
    2. Any other string: as it is.
    3. `Blocks`: a list of those blocks.
    4. Anything else, 0 and [] included: JSON text. Keep Japanese readable, not as escapes, and write a value that
       JSON lacks, such as a date, as its `str`.

    >>> tool_result("toolu_1", {"total": 0})
    {'type': 'tool_result', 'tool_use_id': 'toolu_1', 'content': '{"total": 0}'}
    """
    raise NotImplementedError


def error_result(call_id: str, error: BaseException) -> ToolResultBlockParam:
    """The `tool_result` block for a call that raised `error`.

    1. Set `is_error` to True.
    2. `content` is a string that holds the error's message, and no traceback.
    3. Unless it is a `ToolError` with a message, also name its class: `'id'` says nothing without `KeyError`, and
       the API refuses an error result that is empty.
    """
    raise NotImplementedError


def results_message(results: Sequence[ToolResultBlockParam], note: str = "") -> MessageParam:
    """The one message, as a dict, that carries all of a turn's `results` back, in the order given.

    Unless `note` is blank, it goes into the same message as a text block, in the place where the API allows it.
    Raise ValueError if there are no results. Leave `results` as it is.
    """
    raise NotImplementedError
