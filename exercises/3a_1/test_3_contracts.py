"""Stage 3: results and listings at real sizes, and on awkward input."""

import json
from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import strategies as st

from dojo.checking import contracts
from dojo.checking.generators import (
    MANY_ITEMS,
    MESSY_NAMES,
    awkward_text,
    for_all,
    handler_errors,
    json_data,
    many_names,
    messy_arguments,
    messy_text,
)
from dojo.checking.tools import call, reply_of, require_same, text
from dojo.kit.documents import Document
from dojo.kit.library import Library, title_of
from dojo.kit.tools import Blocks, ToolError
from dojo.language import tr

CALLS = "assistant/results.py::tool_calls"
RESULT = "assistant/results.py::tool_result"
ERROR = "assistant/results.py::error_result"
MESSAGE = "assistant/results.py::results_message"
LIST = "assistant/listing.py::list_documents"

IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}


@pytest.mark.adversarial(CALLS)
def test_repeated_calls_are_all_found(impl, rng):
    """Many calls, some of them alike, are found in order whatever the stop reason is."""
    blocks = [call(call_id, rng.choice(["look", "add"])) for call_id in many_names(rng)]
    for stop in ("tool_use", "end_turn", "max_tokens", None):
        reply = reply_of(text("Looking."), *blocks, stop=stop)
        with contracts.untouched(content=reply.content):
            found = [block.id for block in impl.load(CALLS)(reply)]
        require_same(
            found,
            [block["id"] for block in blocks],
            tr("For {count} calls in a reply that stopped with {stop}", count=len(blocks), stop=stop),
            tr(
                "Return every tool_use block, even one that repeats another. Each has its own id, and needs its "
                "own result."
            ),
        )


@pytest.mark.adversarial(RESULT)
def test_any_text_or_blocks_arrive_whole(impl, rng):
    """Strings and content blocks are not cut, trimmed, merged or parsed."""
    tool_result = impl.load(RESULT)
    contracts.require_whole(tool_result("toolu_1", messy_text())["content"], messy_text(), "tool_result")
    lookalikes = ["None", "null", "0", "[]", '{ "a":1 }', "Error: none.", "\u3000", "\t", "\ta\r\n"]

    @for_all(rng, awkward_text(), always=[(words,) for words in lookalikes])
    def is_kept(words):
        block = tool_result("toolu_1", words)
        kept = block["content"] == words if words.strip() else block["content"].strip()
        assert kept and not block.get("is_error"), tr(
            "The output {words!r} became {block}. A blank string becomes a sentence. Any other string is a "
            "successful result, and is sent exactly as it is.",
            words=words,
            block=block,
        )

    marked = text(" One.\n") | {"cache_control": {"type": "ephemeral"}}
    found = {"type": "search_result", "source": "a.md", "title": "A", "content": [text("Basil.")]}
    others = [found, {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "Mint."}}]
    for blocks in ([IMAGE], [text("One.")], others, [marked, IMAGE, text(messy_text()), *[text("Again."), IMAGE] * 30]):
        output = Blocks([text(" "), text(""), *blocks, text("\u3000")])
        with contracts.untouched(output=output):
            content = tool_result("toolu_1", output)["content"]
        advice = tr("Leave out blank text blocks, and keep every other block as it is, including images and repeats.")
        require_same(
            content, blocks, tr("For Blocks with {count} real block(s) among blank ones", count=len(blocks)), advice
        )


@pytest.mark.adversarial(RESULT)
def test_any_data_arrives_whole(impl, rng):
    """Data of any size and depth can be read back from the result."""
    tool_result, day = impl.load(RESULT), date(2027, 1, 15)

    def require_json(output, wanted):
        with contracts.untouched(output=output):
            block = tool_result("toolu_1", output)
        try:
            parsed = json.loads(block["content"])
        except (TypeError, ValueError):
            parsed = ...
        same = parsed is not ... and json.dumps(parsed, sort_keys=True) == json.dumps(wanted, sort_keys=True)
        assert same and not block.get("is_error"), tr(
            "The output {output} became {block}, which is not a successful result that reads back as the same "
            "data. Do not shorten, round or filter it, however large it is.",
            output=str(output)[:80],
            block=str(block)[:160],
        )

    require_json({"rows": [(day, Decimal("1.10"))], 7: "seven"}, {"rows": [[str(day), "1.10"]], "7": "seven"})
    lacking = [datetime(2027, 1, 15, 9, 30), {7}, b"a", range(2), 1j]
    require_json(lacking, [str(value) for value in lacking])
    require_json((), [])
    deep = {"none": None, "zero": 0, "empty": [""], "exact": 0.1234567891234, "note": " NaN \\u3042\n"}
    for _ in range(12):
        deep = {"next": [deep]}
    large = [
        deep,
        messy_arguments(),
        ["a"],
        [None],
        {"content": "a"},
        [text("a")],
        {"error": "A field of the data."},
        0.0,
        {"text": messy_text()},
        list(range(10 * MANY_ITEMS)),
        [1, 1],
    ]

    @for_all(rng, json_data(), always=[(data,) for data in large])
    def reads_back(data):
        if data is not None and not isinstance(data, str):
            require_json(data, data)

    for output in (float("nan"), [(float("inf"),)], {"店": {"mean": [[float("-inf")]]}}):
        content, bare_words = tool_result("toolu_1", output)["content"], []
        json.loads(content, parse_constant=bare_words.append)
        assert not bare_words and "null" not in content and "\\u" not in content, tr(
            "The output {output!r} became {content}. Write NaN and infinity as strings wherever they stand, and "
            "keep Japanese readable beside them.",
            output=output,
            content=content,
        )


