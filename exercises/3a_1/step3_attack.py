"""Stage 3: break a round trip on purpose, and then write tests that wrong code cannot get past.

Each `try_` function gets a valid `request`: the keyword arguments of `client.messages.create`, as plain dicts and
lists. `request["messages"][-1]["content"]` is a list of two `tool_result` blocks. Spoil a `deepcopy` of it, leave the
original as it is, and return what `observe` saw.

Each `attack_` function builds a small input and uses `assert`. It is run on the reference, where it must pass, and on
a copy with a mistake planted, where it must fail. The imports of `tool_result`, `error_result`, `results_message` and
`list_documents` give whichever copy is under attack. `Library([Document("a.md", "text")])` makes a library.
"""

from copy import deepcopy

import pytest
from anthropic import Anthropic, BadRequestError

from dojo.kit.chat import text_from_message
from dojo.kit.documents import Document
from dojo.kit.library import Library
from dojo.kit.tools import Request, ToolError

from ..assistant.listing import list_documents
from ..assistant.results import error_result, results_message, tool_result


def observe(client: Anthropic, request: Request) -> tuple[int, str]:
    """Send the request once. Return 200 and `text_from_message(reply)`.

    If the SDK raises `BadRequestError`, return its `status_code` and its `message`. Let any other error through.
    """
    raise NotImplementedError


def try_unknown_id(client: Anthropic, request: Request) -> tuple[int, str]:
    """Give the first result a `tool_use_id` that no call has, such as `toolu_unknown`."""
    raise NotImplementedError


def try_swapped_ids(client: Anthropic, request: Request) -> tuple[int, str]:
    """Give each of the two results the other's `tool_use_id`."""
    raise NotImplementedError


def try_error_result(client: Anthropic, request: Request) -> tuple[int, str]:
    """Make the first result a failure: `is_error` is True, and `content` is a cause of your choosing."""
    raise NotImplementedError


def attack_failure_looks_like_success() -> None:
    """It must fail on an `error_result` that gives the cause but does not mark the result as an error."""
    raise NotImplementedError


def attack_note_before_results() -> None:
    """It must fail on a `results_message` that puts the note ahead of the results."""
    raise NotImplementedError


def attack_bad_limit() -> None:
    """It must fail on a `list_documents` that lets a negative limit through.

    `with pytest.raises(ToolError):` asserts that the code under it raises.
    """
    raise NotImplementedError
