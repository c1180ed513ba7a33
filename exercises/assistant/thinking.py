"""Thinking settings, as functions from a request to a request.

A request is a dict of the arguments of `messages.create`. Every function here returns a new one and changes nothing
in the one that it is given. It replaces any earlier `thinking`, and keeps all that its docstring does not mention,
such as a `format` in `output_config`. So `lambda request: with_thinking(request, "high")` can serve a tool loop.

`model_facts(request["model"])` has `thinking_types`, `efforts` (lowest first) and `max_output_tokens`.
"""

from dojo.kit.models import MIN_THINKING_BUDGET, model_facts
from dojo.kit.tools import Request

ANSWER_ROOM = 1024
BUDGETS = {"low": 1024, "medium": 2048, "high": 4096}


def with_budget(request: Request, budget: int) -> Request:
    """Older models: thinking of the type `enabled`, with `budget` as its `budget_tokens`.

    Thinking is spent out of `max_tokens`. If that is below `budget + ANSWER_ROOM`, it is raised to that sum.
    Raises ValueError, with the cause, where the API would refuse:

    - the model does not take the type `enabled`;
    - `budget` is below `MIN_THINKING_BUDGET`, or the sum is above the model's `max_output_tokens`;
    - `tool_choice` forces a call, which its types `any` and `tool` do.
    """
    raise NotImplementedError


def with_effort(request: Request, effort: str) -> Request:
    """Thinking at `effort`, in the form that the request's model takes.

    A model that takes the type `adaptive` gets that, with `display` set to `summarized` so that there is text to
    log, and the effort in `output_config`. Any other gets `with_budget` at `BUDGETS[effort]`.
    Raises ValueError if the effort is not among the model's `efforts` in the first case, or `BUDGETS` in the second.
    """
    raise NotImplementedError


def without_thinking(request: Request) -> Request:
    """As little thinking as the model allows. Leaving `thinking` out is not enough: many models think by default.

    A model that takes the type `disabled` gets that, and any effort is taken out of `output_config`, since the
    highest ones need thinking. Any other gets `with_effort` at its lowest effort.
    """
    raise NotImplementedError


def with_thinking(request: Request, level: str | int) -> Request:
    """One setting for all three: `level` is `"off"`, an effort such as `"high"`, or a budget such as `4096`."""
    raise NotImplementedError
