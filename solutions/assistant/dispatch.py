"""Run the tool calls in a reply, and turn their outputs and errors into results.

Calls run one after another, so a person is asked about one call at a time.
"""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial

from anthropic.types import Message, ToolResultBlockParam

from dojo.kit.tools import Arguments, Confirm, Dispatch, Tool, ToolError

from .arguments import check_arguments
from .results import error_result, tool_calls, tool_result


def run_tool(tools: Sequence[Tool], name: str, arguments: Arguments) -> object:
    """Find the tool called `name` in `tools`, run its handler, and return the handler's output.

    Pass `arguments` to the handler as keyword arguments. Do not catch what the handler raises.
    In these cases, raise `ToolError` and run nothing:

    - There is no such tool. The message lists the names of the tools that exist.
    - The tool has no handler.
    - `check_arguments` refuses the arguments.

    The name must match exactly. Run the handler once, with the arguments exactly as they came.
    Never try again after an error, because the first try may have had its effect.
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
    """Run each of the reply's `tool_calls`, and return one result for each, in order.

    Build the results with `tool_result` and `error_result`.

    - Run each call once, with `dispatch(name, arguments)`. If `dispatch` is None, use `run_tool`.
    - A call whose name is not in `tools` gets an error result, and never reaches `dispatch`.
    - `confirm(name, arguments)` asks a person about one call. An `irreversible` tool runs only if
      it returns exactly True for that call; a truthy value such as "no" is not enough. Otherwise,
      or if `confirm` is None, the call gets an error result. Never ask about other tools.
    - Do not ask about a call that cannot run. If `check_arguments` refuses the arguments of an
      irreversible call, give it that error as its result without asking. But do ask about an
      irreversible tool that has no handler, because `dispatch` may run it.
    - If running a call or asking about it raises an `Exception`, that becomes the call's error
      result, and the other calls still run. Do not catch KeyboardInterrupt or SystemExit.
    - `reply` must stay unchanged even if a handler or `confirm` edits its arguments, because the
      reply is sent back to the API in the next request.

    Take the calls one after another, even those that repeat an earlier one. `confirm` and the tool
    both get the call's whole input, so that what runs is what was approved.
    """
    # region solution
    dispatch = dispatch or partial(run_tool, tools)
    results = []
    for call in tool_calls(reply):
        # Work on a copy, so that nothing can change the reply that goes into the history.
        arguments = deepcopy(call.input)
        try:
            tool = _find(tools, call.name)
            if tool.irreversible:
                _require_approval(tool, arguments, confirm)
            output = dispatch(call.name, arguments)
            results.append(tool_result(call.id, output))
        except Exception as error:
            # The API wants a result for every call, and the model may be able to recover.
            results.append(error_result(call.id, error))
    return results
    # endregion


# region solution
def _require_approval(tool: Tool, arguments: Arguments, confirm: Confirm | None) -> None:
    """Raise ToolError unless the call is valid and a person says yes to it."""
    check_arguments(tool.definition, arguments)  # first, so nobody is asked in vain
    approved = confirm is not None and confirm(tool.name, arguments) is True
    if not approved:
        raise ToolError(f"The user did not approve this call, so {tool.name} was not run. Do not try again.")


def _find(tools: Sequence[Tool], name: str) -> Tool:
    for tool in tools:
        if tool.name == name:
            return tool
    raise ToolError(f"There is no tool called {name}. The tools are: {[tool.name for tool in tools]}.")


# endregion
