"""From a reply's calls to their results. Calls run one after another, so a person is asked one thing at a time."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial

from anthropic.types import Message, ToolResultBlockParam

from dojo.kit.tools import Arguments, Confirm, Dispatch, Tool, ToolError

from .arguments import check_arguments
from .results import error_result, tool_calls, tool_result


def run_tool(tools: Sequence[Tool], name: str, arguments: Arguments) -> object:
    """What the handler of the tool called `name` returns, given `arguments` as keywords. What it raises passes through.

    Raise `ToolError`, and run nothing, if `check_arguments` objects, if the tool has no handler, or if there is no
    such tool. In the last case the message names the tools that there are.
    """
    # region solution
    tool = _find(tools, name)
    if tool.handler is None:
        raise ToolError(f"{name} cannot be run here.")
    check_arguments(tool.definition, arguments)
    return tool.handler(**arguments)
    # endregion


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
    # region solution
    dispatch = dispatch or partial(run_tool, tools)
    results = []
    for call in tool_calls(reply):
        arguments = deepcopy(call.input)
        try:
            if _find(tools, call.name).irreversible and not (confirm and confirm(call.name, arguments) is True):
                raise ToolError(f"The user did not approve this call, so {call.name} was not run. Do not try again.")
            results.append(tool_result(call.id, dispatch(call.name, arguments)))
        except Exception as error:
            results.append(error_result(call.id, error))
    return results
    # endregion


# region solution
def _find(tools: Sequence[Tool], name: str) -> Tool:
    for tool in tools:
        if tool.name == name:
            return tool
    raise ToolError(f"There is no tool called {name}. The tools are: {[tool.name for tool in tools]}.")


# endregion
