"""Stage 1: three library tools behind a router, the usual first answer to having more than one tool.

A `Shelf` has `books`, each with an `id`, a `title` and `available`, and `reservations`, from book id to member id.
"""

from anthropic.types import Message, ToolResultBlockParam

from dojo.kit.books import Shelf
from dojo.kit.tools import Arguments, ToolError

from ..assistant.results import error_result, tool_calls, tool_result


def search_books(shelf: Shelf, keyword: str) -> list[dict[str, str]]:
    """The `id` and `title` of each book whose title holds `keyword` in any letter case, in the shelf's order."""
    # region solution
    return [{"id": book.id, "title": book.title} for book in shelf.books if keyword.casefold() in book.title.casefold()]
    # endregion


def check_availability(shelf: Shelf, book_id: str) -> bool:
    """True if the book is `available` and not reserved. For an unknown id, raise `ToolError` and quote the id."""
    # region solution
    for book in shelf.books:
        if book.id == book_id:
            return book.available and book_id not in shelf.reservations
    raise ToolError(f"There is no book {book_id!r}. Call search_books to find its id.")
    # endregion


def reserve_book(shelf: Shelf, book_id: str, member_id: str) -> str:
    """Record the reservation and say so. Raise `ToolError`, changing nothing, unless `check_availability` is True."""
    # region solution
    if not check_availability(shelf, book_id):
        raise ToolError(f"{book_id} is on loan or reserved already.")
    shelf.reservations[book_id] = member_id
    return f"Reserved {book_id} for {member_id}."
    # endregion


def route(shelf: Shelf, name: str, arguments: Arguments) -> object:
    """What the tool called `name` returns, given `arguments` as keywords. What it raises passes through.

    For any name but the three above, raise `ToolError` with a message that lists those three.
    """
    # region solution
    match name:
        case "search_books":
            return search_books(shelf, **arguments)
        case "check_availability":
            return check_availability(shelf, **arguments)
        case "reserve_book":
            return reserve_book(shelf, **arguments)
    raise ToolError(f"There is no tool called {name}. Use search_books, check_availability or reserve_book.")
    # endregion


def answer_calls(shelf: Shelf, reply: Message) -> list[ToolResultBlockParam]:
    """`route` each of the reply's `tool_calls` in order, for a `tool_result`, or an `error_result` if it raises.

    Notice what this is never told: which tools the model was offered.
    """
    # region solution
    results = []
    for call in tool_calls(reply):
        try:
            results.append(tool_result(call.id, route(shelf, call.name, call.input)))
        except Exception as error:
            results.append(error_result(call.id, error))
    return results
    # endregion
