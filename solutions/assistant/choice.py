"""Deciding whether, and in what order, tools are called: by `tool_choice` where the model allows it, and by code."""

from typing import Any

from dojo.kit.models import find_model
from dojo.kit.tools import Arguments, Dispatch, Request, ToolError, Transform


def choose(mode: str, name: str | None = None, *, parallel: bool = True) -> Transform:
    """A transform that sets a request's `tool_choice`, and nothing else. It can serve any number of conversations.

    `mode` is "auto", "none", "any", or "tool" with a `name`. Raise ValueError at once for another mode, for "tool"
    without a name, and for a name with another mode.

    - "auto" and "none" hold for every request.
    - "any" and "tool" force a call only in the first round of each question, when the last message is the user's and
      holds no `tool_result`. Otherwise the choice is "auto". A content is a string, or a list of dicts or SDK objects.
    - The choice is "auto" too wherever forcing might be refused: when `find_model(request["model"])` is None or its
      `forced_tool` is False, and when the request's `thinking` has the type "enabled".
    - With `parallel=False`, add `disable_parallel_tool_use` to every choice that can take it. Otherwise leave it out.
    - If the request's `tools` lack the named one, the transform raises ValueError, on any model. Apart from that,
      a request with no tools gets no `tool_choice`.
    """
    # region solution
    if mode not in ("auto", "none", "any", "tool"):
        raise ValueError(f"The mode is auto, none, any or tool, not {mode!r}.")
    if (mode == "tool") != bool(name):
        raise ValueError("The mode 'tool' needs a name, and no other mode takes one.")

    def transform(request: Request) -> Request:
        offered = [tool["name"] for tool in request.get("tools", [])]
        if name and name not in offered:
            raise ValueError(f"{name} cannot be chosen: the request offers {offered}.")
        if not offered:
            return request
        choice: dict[str, Any] = {"type": mode, "name": name} if name else {"type": mode}
        if mode in ("any", "tool") and not (_is_first_round(request) and _can_force(request)):
            choice = {"type": "auto"}
        if not parallel and mode != "none":
            choice["disable_parallel_tool_use"] = True
        return request | {"tool_choice": choice}

    return transform
    # endregion


def require_first(first: str, dispatch: Dispatch) -> Dispatch:
    """A dispatch that runs no other tool until a call to `first` has returned without raising.

    Until then another name raises `ToolError`, which names `first`. All other calls go to `dispatch`, and their output
    or exception passes through. Once open it stays open, so make a new one for each question.
    """
    # region solution
    opened = False

    def in_order(name: str, arguments: Arguments) -> object:
        nonlocal opened
        if name != first and not opened:
            raise ToolError(f"Call {first} first. Then you can call {name}.")
        output = dispatch(name, arguments)
        opened = True
        return output

    return in_order
    # endregion


# region solution
def _is_first_round(request: Request) -> bool:
    last = request["messages"][-1]
    blocks = [] if isinstance(last["content"], str) else last["content"]
    return last["role"] == "user" and all(dict(block)["type"] != "tool_result" for block in blocks)


def _can_force(request: Request) -> bool:
    model = find_model(request["model"])
    return model is not None and model.forced_tool and request.get("thinking", {}).get("type") != "enabled"


# endregion