@pytest.mark.adversarial(ERROR)
def test_any_error_is_reported_whole(impl):
    """The whole message reaches the model, and a blank one is replaced by the error's class."""
    error_result = impl.load(ERROR)

    class NotFound(ToolError):
        pass

    chained = [ToolError("Choose another shelf."), ValueError("No such row."), RuntimeError()]
    for error in chained:
        error.__cause__ = error.__context__ = KeyError("shelf")
    for error in (
        *chained,
        ExceptionGroup("Both failed.", [KeyError("a"), OSError("b")]),
        KeyboardInterrupt(),
        ValueError("first", "second"),
        *handler_errors(),
        *(kind(words) for kind in (ToolError, ValueError) for words in ("  ", "\n", "一行目\n\t'二行目' \\ <b>")),
        FileNotFoundError(2, "No such file", "plan.txt"),
        NotFound("There is no such shelf."),
    ):
        block, message = error_result("toolu_1", error), str(error).strip()
        speaks_for_itself = isinstance(error, ToolError) and bool(message)
        named = type(error).__name__ in block["content"]
        assert block.get("is_error") is True and message in block["content"] and named != speaks_for_itself, tr(
            "For {error!r} the result is {block}. Set is_error, and give the whole message. Name the class too, "
            "except for a ToolError whose message is more than white space.",
            error=error,
            block=block,
        )
    for kind in (ToolError, ValueError):
        contracts.require_whole(error_result("toolu_1", kind(messy_text()))["content"], messy_text(), "error_result")


@pytest.mark.adversarial(MESSAGE)
def test_many_results_keep_their_order(impl, rng):
    """Successes and errors stay as they were given, and a long note stays whole."""
    results = [
        {"type": "tool_result", "tool_use_id": call_id, "content": "Same.", "is_error": number % 3 == 1}
        for number, call_id in enumerate(many_names(rng))
    ]
    for note, kind in [(f"One.\n\t{messy_text()}", list), ("\u3000", list), ("", list), ("One.", tuple), ("", tuple)]:
        given = kind(results)
        with contracts.untouched(results=given):
            content = list(impl.load(MESSAGE)(given, note)["content"])
        if note.strip():
            contracts.require_whole(content[-1].get("text", ""), note, "results_message")
            content = content[:-1]
        advice = tr("Send every result as it is and in order, errors included. A blank note adds nothing.")
        require_same(content, results, tr("For {count} results", count=len(results)), advice)


@pytest.mark.adversarial(LIST)
def test_any_library_is_listed_by_the_rules(impl, rng):
    """The listing follows the docstring for any titles and keyword, and for a large library."""
    list_documents = impl.load(LIST)
    words = awkward_text(["a", "b", "A", "É", "é", " ", "  ", ".", "*", "_", "/", "東", "京", "md"], most=4)
    many = [f"Report {number % 7}" for number in range(5 * MANY_ITEMS)]
    always = [
        (many, "report 3", 100),
        (["Water pumps", "Pumps water", "Water", "Water"], "water pumps", 5),
        (["Same", "Same", "same"], "same", 2),
        (["a"], "md a", 5),
        (["R&amp;D", "R&D", "“R” #1 **b**", "ｒ"], "r", 5),
        *((["R&amp;D", "R&D", '"a"', "#a", "a"], keyword, 5) for keyword in ("&amp;", '"a"', "#a", "./d", "*")),
        (["a"], "mda", 5),
        (["Mdina"], "md", 5),
        (["Café"], "CAFÉ", 5),
        (["a", "b"], "  ", 5),
        (["東京", "京都"], "\u3000東京\u3000", 5),
        (["x" * 100 + " tail"], "tail", 5),
        (["ＡＢ", "ab", "a b", "a-b"], "ab", 5),
        (["a  b", "a b"], "a  b", 5),
        (["Café", "Cafe"], "cafe", 5),
        (["a", ""], "d/", 5),
        (["2", "b", "2"], "2", 5),  # The second matches by its source, and the others by their titles.
        (["Tea time", "Green tea", "tea"], "tea", 2),
    ]

    @for_all(rng, st.lists(words, max_size=4), words, st.integers(1, 3), always=always)
    def follows_the_rules(titles, keyword, limit):
        documents = [Document(f"d/{len(titles) - n}.md", f"# {title}") for n, title in enumerate(titles)]
        entries = [{"source": document.source, "title": title_of(document)} for document in documents]
        found = [entry for entry in entries if any(keyword.strip().lower() in part.lower() for part in entry.values())]
        require_same(
            list_documents(Library(documents), keyword, limit),
            {"documents": found[:limit], "total": len(found)},
            tr(
                "With the keyword {keyword!r}, limit {limit} and {count} titles that begin {titles}",
                keyword=keyword,
                limit=limit,
                count=len(titles),
                titles=titles[:4],
            ),
            tr("Look for the whole keyword in the source, and in the title. List and count each document once."),
        )


@pytest.mark.adversarial(LIST)
def test_the_library_is_asked_every_time(impl):
    """No failure of the library is hidden, and no earlier listing is reused."""

    class Failing(Library):
        error = None

        def documents(self):
            if self.error:
                raise self.error
            return super().documents()

    library = Failing([Document("a.md", "Basil")])
    impl.load(LIST)(library)
    for library.error in handler_errors():
        contracts.require_error_passes(library.error, lambda: impl.load(LIST)(library), "list_documents")
    sources = [".hidden.md", "_drafts/a.txt", "a.md", "A.md", *MESSY_NAMES]
    require_same(
        impl.load(LIST)(Library(Document(source, "") for source in sources)),
        {"documents": [{"source": source, "title": source} for source in sources], "total": len(sources)},
        tr("For empty documents with the sources {sources}", sources=sources),
        tr("Without a keyword, every document matches."),
    )
