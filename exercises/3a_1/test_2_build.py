"""Stage 2: result blocks that the API accepts and the model can use, and a first tool."""

import json
from datetime import date

import pytest

from dojo.checking.errors import raises
from dojo.checking.tools import THINKING, call, plain, reply_of, require_same, text
from dojo.kit.documents import Document
from dojo.kit.library import Library
from dojo.kit.tools import Blocks, ToolError
from dojo.language import tr

CALLS = "assistant/results.py::tool_calls"
RESULT = "assistant/results.py::tool_result"
ERROR = "assistant/results.py::error_result"
MESSAGE = "assistant/results.py::results_message"
LIST = "assistant/listing.py::list_documents"

TITLES = {"en/pumps.md": "Water", "en/Basil.md": "Growing herbs", "notes.md": "Pump repairs", "ja/store.md": "店舗案内"}


def library_of(titles):
    return Library(Document(source, f"# {title}\nOnly the body says tomato.") for source, title in titles.items())


def results(*ids):
    return [{"type": "tool_result", "tool_use_id": call_id, "content": "done"} for call_id in ids]


def content_of(block, call_id, *, error):
    found = {name: block.get(name) for name in ("type", "tool_use_id")}
    wanted = {"type": "tool_result", "tool_use_id": call_id}
    require_same(
        found,
        wanted,
        tr("For the call {call_id}", call_id=call_id),
        tr("The id is all that ties a result to its call."),
    )
    assert block.get("is_error", False) is error, tr(
        "is_error is {found!r}, and should be {wanted} for this call. Models go by that flag: an unmarked failure is "
        "taken for a finding, and a marked success is tried again.",
        found=block.get("is_error"),
        wanted=error,
    )
    unknown = set(block) - {"type", "tool_use_id", "content", "is_error"}
    assert not unknown, tr(
        "The block has the key {unknown!r}. The API refuses keys that it does not know.", unknown=min(unknown)
    )
    return block.get("content")


@pytest.mark.build(CALLS)
def test_every_call_is_found(impl):
    """All the tool_use blocks are found, and no others."""
    search = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}
    z, a = call("toolu_z", "look"), call("toolu_a", "look")
    for blocks in ([z], [THINKING, text("Both."), z, text("And:"), a], [search, a], [text("Hello.")], []):
        found = [block.id for block in impl.load(CALLS)(reply_of(*blocks))]
        wanted = [block["id"] for block in blocks if block["type"] == "tool_use"]
        assert found == wanted, tr(
            "A reply made of {value} has the calls {wanted}, but you found {found}. The next request must answer "
            "exactly the tool_use blocks, or it gets a 400.",
            value=[block["type"] for block in blocks],
            wanted=wanted,
            found=found,
        )


@pytest.mark.build(RESULT)
def test_text_and_blocks_are_sent_as_they_are(impl, rng):
    """A string or Blocks becomes the content unchanged."""
    call_id = f"toolu_{rng.getrandbits(48):x}"
    for output in ("12:00", '  "雨"\n', Blocks([text("One."), text("Two.")])):
        content = content_of(impl.load(RESULT)(call_id, output), call_id, error=False)
        advice = tr("This is already what the API takes, so encoding it again would garble it.")
        require_same(content, output, tr("For the output {output!r}", output=output), advice, where=tr("the content"))


