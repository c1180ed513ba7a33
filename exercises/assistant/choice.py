"""Control whether the model calls tools, and in what order.

A request's `tool_choice` does this where the model allows it. Your own code can do it on any model.
"""

from dojo.kit.models import find_model
from dojo.kit.tools import Dispatch, ToolError, Transform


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
    raise NotImplementedError


def require_first(first: str, dispatch: Dispatch) -> Dispatch:
    """Wrap `dispatch`, so that no other tool runs until the tool called `first` has succeeded.

    Return a function of `(name, arguments)`. A call succeeds if it returns without raising.

    - Until then, a call to any other tool raises a `ToolError` that names `first`.
    - Every other call goes to `dispatch`. Return its output, and catch no exception.
    - After one success all calls are allowed, so the caller makes a new wrapper for each question.
    """
    raise NotImplementedError
