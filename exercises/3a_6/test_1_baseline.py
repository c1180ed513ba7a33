"""Stage 1: the library's tools, their router, and what a router does not know."""

from functools import partial

import pytest

from dojo.checking.duties import require_error_passes, untouched
from dojo.checking.errors import raises
from dojo.checking.generators import many_names
from dojo.checking.tools import blocks_of, call, reply_of, require_same, words_in
from dojo.kit.books import Book, Shelf
from dojo.kit.tools import Tool, ToolError
from dojo.language import tr
from dojo.sim import Call

from .experiments import DESK

SEARCH = "3a_6/step1_baseline.py::search_books"
CHECK = "3a_6/step1_baseline.py::check_availability"
RESERVE = "3a_6/step1_baseline.py::reserve_book"
ROUTE = "3a_6/step1_baseline.py::route"
ANSWER = "3a_6/step1_baseline.py::answer_calls"


@pytest.mark.baseline(SEARCH)
def test_search_ignores_case(impl, rng):
    """Books are found by part of the title, in any letter case."""
    first, second = (f"B{number}" for number in rng.sample(range(10, 99), 2))
    shelf = Shelf([Book(first, "Wild MINT", False), Book("B1", "Soil"), Book(second, "Peppermint")], {second: "M1"})
    both = [{"id": first, "title": "Wild MINT"}, {"id": second, "title": "Peppermint"}]
    for keyword, wanted in {"mint": both, "Mint": both, "rice": [], " mint": both[:1], "mint wild": []}.items():
        advice = tr("Fold the case of the keyword and of the title, and list books on loan too.")
        require_same(
            impl.load(SEARCH)(shelf, keyword), wanted, tr("Searching for {keyword!r}", keyword=keyword), advice
        )


@pytest.mark.baseline(CHECK)
def test_an_unknown_book_is_not_on_loan(impl):
    """A book is available, unavailable, or does not exist."""
    check, shelf = impl.load(CHECK), Shelf(reservations={"B3": "M1"})
    found = {book: check(shelf, book) for book in ("B1", "B2", "B3")}
    wanted = {"B1": True, "B2": False, "B3": False}
    require_same(
        found, wanted, tr("With B2 on loan and B3 reserved"), tr("Only a book that is neither can be borrowed.")
    )
    try:
        answer = check(shelf, "B99")
    except ToolError as error:
        assert "B99" in str(error), tr(
            "The error {error!r} does not quote B99, so Claude cannot see its slip.", error=str(error)
        )
    else:
        raise AssertionError(
            tr(
                "B99 does not exist, but the answer was {answer!r}. Claude would pass that on as a fact. Raise "
                "ToolError.",
                answer=answer,
            )
        )


@pytest.mark.baseline(RESERVE, CHECK)
def test_only_an_available_book_is_reserved(impl):
    """The handler checks for itself, whether or not the model asked first."""
    reserve, shelf = impl.load(RESERVE), Shelf()
    said = reserve(shelf, "B1", "M7")
    assert isinstance(said, str) and said.strip(), tr(
        "reserve_book returned {said!r}. Tell Claude that it worked.", said=said
    )
    for book, state in {"B1": tr("reserved"), "B2": tr("on loan"), "B99": tr("unknown")}.items():
        with raises(
            ToolError,
            tr("Reserving {book}, which is {state},", book=book, state=state),
            tr("The model may skip check_availability."),
        ):
            reserve(shelf, book, "M8")
    advice = tr("Record the one that succeeded, and no other.")
    require_same(shelf.reservations, {"B1": "M7"}, tr("After one good request and three bad"), advice, "reservations")


