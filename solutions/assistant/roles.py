"""Give a role, such as a read-only assistant, only the tools that it needs.

One list decides both which tools the model is offered and which tools can run.
"""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from dojo.kit.tools import Arguments, Dispatch, Tool, ToolError

from .dispatch import run_tool


class Scope(NamedTuple):
    """For `run_conversation(client, messages, scope.tools, dispatch=scope.dispatch)`."""

    tools: list[Tool]
    dispatch: Dispatch


def scope(tools: Sequence[Tool], names: Collection[str], dispatch: Dispatch | None = None) -> Scope:
    """Return the `Scope` of a role that may use only the tools called `names`.

    - The scope's `tools` are the named tools, unchanged and in the order of `tools`. If `names` is
      empty, there are none.
    - The scope's `dispatch(name, arguments)` hands a permitted call to the given `dispatch`, or to
      `run_tool` if that is None. It returns the output, and catches no exception.
    - For any other name it runs nothing and raises `ToolError`, even when it is called from outside
      the loop. The message lists the role's tools and reveals no others, so a withheld tool gets
      the same words as one that does not exist.
    - Changing `names` after this function returns must not change the scope.

    Raise a ValueError that names the tool if one of `names` is not in `tools`, or if two of `tools`
    have the same name.

    Names must match exactly: a role with `read` cannot use `read_secrets`.
    """
    # region solution
    # Report a mistake in the role now, before it shows up as a puzzling refusal.
    known = [tool.name for tool in tools]
    repeated = {name for name in known if known.count(name) > 1}
    if repeated:
        raise ValueError(f"More than one tool is called {sorted(repeated)}.")
    unknown = set(names) - set(known)
    if unknown:
        raise ValueError(f"The role names {sorted(unknown)}, but the tools are {known}.")

    # permitted is our own list, so the caller cannot widen the role by changing names later.
    offered = [tool for tool in tools if tool.name in names]
    permitted = [tool.name for tool in offered]
    run = dispatch or partial(run_tool, tools)

    def within_role(name: str, arguments: Arguments) -> object:
        # A model can name a tool that it was never offered, so hiding one is not enough.
        if name not in permitted:
            raise ToolError(f"You cannot use {name}. Your tools are: {permitted}.")
        return run(name, arguments)

    return Scope(offered, within_role)
    # endregion