@pytest.mark.build(RESULT)
def test_data_is_sent_as_json(impl):
    """Any other output becomes JSON text, however small it is."""
    for output in (
        {"ok": True, "next": None},
        ["店舗", 2],
        [text("data, not a block")],
        0,
        False,
        [],
        {},
        date(2027, 1, 15),
    ):
        content = content_of(impl.load(RESULT)("toolu_1", output), "toolu_1", error=False)
        try:
            parsed = json.loads(content)
        except (TypeError, ValueError):
            raise AssertionError(
                tr(
                    "The output {output!r} became {content!r}, which is not a string of JSON. The API refuses "
                    "raw data as content, and even 0 or [] is an answer that the model needs. Use json.dumps.",
                    output=output,
                    content=content,
                )
            ) from None
        require_same(
            parsed,
            plain(output),
            tr("For the output {output!r}", output=output),
            tr("Send the data as it is."),
            where=tr("the JSON"),
        )
        assert "\\u" not in content, tr(
            "The output {output!r} became {content}. Escapes cost several times the tokens, and are harder for "
            "the model to read. Pass ensure_ascii=False.",
            output=output,
            content=content,
        )
    for number in ("nan", "inf", "-inf"):
        output = {"mean": [float(number)], "label": "NaN or Infinity"}
        content = content_of(impl.load(RESULT)("toolu_1", output), "toolu_1", error=False)
        bare_words = []
        parsed = json.loads(content, parse_constant=bare_words.append)
        assert not bare_words and isinstance(parsed["mean"][0], str) and parsed["label"] == output["label"], tr(
            "The output {output!r} became {content}. JSON has no NaN or Infinity, although json.dumps writes "
            "them. Write such a float as a string, and leave the rest of the data as it is.",
            output=output,
            content=content,
        )


@pytest.mark.build(RESULT)
def test_no_output_is_put_into_words(impl):
    """None, a blank string and empty Blocks become a sentence."""
    for output in (None, "", " \n", Blocks(), Blocks([text("")]), Blocks([text(" \n"), text("")])):
        content = content_of(impl.load(RESULT)("toolu_1", output), "toolu_1", error=False)
        assert isinstance(content, str) and content.strip() not in ("", "null", "None", "[]", json.dumps(output)), tr(
            "The output {output!r} became {content!r}. Faced with silence, a model tends to invent what it "
            "expected. Say in a sentence that there was no output.",
            output=output,
            content=content,
        )
    content = content_of(impl.load(RESULT)("toolu_1", Blocks([text(" "), text("One.")])), "toolu_1", error=False)
    assert content == [text("One.")], tr(
        "Blocks with one blank text block and one real one became {content!r}. The API refuses a blank text "
        "block, so leave it out and keep the others.",
        content=content,
    )


@pytest.mark.build(ERROR)
def test_a_failure_is_marked_and_explained(impl, rng):
    """An error result has is_error, and a cause that means something."""
    cause = f"There is no shelf {rng.randrange(1000)}."
    for error, wanted in [
        (ToolError(cause), [cause]),
        (KeyError("id"), ["KeyError", "id"]),
        (TimeoutError(), ["TimeoutError"]),
        (ToolError(), ["ToolError"]),
    ]:
        try:
            raise error
        except Exception:
            content = content_of(impl.load(ERROR)("toolu_9", error), "toolu_9", error=True)
        for part in wanted:
            assert isinstance(content, str) and part in content, tr(
                "For {error!r} the content is {content!r}, and should be a string that holds {part!r}. The model "
                "can act only on what it is told, and the API refuses an error with no content.",
                error=error,
                content=content,
                part=part,
            )
        assert "Traceback" not in content, tr(
            "The content holds a traceback. That shows your paths, and helps no model."
        )


@pytest.mark.build(MESSAGE)
def test_results_travel_in_one_user_message(impl):
    """All results go in one user message, in order, and a blank note adds nothing."""
    results_message = impl.load(MESSAGE)
    for note in ({}, {"note": " \n"}):
        require_same(
            results_message(results("z", "a"), **note),
            {"role": "user", "content": results("z", "a")},
            tr("For two results and the options {options}", options=note),
            tr("The API wants every result in one user message, and refuses a blank text block."),
        )
    for note in ("", "Be brief."):
        why = tr("The API would refuse the message, far from the cause.")
        with raises(ValueError, f"results_message([], {note!r})", why):
            results_message([], note)


