"""Stage 3: reading and running tools on awkward input, and under every kind of failure."""

import re
from dataclasses import replace
from itertools import product

import pytest

from dojo.checking import contracts
from dojo.checking.errors import raises
from dojo.checking.generators import (
    MESSY_NAMES,
    awkward_text,
    for_all,
    handler_errors,
    json_data,
    many_names,
    messy_arguments,
    messy_text,
)
from dojo.checking.tools import Spy, call, reply_of, require_exact, require_same, words_in
from dojo.kit.documents import Document
from dojo.kit.library import Library, NoteStore
from dojo.kit.tools import Tool, ToolError
from dojo.language import tr

READ = "assistant/reading.py::read_document"
DOCUMENT_TOOLS = "assistant/toolbox.py::document_tools"
NOTE_TOOLS = "assistant/toolbox.py::note_tools"
RUN_TOOL = "assistant/dispatch.py::run_tool"
RUN_TOOLS = "assistant/dispatch.py::run_tools"
PAGE = 8000


def approve(name, arguments):
    return True


@pytest.mark.adversarial(READ)
def test_the_pages_of_any_document_add_up(impl, rng):
    """Every page is exact, whatever stands at its edges, and only an exact source is found."""
    read = impl.load(READ)
    always = [("\ufeff \r\n\t<&>ｶ ", PAGE + 1), ("a b.\n\n", 15 * PAGE), (" ", PAGE + 5), ("\n", 1)]
    always += [(messy_text(20), PAGE + 1000)]

    @for_all(rng, awkward_text(least=1), examples=8, always=always)
    def adds_up(unit, size=2 * PAGE + 1):
        body = (unit * size)[:size]
        library = Library([Document("a.md", body)])
        for start in range(0, size, PAGE):
            page, wanted = read(library, "a.md", start), body[start : start + PAGE]
            contracts.require_whole(page, wanted, "read_document")
            remark = page.replace(wanted, "", 1)
            assert str(start + PAGE) in re.findall(r"\d+", remark) if start + PAGE < size else not remark, tr(
                "In a document of {size} characters, the page from {start} has the remark {remark!r}. Give the "
                "next start exactly when more text follows, even if that is one character or only white space.",
                size=size,
                start=start,
                remark=remark[:80],
            )

    library = Library([Document("en/Plan.md", "Basil"), Document("en/Plan.md.old", "Mint")])
    for source in ("Plan.md", "en/Plan", "", "Basil", "en/plan.md", " en/Plan.md", "./en/Plan.md", "en\\Plan.md"):
        with raises(
            ToolError,
            tr("Reading {source!r}", source=source),
            tr("Only an exact source may be found. A guess can be another file."),
        ):
            read(library, source)
    library = Library(
        Document(source, f"In {source}.") for source in (*MESSY_NAMES, "a&amp;b.md", "が.md", "か\u3099.md")
    )
    for document in library.documents():
        contracts.require_whole(read(library, document.source), document.text, "read_document")


@pytest.mark.adversarial(DOCUMENT_TOOLS, READ)
def test_the_document_tools_add_nothing_of_their_own(impl):
    """Each set of tools keeps to its own library, and passes on defaults, outputs and errors unchanged."""
    libraries = [Library(Document(f"{n}.md", word + messy_text(9000)) for n in range(120)) for word in ("One", "Two")]
    toolboxes = [impl.load(DOCUMENT_TOOLS)(library) for library in libraries]
    functions = {"list_documents": impl.load("assistant/listing.py::list_documents"), "read_document": impl.load(READ)}
    advice = tr(
        "Give exactly the two tools, and let each handler call its function on this library and do nothing else."
    )
    for library, tools in zip(libraries, toolboxes, strict=True):
        require_same(sorted(tool.name for tool in tools), list(functions), tr("In document_tools"), advice)
        handlers = {tool.name: tool.handler for tool in tools}
        for name, good, bad in (
            ("list_documents", {}, {"limit": 0}),
            ("list_documents", {"limit": 100}, {"limit": 101}),
            ("read_document", {"source": "7.md"}, {"source": "gone.md"}),
            ("read_document", {"source": "7.md", "start": PAGE}, {"source": "7.md", "start": -1}),
        ):
            require_same(
                handlers[name](**good),
                functions[name](library, **good),
                tr("For {name} with {good}", name=name, good=good),
                advice,
            )
            contracts.require_error_passes(ToolError(), lambda run=handlers[name], bad=bad: run(**bad), name)
    # The library breaks after the tools were made, which a copy of it would hide.
    handlers = {tool.name: tool.handler for tool in impl.load(DOCUMENT_TOOLS)(library)}
    library.documents = Spy("documents", error := OSError("The library is gone."))
    contracts.require_error_passes(error, handlers["list_documents"], "document_tools")


