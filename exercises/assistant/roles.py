"""Giving a role only the tools that it needs. The list that is offered and the list that can run are one list."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from dojo.kit.tools import Dispatch, Tool, ToolError

from .dispatch import run_tool


class Scope(NamedTuple):
    """For `run_conversation(client, messages, scope.tools, dispatch=scope.dispatch)`."""

    tools: list[Tool]
    dispatch: Dispatch


def scope(tools: Sequence[Tool], names: Collection[str], dispatch: Dispatch | None = None) -> Scope:
    """What a role that may use only `names` is offered, and what it can run.

    - Its `tools` are those named, unchanged and in the order of `tools`. No names means no tools.
    - Its `dispatch` hands a permitted call to the given `dispatch`, or without one to `run_tool`, and lets the output
      or the exception through. For any other name it runs nothing and raises `ToolError`, with a message that lists
      the role's tools and reveals no others. That holds whoever calls it, not only the loop.
    - Changing `names` afterwards changes nothing.

    Raise ValueError, naming the tool, if one of `names` is not among `tools`, or if two of `tools` share a name.
    """
    raise NotImplementedError
