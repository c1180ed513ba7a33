"""Stage 1: three library tools behind a router, the usual first answer to having more than one tool.

A `Shelf` has `books`, each with an `id`, a `title` and `available`, and `reservations`, from book id to member id.
"""

from anthropic.types import Message, ToolResultBlockParam

from dojo.kit.books import Shelf
from dojo.kit.tools import Arguments, ToolError

from ..assistant.results import error_result, tool_calls, tool_result


def search_books(shelf: Shelf, keyword: str) -> list[dict[str, str]]:
    """The `id` and `title` of each book whose title holds `keyword` in any letter case, in the shelf's order."""
    raise NotImplementedError


def check_availability(shelf: Shelf, book_id: str) -> bool:
    """True if the book is `available` and not reserved. For an unknown id, raise `ToolError` and quote the id."""
    raise NotImplementedError


def reserve_book(shelf: Shelf, book_id: str, member_id: str) -> str:
    """Record the reservation and say so. Raise `ToolError`, changing nothing, unless `check_availability` is True."""
    raise NotImplementedError


def route(shelf: Shelf, name: str, arguments: Arguments) -> object:
    """What the tool called `name` returns, given `arguments` as keywords. What it raises passes through.

    For any name but the three above, raise `ToolError` with a message that lists those three.
    """
    raise NotImplementedError


def answer_calls(shelf: Shelf, reply: Message) -> list[ToolResultBlockParam]:
    """`route` each of the reply's `tool_calls` in order, for a `tool_result`, or an `error_result` if it raises.

    Notice what this is never told: which tools the model was offered.
    """
    raise NotImplementedError
