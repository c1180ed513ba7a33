"""Deciding whether, and in what order, tools are called: by `tool_choice` where the model allows it, and by code."""

from dojo.kit.models import find_model
from dojo.kit.tools import Dispatch, ToolError, Transform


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
    raise NotImplementedError


def require_first(first: str, dispatch: Dispatch) -> Dispatch:
    """A dispatch that runs no other tool until a call to `first` has returned without raising.

    Until then another name raises `ToolError`, which names `first`. All other calls go to `dispatch`, and their output
    or exception passes through. Once open it stays open, so make a new one for each question.
    """
    raise NotImplementedError
