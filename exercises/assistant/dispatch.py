"""From a reply's calls to their results. Calls run one after another, so a person is asked one thing at a time."""

from collections.abc import Sequence

from anthropic.types import Message, ToolResultBlockParam

from dojo.kit.tools import Arguments, Confirm, Dispatch, Tool, ToolError

from .arguments import check_arguments
from .results import error_result, tool_calls, tool_result


def run_tool(tools: Sequence[Tool], name: str, arguments: Arguments) -> object:
    """What the handler of the tool called `name` returns, given `arguments` as keywords. What it raises passes through.

    Raise `ToolError`, and run nothing, if `check_arguments` objects, if the tool has no handler, or if there is no
    such tool. In the last case the message names the tools that there are.
    """
    raise NotImplementedError


def run_tools(
    reply: Message, tools: Sequence[Tool], *, dispatch: Dispatch | None = None, confirm: Confirm | None = None
) -> list[ToolResultBlockParam]:
    """One result for each of the reply's `tool_calls`, in order, as `tool_result` and `error_result` write them.

    - A call is run once, by `dispatch(name, arguments)`. Without a `dispatch`, `run_tool` does it.
    - A name that is not among `tools` gets an error result, whatever `dispatch` could do with it.
    - An `irreversible` tool runs only if `confirm(name, arguments)` returns True itself, not just something truthy,
      for this very call. Otherwise, or with no `confirm`, it gets an error result. Never ask about other tools.
    - An `Exception` from one call, or from asking about it, becomes that call's error result, and the other calls
      still run. KeyboardInterrupt and SystemExit pass through.
    - The reply stays as it is, even if a handler or `confirm` changes its arguments: it has to be sent back.
    """
    raise NotImplementedError