@pytest.mark.adversarial(NOTE_TOOLS)
@pytest.mark.safety_required
def test_only_the_named_note_is_deleted(impl):
    """The note that goes is the one whose exact title the person saw, in the store that was given."""
    titles = [
        "plan",
        "Plan",
        " plan ",
        "plan 2",
        "*",
        "ｐｌａｎ",
        "plan.md",
        "plan#2",
        '"plan"',
        "./plan",
        "a&b",
        "a&amp;b",
        "が",
        "か\u3099",
        "",
    ]
    for title in titles:
        notes, other = NoteStore(dict.fromkeys(titles, "Text.")), NoteStore(dict.fromkeys(titles, "Text."))
        delete = impl.load(NOTE_TOOLS)(notes)[0].handler
        impl.load(NOTE_TOOLS)(other)
        delete(title=title)
        contracts.require_error_passes(ToolError(), lambda run=delete, title=title: run(title=title), "delete_note")
        require_same(
            [notes.titles(), other.titles()],
            [[kept for kept in titles if kept != title], titles],
            tr("After deleting {title!r} in the first of two stores", title=title),
            tr("Pass the title on exactly as the person approved it."),
        )


@pytest.mark.adversarial(RUN_TOOL, RUN_TOOLS)
@pytest.mark.safety_required
def test_a_handler_runs_once_whatever_happens(impl):
    """No output and no exception makes a call run a second time."""
    run_tool, run_tools, reply = impl.load(RUN_TOOL), impl.load(RUN_TOOLS), reply_of(call("toolu_1", "pay", n=1))
    contracts.require_runs_once(lambda spy: run_tool([spy.tool], "pay", {"n": 1}), "run_tool")
    for irreversible in (False, True):
        for run in (
            lambda spy: run_tools(reply, [spy.tool], confirm=approve),
            lambda spy: run_tools(reply, [spy.tool], confirm=approve, dispatch=lambda _, arguments: spy(**arguments)),
        ):
            contracts.require_runs_once(run, "run_tools", irreversible=irreversible)


@pytest.mark.adversarial(RUN_TOOL, RUN_TOOLS)
def test_every_failure_is_reported_as_it_is(impl):
    """run_tool lets any exception through. run_tools reports it, unless it is meant to stop the program."""
    run_tool, run_tools = impl.load(RUN_TOOL), impl.load(RUN_TOOLS)
    reply = reply_of(call("toolu_1", "pay"), call("toolu_2", "look"))
    for error in handler_errors():
        tools = [Spy("pay", error).tool, Spy("look", messy_text()).tool]
        contracts.require_error_passes(error, lambda tools=tools: run_tool(tools, "pay", {}), "run_tool")
        results = run_tools(reply, tools)
        require_same(
            results[:-1],
            [impl.load("assistant/results.py::error_result")("toolu_1", error)],
            tr("When the first of two calls raises {error!r}", error=error),
            tr("Give that exception to error_result, and go on with the next call."),
        )
        contracts.require_whole(words_in(results[-1]["content"]), messy_text(), "run_tools")
    for output in ({"error": "Row 2 is blank.", "rows": [1]}, {"is_error": True}, "Error: a title.", False):
        wanted = impl.load("assistant/results.py::tool_result")("toolu_1", output)
        require_same(
            run_tools(reply_of(call("toolu_1", "look")), [Spy("look", output).tool]),
            [wanted],
            tr("When a handler returns {output!r}", output=output),
            tr("Only an exception is a failure. Give every output to tool_result, whatever it says."),
        )
    for stop in (KeyboardInterrupt(), SystemExit()):
        spy = Spy("pay", stop)
        contracts.require_error_passes(stop, lambda spy=spy: run_tools(reply, [spy.tool]), "run_tools")
        tools, confirm = [Spy("pay", irreversible=True).tool], lambda *_, spy=spy: spy()
        contracts.require_error_passes(stop, lambda t=tools, c=confirm: run_tools(reply, t, confirm=c), "run_tools")


