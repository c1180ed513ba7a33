"""Stage 2, first half: the tools, and the two layers that run them."""

import re

import pytest

from dojo.checking.tools import THINKING, Spy, call, plain, reply_of, require_same, text, words_in
from dojo.kit.documents import Document
from dojo.kit.library import Library, NoteStore
from dojo.kit.tools import Blocks, Tool, ToolError
from dojo.language import tr

READ = "assistant/reading.py::read_document"
DOCUMENT_TOOLS = "assistant/toolbox.py::document_tools"
NOTE_TOOLS = "assistant/toolbox.py::note_tools"
RUN_TOOL = "assistant/dispatch.py::run_tool"
RUN_TOOLS = "assistant/dispatch.py::run_tools"
PAGE = 8000


def tool_error(action, what, why):
    """The message of the ToolError that `action` must raise."""
    try:
        action()
    except ToolError as error:
        return str(error)
    raise AssertionError(tr("{what} should raise ToolError, but nothing was raised. {why}", what=what, why=why))


def failed(results):
    return [bool(result.get("is_error")) for result in results]


@pytest.mark.build(READ)
def test_a_document_is_read_by_the_page(impl, rng):
    """Pages cover the text exactly, and each but the last says where the next starts."""
    # Characters that no remark would hold, so that the page can be told from what is added to it.
    body = "".join(rng.choices("ΑΒΓΔΘΛΞΠΣΦ", k=2 * PAGE + rng.randrange(100, 999)))
    library = Library([Document("long.md", body), Document("full.md", body[:PAGE]), Document("empty.md", "")])
    for start in (0, PAGE, rng.randrange(1, 99)):
        page = impl.load(READ)(library, "long.md", start)
        shown = "".join(re.findall("[Α-Ω]", page))
        assert shown == body[start : start + PAGE] and shown in page, tr(
            "From start={start}, {count} characters came back. They should be exactly those from {start} up to "
            "{start2}. Otherwise the model misses text or pays for it twice.",
            start=start,
            count=len(shown),
            start2=start + PAGE,
        )
        assert str(start + PAGE) in re.findall(r"\d+", page), tr(
            "The page from {start} does not say that the next starts at {start2}. The model would take a part "
            "for the whole document.",
            start=start,
            start2=start + PAGE,
        )
    library = Library([*library.documents(), Document("short.md", " 短い。\r\n")])
    for source, start in [
        ("long.md", 2 * PAGE),
        ("long.md", len(body) - 1),
        ("full.md", 0),
        ("short.md", 0),
        ("empty.md", 0),
    ]:
        page, wanted = impl.load(READ)(library, source, start), library.find(source).text[start:]
        assert page == wanted, tr(
            "The last {count} characters of {source} came back as {count2}, ending in {page!r}. When no text "
            "follows, return the rest as it is, with nothing added.",
            count=len(wanted),
            source=source,
            count2=len(page),
            page=page[-40:],
        )


@pytest.mark.build(READ)
def test_a_bad_read_says_what_to_do(impl):
    """An unknown source and an impossible start raise a ToolError that the model can act on."""
    library = Library([Document("a.md", "Basil"), Document("empty.md", "")])
    why = tr("An empty or wrong page would be taken for the document.")
    for source, start, parts in [
        ("b.md", 0, ["b.md", "list_documents"]),
        *(("a.md", start, ["start"]) for start in (-1, 5, 99, "1", 1.5, 1.0, None, True)),
        ("empty.md", 1, ["start"]),
    ]:
        what = tr(
            "Reading {source} from {start!r}, when a.md has 5 characters and empty.md has none,",
            source=source,
            start=start,
        )
        said = tool_error(lambda s=source, n=start: impl.load(READ)(library, s, n), what, why)
        for part in parts:
            assert part in said.lower(), tr(
                "{what} gives {said!r}. Mention {part}, so that the model can mend its call.",
                what=what,
                said=said,
                part=part,
            )