@pytest.mark.build(MESSAGE)
def test_a_note_follows_the_results(impl):
    """Results come first in their message."""
    given = results("z", "a")
    require_same(
        [block["type"] for block in impl.load(MESSAGE)(given, "Be brief.")["content"]],
        ["tool_result", "tool_result", "text"],
        tr("For two results and a note"),
        tr("The note goes last: with text ahead of them, the API says that the results are missing."),
        where=tr("the list of block types"),
    )
    assert given == results("z", "a"), tr("results_message changed the list that it was given. Build a new one.")
    message = impl.load(MESSAGE)(given, "Be brief.")
    require_same(
        message.get("role"), "user", tr("With a note"), tr("Results go back in a user message."), where=tr("the role")
    )
    last = message["content"][-1]
    require_same(
        last,
        text("Be brief."),
        tr("For the note 'Be brief.'"),
        tr("It is a plain text block."),
        where=tr("the last block"),
    )


@pytest.mark.build(LIST)
def test_documents_are_listed_up_to_the_limit(impl, rng):
    """Sources and titles come in the library's order, and the total counts them all."""
    titles = {f"{number}.md": f"Report {number}" for number in rng.sample(range(1000), rng.randrange(105, 130))}
    entries = [{"source": source, "title": title} for source, title in titles.items()]
    for options, count in [({}, 20), ({"limit": 1}, 1), ({"limit": 100}, 100)]:
        require_same(
            impl.load(LIST)(library_of(titles), **options),
            {"documents": entries[:count], "total": len(entries)},
            tr("For {count} documents and the options {options}", count=len(entries), options=options),
            tr("Keep the library's order, and count before you cut: the total tells the model that there are more."),
        )


@pytest.mark.build(LIST)
def test_a_keyword_matches_source_or_title(impl):
    """The keyword is plain text that is looked for in the source and the title, in any letter case."""
    # lower and casefold treat ß differently, so the keyword and the text need the same one.
    titles = TITLES | {"de/Maße.md": "Straße"}
    for keyword, limit, sources, total in [
        ("pump", 20, ["en/pumps.md", "notes.md"], 2),
        (" PUMP ", 1, ["en/pumps.md"], 2),
        ("basil", 1, ["en/Basil.md"], 1),
        ("店舗", 20, ["ja/store.md"], 1),
        ("straße", 20, ["de/Maße.md"], 1),
        ("maße", 20, ["de/Maße.md"], 1),
        ("tomato", 20, [], 0),
        (".*", 20, [], 0),
    ]:
        require_same(
            impl.load(LIST)(library_of(titles), keyword, limit),
            {"documents": [{"source": source, "title": titles[source]} for source in sources], "total": total},
            tr(
                "With keyword {keyword!r} and limit {limit}, where {sources} should be listed",
                keyword=keyword,
                limit=limit,
                sources=sources,
            ),
            tr("Match source and title only, as plain text without case or outer spaces, and apply the limit last."),
        )


@pytest.mark.build(LIST)
def test_bad_input_gets_an_error_to_act_on(impl):
    """A wrong argument raises ToolError, which names it."""
    for name, values in {"limit": [-1, 0, 101, "5", 2.5, 5.0, True, None], "keyword": [7, 0, None, ["pump"]]}.items():
        for value in values:
            try:
                impl.load(LIST)(library_of(TITLES), **{name: value})
            except ToolError as error:
                for part in [name, "100"] if name == "limit" else [name]:
                    assert part in str(error).lower(), tr(
                        "For {name}={value!r} the error is {error!r}, which does not mention {part}. The model "
                        "must be able to get the next call right from this message alone.",
                        name=name,
                        value=value,
                        error=str(error),
                        part=part,
                    )
            else:
                raise AssertionError(
                    tr(
                        "{name}={value!r} was accepted. The model would get a list that it did not ask for, and "
                        "believe it. Raise ToolError.",
                        name=name,
                        value=value,
                    )
                )


@pytest.mark.build(LIST)
def test_a_broken_library_is_not_an_empty_one(impl):
    """An empty library is a success. One that cannot be read is a failure."""

    class Unreachable(Library):
        def documents(self):
            raise TimeoutError("The library did not respond.")

    wanted = {"documents": [], "total": 0}
    require_same(impl.load(LIST)(Library([])), wanted, tr("For an empty library"), tr("Finding nothing is a success."))
    with raises(
        Exception, tr("Listing a library that times out"), tr("The user would be told that there are no documents.")
    ):
        impl.load(LIST)(Unreachable([]))