@pytest.mark.baseline(ROUTE, SEARCH, CHECK, RESERVE)
def test_each_name_reaches_its_tool(impl):
    """The router returns what each of the three tools returns."""
    for name, target, arguments in [
        ("search_books", SEARCH, {"keyword": "soil"}),
        ("check_availability", CHECK, {"book_id": "B1"}),
        ("check_availability", CHECK, {"book_id": "B2"}),
        ("reserve_book", RESERVE, {"book_id": "B1", "member_id": "M7"}),
    ]:
        wanted = impl.load(target)(Shelf(), **arguments)
        advice = tr("Give each of the three names its own branch, and return what the tool returns.")
        try:
            found = impl.load(ROUTE)(Shelf(), name, arguments)
        except ToolError as error:
            raise AssertionError(
                tr(
                    "route refused the good call {name}({arguments}): {error} {advice}",
                    name=name,
                    arguments=arguments,
                    error=error,
                    advice=advice,
                )
            ) from None
        require_same(found, wanted, tr("Routing {name} with {arguments}", name=name, arguments=arguments), advice)

    for name in ("search", "search_books ", "Search_Books", "search_books_all", "route", "Shelf", ""):
        with raises(ToolError, f"route({name!r})", tr("Only the three exact names may reach a tool.")):
            impl.load(ROUTE)(Shelf(), name, {"keyword": "soil"})
    for arguments, error in [({"book_id": "B99"}, ToolError("")), ({}, TypeError())]:
        require_error_passes(error, partial(impl.load(ROUTE), Shelf(), "check_availability", arguments), "route")


@pytest.mark.baseline(ANSWER, ROUTE, SEARCH, CHECK)
def test_an_unknown_name_becomes_an_error_result(impl):
    """The router raises, its caller catches, and the next call still runs."""
    with raises(ToolError, tr("route with the name serch_books"), tr("Returning nothing would look like success.")):
        impl.load(ROUTE)(Shelf(), "serch_books", {"keyword": "soil"})
    reply = reply_of(call("a", "serch_books"), call("b", "search_books"), call("c", "search_books", keyword="soil"))
    try:
        results = impl.load(ANSWER)(Shelf(), reply)
    except (ToolError, TypeError) as error:
        raise AssertionError(
            tr(
                "A misspelt name or a missing argument escaped as {error!r}, which would end the run. Catch it "
                "for each call, and send an error result so that Claude can try again.",
                error=error,
            )
        ) from None
    errors = [bool(result.get("is_error")) for result in results]
    situation = tr("For a misspelt name, a missing argument and a good call")
    require_same(errors, [True, True, False], situation, tr("Each call gets its own result."), "is_error")
    missing = [tool["name"] for tool in DESK[:3] if tool["name"] not in words_in(results[0]["content"])]
    assert not missing, tr(
        "The error for an unknown name does not list {missing}. Claude needs the names to recover.", missing=missing
    )


@pytest.mark.baseline(ANSWER, ROUTE, SEARCH)
def test_two_calls_to_one_tool_keep_their_own_results(impl, rng):
    """Results belong to ids, not to tool names."""
    books = rng.sample(Shelf().books, 3)
    calls = [call(f"toolu_{book.id}", "search_books", keyword=book.title) for book in books]
    results = {result["tool_use_id"]: result["content"] for result in impl.load(ANSWER)(Shelf(), reply_of(*calls))}
    for book in books:
        got = words_in(results.get(f"toolu_{book.id}", "nothing"))
        assert book.title in got, tr(
            "Of three searches in one reply, the one for {title!r} got {got}. The API cannot notice a mix-up. "
            "Give each output the id of the call that produced it, and never store outputs by tool name.",
            title=book.title,
            got=got,
        )


@pytest.mark.baseline(ANSWER, ROUTE, RESERVE, CHECK)
def test_a_router_runs_what_was_never_offered(impl, save_table):
    """The weakness of a bare router, for stage 2 to mend."""
    shelf = Shelf()
    impl.load(ANSWER)(shelf, reply_of(call("a", "reserve_book", book_id="B3", member_id="M7")))
    advice = tr("The baseline routes every call that it knows.")
    require_same(shelf.reservations, {"B3": "M7"}, tr("After a call to reserve_book"), advice, "reservations")
    row = {"meant to use": "search_books", "called": "reserve_book", "reservations": str(shelf.reservations)}
    save_table(tr("A search-only agent behind a bare router"), [row], simulated=True)