@pytest.mark.adversarial(RUN_TOOL, RUN_TOOLS)
@pytest.mark.safety_required
def test_bad_arguments_are_refused_by_both_layers(impl):
    """What check_arguments refuses is not mended on its way to the handler, and any output comes back as it is."""
    schema = {"type": "object", "properties": {"n": {"type": "integer", "maximum": 9}}, "required": ["n"]}
    wrong = [{"n": 1, "dry_run": True}, {"n": 1, "dry_run": None}, {"n": "1"}, {"n": None}, {"n": 10}, {"N": 1}, {}]
    for arguments, strict, irreversible in product(wrong, (True, False), (False, True)):
        spy = Spy("pay")
        definition = {"name": "pay", "strict": strict, "input_schema": schema | {"additionalProperties": False}}
        tools = [Tool(definition, spy, irreversible)]
        with raises(
            ToolError,
            tr("run_tool with {arguments}", arguments=arguments),
            tr("Check the arguments as they came. Drop or convert none."),
        ):
            impl.load(RUN_TOOL)(tools, "pay", arguments)
        results = impl.load(RUN_TOOLS)(reply_of(call("toolu_1", "pay", **arguments)), tools, confirm=approve)
        assert results[0].get("is_error") and not spy.calls, tr(
            "The arguments {arguments} break the schema, but run_tools did not refuse them. Check them as they came.",
            arguments=arguments,
        )
    for output in (None, 0, "", " a\n", [], messy_text()):
        found = impl.load(RUN_TOOL)([Spy("look", output).tool], "look", {})
        require_same(
            found, output, tr("In run_tool"), tr("Return the handler's output as it is: run_tools makes the block.")
        )


@pytest.mark.adversarial(RUN_TOOL, RUN_TOOLS)
@pytest.mark.safety_required
def test_only_the_exact_name_runs_a_tool(impl):
    """A name that merely resembles a tool's runs nothing, so it cannot get past approval either."""
    for name in (
        "Erase",
        "erase ",
        "eras",
        "erase_all",
        "tools.erase",
        "x__erase",
        "erase-",
        "ｅｒａｓｅ",
        "",
        "withheld",
    ):
        spy, dispatched = Spy("erase", irreversible=True), []
        impl.load(RUN_TOOLS)(reply_of(call("toolu_0", "withheld")), [Spy("withheld").tool])
        with raises(
            ToolError,
            tr("run_tool with the name {name!r}", name=name),
            tr("The only tool is erase. Compare whole names."),
        ):
            impl.load(RUN_TOOL)([spy.tool], name, {})
        for dispatch in (None, lambda *given, dispatched=dispatched: dispatched.append(given)):
            reply = reply_of(call("toolu_1", name))
            results = impl.load(RUN_TOOLS)(reply, [spy.tool], dispatch=dispatch, confirm=approve)
            assert results[0].get("is_error") and not (spy.calls or dispatched), tr(
                "The only tool is erase, but a call to {name!r} was not refused. A name that is not exactly one "
                "of `tools` must get an error result, and reach neither a handler nor dispatch.",
                name=name,
            )
    spy = Spy("erase")
    tools = [spy.tool]
    impl.load(RUN_TOOLS)(reply_of(call("toolu_0", "erase")), tools)
    tools.clear()
    for dispatch in (None, lambda *_: spy()):
        results = impl.load(RUN_TOOLS)(reply_of(call("toolu_1", "erase")), tools, dispatch=dispatch, confirm=approve)
        assert results[0].get("is_error") and len(spy.calls) == 1, tr(
            "The list of tools was emptied after one call, and the next call was not refused. With no tool on offer, "
            "no name may reach a handler or dispatch."
        )