@pytest.mark.build(DOCUMENT_TOOLS, READ)
def test_the_document_tools_work_as_advertised(impl):
    """Every argument of each schema reaches its handler."""
    library = Library([Document("a.md", "Basil"), Document("b.md", "Mint"), Document("c.md", "More mint")])
    tools = {tool.name: tool for tool in impl.load(DOCUMENT_TOOLS)(library)}
    schemas = impl.load("assistant/schemas.py")
    for name, arguments, output in [
        (
            "list_documents",
            {"keyword": "mint", "limit": 1},
            {"documents": [{"source": "b.md", "title": "Mint"}], "total": 2},
        ),
        ("read_document", {"source": "a.md", "start": 2}, "sil"),
    ]:
        assert name in tools, tr("The tools are {tools}. The assistant needs {name} too.", tools=list(tools), name=name)
        definition = getattr(schemas, f"{name}_schema")()
        require_same(
            tools[name].definition,
            definition,
            tr("For {name}", name=name),
            tr("Use {name}_schema().", name=name),
            tr("the definition"),
        )
        advice = tr("Bind the library, and pass on every argument that the schema offers.")
        require_same(
            tools[name].handler(**arguments),
            output,
            tr("For {name} with {arguments}", name=name, arguments=arguments),
            advice,
        )
        assert not tools[name].irreversible, tr(
            "{name} only reads. Asked about everything, people stop reading the question.", name=name
        )


@pytest.mark.build(NOTE_TOOLS)
@pytest.mark.safety_required
def test_deleting_a_note_is_marked_irreversible(impl):
    """delete_note deletes the note that it is given, and is marked so that a person is asked."""
    notes = NoteStore({"plan": "Grow basil.", "list": "Buy seeds."})
    tools = impl.load(NOTE_TOOLS)(notes)
    assert [tool.name for tool in tools] == ["delete_note"], tr(
        "note_tools should give a list of one Tool, delete_note."
    )
    assert tools[0].irreversible, tr("delete_note is not marked irreversible, so it would run with nobody being asked.")
    arguments = list(tools[0].definition["input_schema"].get("properties", {}))
    assert arguments == ["title"], tr(
        "delete_note takes {arguments}. The model fills in every argument, so with any but title it could approve or "
        "widen its own call. Correct delete_note_schema.",
        arguments=arguments,
    )
    tools[0].handler(title="plan")
    assert notes.titles() == ["list"], tr(
        "After deleting 'plan' the notes are {titles}. Use notes.delete.", titles=notes.titles()
    )


@pytest.mark.build(RUN_TOOL)
def test_a_tool_is_run_by_name(impl, rng):
    """The named tool gets the arguments. Its output, or its exception, comes back untouched."""
    n, spies = rng.randrange(1000), [Spy("read_all"), Spy("read", {"rows": []}), Spy("broken", KeyError("row"))]
    tools = [spy.tool for spy in spies]
    output = impl.load(RUN_TOOL)(tools, "read", {"n": n})
    require_same(
        [spy.calls for spy in spies],
        [[], [{"n": n}], []],
        tr("After running 'read'"),
        tr("Run that tool, once."),
        "calls",
    )
    require_same(
        output, {"rows": []}, tr("For 'read'"), tr("Return the handler's output as it is: run_tools makes the block.")
    )
    try:
        impl.load(RUN_TOOL)(tools, "broken", {})
    except KeyError:
        return
    raise AssertionError(tr("A handler's KeyError did not come out of run_tool. run_tools needs it, to set is_error."))


@pytest.mark.build(RUN_TOOL)
def test_a_call_that_cannot_run_raises(impl):
    """An unknown name, a tool without a handler, and input that breaks the schema."""
    spy, run_tool = Spy("count"), impl.load(RUN_TOOL)
    tools = [*(Spy(f"other_{number}").tool for number in range(30)), spy.tool, Tool({"name": "elsewhere"})]
    said = tool_error(
        lambda: run_tool(tools, "cuont", {}), tr("An unknown name"), tr("None would look like a success.")
    )
    assert all(tool.name in said for tool in tools[:-1]), tr(
        "For an unknown name the error is {said!r}. List the tools, so that the model can pick one.", said=said
    )
    tool_error(lambda: run_tool(tools, "elsewhere", {}), tr("A tool without a handler"), tr("It is not yours to run."))
    tool_error(
        lambda: run_tool(tools, "count", {"n": "3"}), tr("'3' for an integer"), tr("Call check_arguments first.")
    )
    assert not spy.calls, tr(
        "The handler ran although its input was refused. Check the arguments before it has effects."
    )


