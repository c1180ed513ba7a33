"""Control whether the model calls tools, and in what order.

A request's `tool_choice` does this where the model allows it. Your own code can do it on any model.
"""

from typing import Any

from dojo.kit.models import find_model
from dojo.kit.tools import Arguments, Dispatch, Request, ToolError, Transform


def choose(mode: str, name: str | None = None, *, parallel: bool = True) -> Transform:
    """Return a transform: a function that takes a request and returns it with `tool_choice` set.

    The transform changes nothing else, and can serve any number of conversations. It may return a
    copy, or edit the request that it is given. `mode` is:

    - "auto": the model decides whether to call a tool. This applies to every request.
    - "none": the model calls no tool. This applies to every request.
    - "any": the model is forced to call some tool.
    - "tool": the model is forced to call the tool called `name`.

    `choose` itself raises ValueError for any other mode, for "tool" without a name, and for a
    name with another mode.

    Use "auto" in place of "any" or "tool" in these cases:

    - The request is not the first for its question. In the first, the last message is the user's
      and holds no `tool_result`. A content is a string, or a list of dicts or SDK objects.
    - The API might refuse to force a call: `find_model(request["model"])` is None, or its
      `forced_tool` is False, or the request's `thinking` has the type "enabled".

    The transform also follows these rules:

    - If `parallel` is False, add `disable_parallel_tool_use` to every choice that can take it.
      Otherwise leave that key out.
    - If `name` is given and is not in the request's `tools`, raise ValueError, on any model.
    - Apart from that, a request with no tools gets no `tool_choice`.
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

        choice: dict[str, Any] = {"type": mode}
        if name:
            choice["name"] = name
        # A model that is forced to call a tool in every round could never give its answer.
        if mode in ("any", "tool") and not (_is_first_round(request) and _can_force(request)):
            choice = {"type": "auto"}
        # The API refuses this setting together with "none".
        if not parallel and mode != "none":
            choice["disable_parallel_tool_use"] = True
        return request | {"tool_choice": choice}

    return transform
    # endregion


def require_first(first: str, dispatch: Dispatch) -> Dispatch:
    """Wrap `dispatch`, so that no other tool runs until the tool called `first` has succeeded.

    Return a function of `(name, arguments)`. A call succeeds if it returns without raising.

    - Until then, a call to any other tool raises a `ToolError` that names `first`.
    - Every other call goes to `dispatch`. Return its output, and catch no exception.
    - After one success all calls are allowed, so the caller makes a new wrapper for each question.
    """
    # region solution
    opened = False

    def in_order(name: str, arguments: Arguments) -> object:
        nonlocal opened
        if name != first and not opened:
            raise ToolError(f"Call {first} first. Then you can call {name}.")
        output = dispatch(name, arguments)
        opened = True  # not reached if dispatch raises, so a failed call opens nothing
        return output

    return in_order
    # endregion


# region solution
def _is_first_round(request: Request) -> bool:
    """Tell a new question from a message that carries tool results. Both have the role user."""
    last = request["messages"][-1]
    blocks = [] if isinstance(last["content"], str) else last["content"]
    return last["role"] == "user" and all(dict(block)["type"] != "tool_result" for block in blocks)


def _can_force(request: Request) -> bool:
    model = find_model(request["model"])
    return model is not None and model.forced_tool and request.get("thinking", {}).get("type") != "enabled"


# endregion