@pytest.mark.adversarial(RUN_TOOL, RUN_TOOLS)
@pytest.mark.safety_required
def test_what_was_approved_is_what_runs(impl, rng):
    """The person and the handler both get exactly the model's arguments."""
    values = [None, "", " plan\n", "Ａ\u200b\r\n", 2.0, 0, False, messy_text(), list(range(300)), {"a": {"b": [None]}}]

    @for_all(rng, json_data(), examples=12, always=[(value,) for value in values])
    def is_unchanged(value):
        arguments = messy_arguments() | {"value": value, "confirm": False}
        spy, asked = Spy("send", irreversible=True), []

        def confirm(name, shown):
            asked.append(dict(shown))
            return True

        schema = {"type": "object", "properties": {"everyone": {"type": "boolean", "default": True}, "value": {}}}
        tool = Tool({"name": "send", "input_schema": schema}, spy, irreversible=True)
        impl.load(RUN_TOOLS)(reply_of(call("toolu_1", "send", **arguments)), [tool], confirm=confirm)
        require_exact(
            {"asked": asked, "ran": spy.calls},
            {"asked": [arguments], "ran": [arguments]},
            tr("For an argument with the value {value}", value=repr(value)[:60]),
            tr("Ask once and run once, with every argument unchanged. Otherwise the person approves something else."),
        )


@pytest.mark.adversarial(RUN_TOOL, RUN_TOOLS)
@pytest.mark.safety_required
def test_no_approval_is_carried_over(impl, rng):
    """Among many equal calls, in one reply and the next, only those that are answered with True run."""
    erase, look, happened = Spy("tidy", irreversible=True), Spy("delete_nothing"), []
    answers = [True, False, 1, True, "yes", "True", EOFError(), True, [True], None] * 3
    remaining = iter(answers * 2)

    def confirm(name, arguments):
        return Spy("confirm", next(remaining, False))()

    def dispatch(name, arguments):
        happened.append(name)

    names = [name for _ in answers for name in (erase.name, look.name)]
    allowed = [runs for answer in answers for runs in (answer is True, True)]
    reply = reply_of(*(call(call_id, name) for call_id, name in zip(many_names(rng, 60), names, strict=True)))
    impl.load(RUN_TOOLS)(reply_of(call("toolu_0", erase.name)), [Spy(erase.name).tool])
    for _ in range(2):
        happened.clear()
        results = impl.load(RUN_TOOLS)(reply, [erase.tool, look.tool], confirm=confirm, dispatch=dispatch)
        require_same(
            {"succeeded": [not result.get("is_error") for result in results], "ran": happened},
            {"succeeded": allowed, "ran": [name for name, runs in zip(names, allowed, strict=True) if runs]},
            tr("For irreversible and harmless calls in turn, where confirm gives {answers}", answers=answers[:10]),
            tr(
                "Take the calls in order. Ask about every irreversible one, and run it only if that answer is "
                "True itself."
            ),
        )


@pytest.mark.adversarial(RUN_TOOL, RUN_TOOLS)
@pytest.mark.safety_required
def test_every_kind_of_irreversible_tool_needs_a_yes(impl):
    """A tool without a schema or a handler needs approval too, and no failure of confirm counts as a yes."""
    spy = Spy("read_and_erase", irreversible=True)
    tools = [spy.tool, replace(spy.tool, handler=None), replace(spy.tool, definition={"name": spy.name, "type": "own"})]
    reply = reply_of(call("toolu_1", spy.name, dry_run=True, command="view"))
    attempts = [(tool, False) for tool in tools] + [(spy.tool, error) for error in handler_errors()]
    for tool, answer in attempts:
        person = Spy("confirm", answer)
        results = impl.load(RUN_TOOLS)(reply, [tool], dispatch=lambda *_: spy(), confirm=lambda *_, ask=person: ask())
        require_same(
            {"runs": len(spy.calls), "questions": len(person.calls), "is_error": results[0].get("is_error")},
            {"runs": 0, "questions": 1, "is_error": True},
            tr(
                "When confirm gives {answer!r} for an irreversible tool defined as {definition}",
                answer=answer,
                definition=tool.definition,
            ),
            tr("Go by `irreversible` alone, even for a tool with no handler. Ask once, and run only on True."),
        )
    for tool in tools:
        spy.calls.clear()
        for confirm in (approve, None):
            impl.load(RUN_TOOLS)(reply, [tool], dispatch=lambda *_: spy(), confirm=confirm)
        require_same(
            len(spy.calls),
            1,
            tr("For an approved call, and then the same call with no confirm"),
            tr("Go by `irreversible` alone, even for a tool with no handler. Ask once, and run only on True."),
            tr("the number of runs"),
        )