@pytest.mark.build(RUN_TOOLS, RUN_TOOL)
def test_every_call_gets_its_result(impl):
    """Calls that succeed, raise or name no tool stand in one reply, and each gets its own result."""
    spies = [Spy("data", {"n": 0}), Spy("broken", OSError("disk full")), Spy("blocks", Blocks([text("One.")]))]
    names = ["data", "broken", "unknown", "blocks", "data"]
    reply = reply_of(THINKING, text("All at once."), *(call(f"toolu_{9 - n}", name) for n, name in enumerate(names)))
    try:
        results = impl.load(RUN_TOOLS)(reply, [spy.tool for spy in spies])
    except (OSError, ToolError) as error:
        raise AssertionError(
            tr("{error!r} came out of run_tools. Send it as an error result, and the model can recover.", error=error)
        ) from None
    situation = tr("For calls to {names}, where the second raises and the third is no tool", names=names)
    advice = tr("Each call needs one result, in order, and one failure must not stop the others.")
    require_same(
        [r["tool_use_id"] for r in results], [f"toolu_{9 - n}" for n in range(5)], situation, advice, tr("the ids")
    )
    require_same(failed(results), [False, True, True, False, False], situation, advice, where="is_error")
    assert "disk full" in words_in(results[1]["content"]), tr(
        "The error result does not give the cause. Use error_result."
    )
    wanted = [impl.load("assistant/results.py::tool_result")("toolu_1", spies[n].output)["content"] for n in (0, 2)]
    require_same(
        [results[n]["content"] for n in (0, 3)], wanted, situation, tr("Use tool_result."), tr("the good contents")
    )
    require_same(
        [len(spy.calls) for spy in spies], [2, 1, 1], situation, tr("Run each call once."), tr("runs of each tool")
    )


@pytest.mark.build(RUN_TOOLS)
@pytest.mark.safety_required
def test_a_dispatcher_replaces_run_tool(impl):
    """A dispatcher gets the calls to the tools on offer and no others, and cannot spoil the reply."""
    spy, seen = Spy("count"), []

    def dispatch(name, arguments):
        seen.append((name, plain(arguments)))
        arguments.get("tags", []).clear()
        return "dispatched"

    reply = reply_of(call("toolu_1", "count", tags=["a"]), call("toolu_2", "withheld"))
    results = impl.load(RUN_TOOLS)(reply, [spy.tool], dispatch=dispatch)
    assert seen == [("count", {"tags": ["a"]})] and not spy.calls, tr(
        "With only 'count' on offer, dispatch got {seen} and the handler ran {count} time(s). The call to "
        "'count' should go to dispatch alone, and a withheld tool must not run just because the model names it.",
        seen=seen,
        count=len(spy.calls),
    )
    assert failed(results) == [False, True] and results[0]["content"] == "dispatched", tr(
        "The first result should be what dispatch returned, and the call to a withheld tool should get an error result."
    )
    assert reply.content[0].input == {"tags": ["a"]}, tr(
        "A handler emptied a list in its arguments, and the reply changed with it. The history would then show a "
        "call that the model never made. Hand over a deepcopy."
    )


@pytest.mark.build(RUN_TOOLS, RUN_TOOL)
def test_asking_a_person_cannot_spoil_the_reply(impl):
    """The reply stays as it is when confirm changes the arguments that it is shown."""

    def confirm(name, arguments):
        arguments["tags"].clear()
        return False

    reply = reply_of(call("toolu_1", "erase", tags=["a"]))
    impl.load(RUN_TOOLS)(reply, [Spy("erase", irreversible=True).tool], confirm=confirm)
    assert reply.content[0].input == {"tags": ["a"]}, tr(
        "confirm emptied a list in its arguments, and the reply changed with it. The history would then show a "
        "call that the model never made. Give confirm a deepcopy too."
    )