@pytest.mark.baseline(ROUTE, SEARCH, CHECK, RESERVE)
@pytest.mark.live(requests=4)
def test_the_router_plugs_into_the_loop(impl, sim, api, client, model, save_table):
    """Search, check and reserve run through the unchanged loop."""
    sim.script(
        Call("search_books", {"keyword": "python"}),
        Call("check_availability", {"book_id": "B1"}),
        Call("reserve_book", {"book_id": "B1", "member_id": "M7"}),
        "It is reserved for you.",
    )
    shelf, tools = Shelf(), [Tool(definition) for definition in DESK[:3]]
    messages = [{"role": "user", "content": "Find the Python book and, if it is in, reserve it for member M7."}]
    loop = impl.load("assistant/loop.py::run_conversation")
    loop(client, messages, tools, model=model, dispatch=partial(impl.load(ROUTE), shelf))
    results = {block["tool_use_id"]: words_in(block["content"]) for block in blocks_of(messages, "tool_result")}
    rows = [{"tool": block["name"], "result": results[block["id"]]} for block in blocks_of(messages, "tool_use")]
    # A real model may choose other calls.
    assert shelf.reservations == {"B1": "M7"} or not api.simulated, tr(
        "After search, check and reserve, B1 is not reserved for M7. The calls gave: {rows}", rows=rows
    )
    save_table(tr("One request, through the router"), rows or [{"tool": "none", "result": ""}], simulated=api.simulated)


@pytest.mark.baseline(SEARCH, CHECK, RESERVE)
def test_a_large_shelf_with_similar_ids(impl):
    """Every match is listed, a keyword is plain text, and only an exact id finds a book."""
    shelf = Shelf([Book(f"B{number}", "C++ (Émile)", number != 10) for number in range(200, 9, -1)])
    everything = [{"id": book.id, "title": book.title} for book in shelf.books]
    advice = tr("Fold the case of the keyword and of the title, and list books on loan too.")
    for keyword, wanted in {"c++ (émile": everything, ".": [], "B10": [], "c++ soil": [], "": everything}.items():
        situation = tr("Searching for {keyword!r}", keyword=keyword)
        require_same(impl.load(SEARCH)(shelf, keyword), wanted, situation, advice)
    for book_id in ("B1", "B2000", "", "b11", " B11", "C++ (Émile)"):
        with raises(ToolError, f"check_availability({book_id!r})", tr("Only an exact id may find a book.")):
            impl.load(CHECK)(shelf, book_id)
    impl.load(RESERVE)(shelf, "B11", "M7")
    impl.load(RESERVE)(shelf, "B12", "M7")
    for book_id in ("B10", "B11"):
        with raises(ToolError, f"reserve_book({book_id!r})", tr("The model may skip check_availability.")):
            impl.load(RESERVE)(shelf, book_id, "M7")
    advice = tr("Record the one that succeeded, and no other.")
    require_same(shelf.reservations, {"B11": "M7", "B12": "M7"}, tr("In all"), advice, "reservations")


@pytest.mark.baseline(ANSWER, ROUTE, SEARCH, RESERVE, CHECK)
def test_equal_calls_each_run_once(impl, rng):
    """The same reservation is asked for many times, and only the first succeeds."""
    ids = many_names(rng)
    reply = reply_of(*(call(call_id, "reserve_book", book_id="B1", member_id="M7") for call_id in ids))
    found = [(result["tool_use_id"], bool(result.get("is_error"))) for result in impl.load(ANSWER)(Shelf(), reply)]
    wanted = [(call_id, call_id != ids[0]) for call_id in ids]
    require_same(found, wanted, tr("In all"), tr("Each call gets its own result."), "(tool_use_id, is_error)")
    calls = [call("a", "check_availability", book_id="B2"), call("b", "search_books", keyword="no such title")]
    reply, tool_result = reply_of(*calls), impl.load("assistant/results.py::tool_result")
    with untouched(content=reply.content):
        found = impl.load(ANSWER)(Shelf(), reply)
    wanted = [tool_result("a", False), tool_result("b", [])]
    require_same(found, wanted, tr("For the outputs False and []"), tr("Each call gets its own result."))
