"""The loop with its defences on, so that no caller has to remember them one by one."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from anthropic import Anthropic
from anthropic.types import MessageParam

from dojo.kit.outcome import Outcome
from dojo.kit.tools import Dispatch, Tool, Transform

from .approval import ask_person
from .dispatch import run_tool
from .loop import run_conversation
from .untrusted import fenced, with_data_policy


def run_guarded(
    client: Anthropic,
    messages: list[MessageParam],
    tools: Sequence[Tool],
    *,
    ask: Callable[[str], str] | None = None,
    dispatch: Dispatch | None = None,
    transforms: Sequence[Transform] = (),
    **options: Any,
) -> Outcome:
    """`run_conversation`, defended. `options`, such as `system` and `max_turns`, are passed on.

    - Calls go through `fenced`, around `dispatch`, or without one around `run_tool`.
    - Requests go through `with_data_policy` first and then `transforms`, so that a cache marker can cover the rule.
    - Irreversible calls are put to `ask_person` with `ask`. With no `ask`, none of them runs.
    """
    # region solution
    return run_conversation(
        client,
        messages,
        tools,
        confirm=ask_person(ask) if ask else None,
        dispatch=fenced(dispatch or partial(run_tool, tools)),
        transforms=[with_data_policy, *transforms],
        **options,
    )
    # endregion