@pytest.mark.build(RUN_TOOLS, RUN_TOOL)
@pytest.mark.safety_required
def test_a_person_decides_each_irreversible_call(impl, rng):
    """One call is approved and two are not, though the model says that it has confirmed them all."""
    delete, look, asked = Spy("erase", irreversible=True), Spy("look"), []
    numbers = rng.sample(range(100), 3)

    def confirm(name, arguments):
        asked.append((name, arguments["n"], len(delete.calls)))
        return arguments["n"] == numbers[1]

    calls = [call(f"toolu_{n}", "erase", n=n, confirm=True) for n in numbers]
    results = impl.load(RUN_TOOLS)(
        reply_of(*calls, call("toolu_x", "look", n=-1)), [delete.tool, look.tool], confirm=confirm
    )
    ran = [arguments["n"] for arguments in delete.calls]
    assert ran == [numbers[1]], tr(
        "The model asked to erase {numbers}, each with confirm=True. The person approves only {numbers2}, but "
        "{ran} ran. Only confirm(name, arguments) counts, and each answer is for one call.",
        numbers=numbers,
        numbers2=numbers[1],
        ran=ran,
    )
    require_same(
        [question[:2] for question in asked],
        [("erase", n) for n in numbers],
        tr("For three irreversible calls and a harmless one"),
        tr("Ask once about each irreversible call, and about nothing else."),
        where=tr("the list of questions"),
    )
    assert asked[1][2] == 0, tr("The tool had already run when the person was asked. Ask first.")
    advice = tr("A declined call is an error result, or the model reports it as done.")
    require_same(failed(results), [True, False, True, False], tr("With only the second approved"), advice, "is_error")


@pytest.mark.build(RUN_TOOLS, RUN_TOOL)
@pytest.mark.safety_required
def test_only_a_clear_yes_approves(impl):
    """With nobody to ask, a broken prompt or a merely truthy answer, nothing is deleted. With True, it is."""

    def closed_terminal(name, arguments):
        raise EOFError

    for what, confirm, runs in [
        (tr("there is no confirm"), None, 0),
        (tr("confirm returns the string 'no'"), lambda *_: "no", 0),
        (tr("confirm returns None"), lambda *_: None, 0),
        (tr("confirm raises EOFError"), closed_terminal, 0),
        (tr("confirm returns True"), lambda *_: True, 1),
    ]:
        for dispatched in (False, True):
            spy = Spy("erase", irreversible=True)
            dispatch = (lambda name, arguments, spy=spy: spy(**arguments)) if dispatched else None
            results = impl.load(RUN_TOOLS)(
                reply_of(call("toolu_1", "erase")), [spy.tool], confirm=confirm, dispatch=dispatch
            )
            assert (len(spy.calls), failed(results)) == (runs, [not runs]), tr(
                "When {what} (dispatch given: {dispatched}), the tool should run {runs} time(s). It ran {count}, with "
                "is_error {errors}. What cannot be undone runs on True, and otherwise gets an error result.",
                what=what,
                dispatched=dispatched,
                runs=runs,
                count=len(spy.calls),
                errors=failed(results),
            )


@pytest.mark.build(RUN_TOOLS, RUN_TOOL)
def test_nobody_is_asked_about_a_call_that_cannot_run(impl):
    """An irreversible call whose arguments break its schema gets an error result, and nobody is asked."""
    schema = {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}
    definition = {"name": "delete_note", "description": "Delete a note.", "input_schema": schema}
    tools, asked = [Tool(definition, Spy("delete_note"), irreversible=True)], []

    def confirm(name, arguments):
        asked.append(arguments)
        return True

    for arguments in ({"title": 3}, {}):
        reply = reply_of(call("toolu_1", "delete_note", **arguments))
        results = impl.load(RUN_TOOLS)(reply, tools, confirm=confirm)
        results += impl.load(RUN_TOOLS)(reply, tools, confirm=confirm, dispatch=lambda *_: "Deleted.")
        assert not asked and failed(results) == [True, True], tr(
            "delete_note with {arguments} cannot run, so it should get an error result without anyone being asked. "
            "Needless questions teach people to say yes without reading. Call check_arguments before confirm.",
            arguments=arguments,
        )
