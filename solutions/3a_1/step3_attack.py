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
    # region solution
    try:
        return 200, text_from_message(client.messages.create(**request))
    except BadRequestError as error:
        return error.status_code, error.message
    # endregion


def try_unknown_id(client: Anthropic, request: Request) -> tuple[int, str]:
    """Give the first result a `tool_use_id` that no call has, such as `toolu_unknown`."""
    # region solution
    spoiled = deepcopy(request)
    spoiled["messages"][-1]["content"][0]["tool_use_id"] = "toolu_unknown"
    return observe(client, spoiled)
    # endregion


def try_swapped_ids(client: Anthropic, request: Request) -> tuple[int, str]:
    """Give each of the two results the other's `tool_use_id`."""
    # region solution
    spoiled = deepcopy(request)
    first, second = spoiled["messages"][-1]["content"]
    first["tool_use_id"], second["tool_use_id"] = second["tool_use_id"], first["tool_use_id"]
    return observe(client, spoiled)
    # endregion


def try_error_result(client: Anthropic, request: Request) -> tuple[int, str]:
    """Make the first result a failure: `is_error` is True, and `content` is a cause of your choosing."""
    # region solution
    spoiled = deepcopy(request)
    spoiled["messages"][-1]["content"][0] |= {
        "is_error": True,
        "content": "The weather service did not respond in time.",
    }
    return observe(client, spoiled)
    # endregion


def attack_failure_looks_like_success() -> None:
    """It must fail on an `error_result` that gives the cause but does not mark the result as an error."""
    # region solution
    assert error_result("toolu_1", TimeoutError("The library did not respond.")).get("is_error") is True
    # endregion


def attack_note_before_results() -> None:
    """It must fail on a `results_message` that puts the note ahead of the results."""
    # region solution
    result = tool_result("toolu_1", "12:00")
    assert next(iter(results_message([result], note="Answer briefly.")["content"])) == result
    # endregion


def attack_bad_limit() -> None:
    """It must fail on a `list_documents` that lets a negative limit through.

    `with pytest.raises(ToolError):` asserts that the code under it raises.
    """
    # region solution
    with pytest.raises(ToolError):
        list_documents(Library([Document("a.md", "Apples")]), limit=-1)
    # endregion
