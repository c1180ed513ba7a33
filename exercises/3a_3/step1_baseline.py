"""Stage 1: the loop that everyone writes first, and a log of what it did."""

from collections.abc import Mapping, Sequence
from typing import Any

from anthropic import Anthropic
from anthropic.types import MessageParam

from dojo.kit.chat import add_assistant_message, add_user_message, chat
from dojo.kit.dates import Calendar

from ..assistant.results import tool_calls, tool_result


def naive_loop(client: Anthropic, question: str, calendar: Calendar, model: str) -> list[MessageParam]:
    """Ask `question`, answer calls for as long as the stop reason is `tool_use`, and return the whole history.

    Offer the `definition` of each of `calendar.tools()`. Each also has a `name`, and a `handler` that takes the call's
    input as keyword arguments. The history ends with the last reply. It need not survive errors: that is stage 2.

    You have `chat`, `add_user_message` and `add_assistant_message`, and your own `tool_calls` and `tool_result`.
    """
    raise NotImplementedError


def call_log(messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """One dict for each `tool_use` of a history, in order, with the keys `turn`, `tool`, `input` and `result`.

    `messages` is plain JSON data, in which a `content` is a string or a list of dicts. Every call has its result,
    though not always in the same order. `turn` counts the assistant's messages from 1, `tool` is the tool's name, and
    `result` is the `content` of the call's result.
    """
    raise NotImplementedError
