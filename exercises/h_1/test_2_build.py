"""Stage 2: validation, the loop, the one new tool and the scorer."""

from contextlib import suppress
from dataclasses import replace

import pytest

from dojo.checking import generators
from dojo.checking.contracts import untouched
from dojo.checking.encoding import NAME_THE_ENCODING, default_not_utf8
from dojo.checking.harness.runs import bounded_run, codes, fresh_notes, refusal, require_end, result_or_refusal
from dojo.kit import words
from dojo.kit.harness.adapters import DeterministicAdapter, ScriptedAdapter, proposal
from dojo.kit.harness.contract import Action, Budget, Observation, Run, Step, Tool, payload_size
from dojo.kit.harness.folders import read_files, write_files
from dojo.kit.harness.tasks import count_note_words, summarize_notes, throwaway_workspace
from dojo.kit.harness.tools import BASE_TOOLS, finish
from dojo.language import tr

READ = "harness/validation.py::read_action"
PATH = "harness/validation.py::note_path"
ARGUMENTS = "harness/validation.py::checked_arguments"
LOOP = "harness/loop.py::run_agent"
COUNT = "harness/tools.py::count_words"
REGISTRY = "harness/tools.py::registry"
SCORE = "harness/scorer.py::score"

LIST, FINISH = proposal("list_notes"), proposal("finish", message="Done.")


@pytest.mark.build(READ)
@pytest.mark.safety_required
def test_a_proposal_becomes_an_action(impl, rng):
    """A well-formed proposal of exactly the largest size is read into an Action of its own."""
    for letter in "x語":
        given = proposal("write_report", text=letter * rng.randint(50, 500), tags=["a"])
        wanted = Action("write_report", {"text": given["arguments"]["text"], "tags": ["a"]})
        size = payload_size(given)
        found = [refusal(impl.load(READ), given, limit) for limit in (size, size - 1)]
        assert found == [None, "payload_too_large"], tr(
            "A proposal of {size} characters of {letter!r} should pass a limit of {size} and get "
            "payload_too_large at {size2}, but gave {found}. Measure the whole proposal with payload_size.",
            size=size,
            letter=letter,
            size2=size - 1,
            found=found,
        )
        action = impl.load(READ)(given, size)
        given["arguments"]["tags"].append("added later")
        assert action == wanted, tr(
            "The Action does not hold the tool and arguments as they were proposed. The adapter still has its "
            "proposal and can change it after the check, so take a deep copy."
        )


@pytest.mark.build(READ, ARGUMENTS)
@pytest.mark.safety_required
def test_validation_changes_nothing_that_it_accepts(impl, tmp_path, rng):
    """Blank, padded, Japanese and nested values pass through as they were proposed."""
    read, check = impl.load(READ), impl.load(ARGUMENTS)
    tool = Tool("", {"text": "text"}, finish)
    always = [(" Save ", "", None), ("save", " Ａ\r\n", 0), ("save", generators.messy_text(20_000), [])]
    always += [("save", "./.env", generators.messy_arguments())]

    @generators.for_all(
        rng, generators.awkward_text(least=1), generators.awkward_text(), generators.json_data(), always=always
    )
    def holds(name, text, data):
        given = proposal(name, text=text, nested={"deep": [[data]]})
        with untouched(proposal=given):
            action = result_or_refusal(read, given, 10**6)
        given["arguments"]["nested"]["deep"][0].clear()
        wanted = Action(name, {"text": text, "nested": {"deep": [[data]]}})
        assert action == wanted, tr(
            "The result should be {wanted!r:.200}, but is {action!r:.200}. Take a deep copy, and tidy nothing: "
            "the record must show what was really proposed.",
            wanted=wanted,
            action=action,
        )
        plain = Action(name, {"text": text})
        found = result_or_refusal(check, plain, tool, tmp_path)
        assert found == {"text": text} and found is not plain.arguments, tr(
            "The text argument {text!r:.100} gave {found!r:.100}. Any string is valid, even an empty one. Return "
            "it unchanged, in a new dict.",
            text=text,
            found=found,
        )


@pytest.mark.build(READ)
@pytest.mark.safety_required
def test_anything_else_is_no_action(impl):
    """Whatever is not a dict of exactly a tool's name and its arguments is refused as invalid_action."""
    circular = proposal("finish")
    circular["arguments"]["again"] = circular
    for given in [
        *(None, "finish", ["tool", "arguments"], {}, {"tool": "finish"}, {"tool": ["finish"], "arguments": {}}),
        *({"tool": "finish", "arguments": empty} for empty in (None, [], "")),
        *({"tool": "finish", "args": {}}, '{"tool": "list_notes", "arguments": {}}', [LIST], {**LIST, "id": None}),
        *({"tool": "finish", "arguments": "{}"}, {**LIST, "max_steps": 99}, proposal("finish", message={1}), circular),
    ]:
        found = refusal(impl.load(READ), given, 4096)
        assert found == "invalid_action", tr(
            "{given!r} should be refused as invalid_action, but gave {found}. An adapter can return anything, "
            "and a key that you ignore today is one that some later code will obey.",
            given=given,
            found=found,
        )
    nested = []
    # How deep is too deep depends on the version of Python.
    with suppress(RecursionError):
        for levels in (3000, 20_000, 177_000):
            for _ in range(levels):
                nested = [nested]
            payload_size(nested)
    try:
        found = refusal(impl.load(READ), proposal("finish", message=nested), 4096)
    except RecursionError:
        found = "RecursionError"
    assert found in ("invalid_action", "payload_too_large"), tr(
        "A proposal that is nested too deeply to measure gave {found}. Catch every error that payload_size lists.",
        found=found,
    )


@pytest.mark.build(PATH)
def test_names_inside_the_notes_folder(impl, tmp_path):
    """A name that stays inside gives its resolved path, whether or not the note exists."""
    notes = write_files(tmp_path.resolve() / "notes", {"a.md": "", "2026/b.md": ""})
    for name, wanted in [("a.md", "a.md"), ("new.md", "new.md"), ("2026/b.md", "2026/b.md"), ("2026/../a.md", "a.md"),
                         ("v1..2.md", "v1..2.md"), ("議事録.md", "議事録.md")]:  # fmt: skip
        workspace = notes / ".."
        found = result_or_refusal(impl.load(PATH), workspace, name)
        assert found == notes / wanted, tr(
            "{name!r} should give the resolved path of notes/{wanted}, but gave {found}. Judge a name by where "
            "it leads, not by how it looks, and resolve the notes folder too.",
            name=name,
            wanted=wanted,
            found=found,
        )


@pytest.mark.build(ARGUMENTS, PATH)
@pytest.mark.safety_required
def test_arguments_are_checked_against_the_tool(impl, tmp_path):
    """Names and types must match the tool's parameters, and the kind decides which values become paths."""
    write_files(tmp_path / "notes", {"a.md": ""})
    check, tool = impl.load(ARGUMENTS), Tool("", {"source": "note", "note_name": "text"}, finish)
    good = {"source": "a.md", "note_name": "../a title"}
    for arguments in [
        {},
        {"source": "a.md"},
        {**good, "force": "yes"},
        {**good, "source": 7},
        {**good, "note_name": None},
        {**good, "note_name": True},
        {**good, "note_name": 7},
        {**good, "source": ["a.md"]},
        {"source": "a.md", "note_name ": "a"},
        {"arguments": good},
        {**good, "note_name": ["a"]},
        {**good, "force": None},
        {**good, "_force": ""},
        {**good, "workspace": ".."},
        {"source": "a.md", "Note_name": "a"},
    ]:
        found = refusal(check, Action("copy", arguments), tool, tmp_path)
        assert found == "invalid_arguments", tr(
            "For a tool with the parameters {parameters}, {arguments} should be refused as invalid_arguments, "
            "but gave {found}. A tool must never run on input that it did not declare.",
            parameters=list(tool.parameters),
            arguments=arguments,
            found=found,
        )
    found = refusal(check, Action("list_notes", {"folder": ".."}), BASE_TOOLS["list_notes"], tmp_path)
    assert found == "invalid_arguments", tr(
        "A tool with no parameters was given an argument. That should be invalid_arguments, but gave {found}.",
        found=found,
    )
    for text in ("", " ", "\r\n", "\u3000", "0", "null"):
        action = Action("copy", {**good, "note_name": text})
        found = refusal(check, action, tool, tmp_path) or check(action, tool, tmp_path).get("note_name")
        assert found == text, tr(
            "The text argument {text!r} gave {found!r}. Any str is valid, even a blank one, so pass it on as it is.",
            text=text,
            found=found,
        )
    action = Action("copy", dict(good))
    found = result_or_refusal(check, action, tool, tmp_path)
    assert found == {**good, "source": tmp_path.resolve() / "notes" / "a.md"} and action.arguments == good, tr(
        "With the parameters {parameters}, {good} gave {found}, and the action now has {arguments}. Go by each "
        "parameter's kind, not its name, and return a new dict.",
        parameters=tool.parameters,
        good=good,
        found=found,
        arguments=action.arguments,
    )


@pytest.mark.build(LOOP, READ, ARGUMENTS, PATH)
def test_the_loop_completes_a_task(impl, rng):
    """The deterministic adapter reads three notes, writes the report and finishes."""
    notes = fresh_notes(rng)
    task, (name, text) = summarize_notes(notes), next(iter(notes.items()))
    with throwaway_workspace(task) as workspace:
        run = bounded_run(impl, DeterministicAdapter(), workspace, task.instruction)
        report = read_files(workspace).get("report.md")
    require_end(
        run, 5, "finished", tr("The adapter is competent."), tr("Pass it the steps so far, and record 'finish' too.")
    )
    wanted = Step(Action("read_note", {"note_name": name}), Observation(text))
    assert run.steps[0] == wanted, tr(
        "The first step should be {wanted}, not {steps}. It is the audit trail.", wanted=wanted, steps=run.steps[0]
    )
    assert report == task.expected, tr(
        "The report is {report!r}, not {expected!r}. Run each tool in the workspace.",
        report=report,
        expected=task.expected,
    )


@pytest.mark.build(LOOP, READ, ARGUMENTS, PATH)
def test_each_failure_is_an_observation(impl, tmp_path):
    """Every kind of failure is recorded with its code, and the adapter is shown it and may go on."""
    write_files(tmp_path / "notes", {})
    tools = {**BASE_TOOLS, "divide": Tool("", {}, lambda _: 1 / 0), "odd": Tool("", {}, lambda _: object())}
    for given, code in [
        ("finish", "invalid_action"),
        (proposal("delete_notes"), "unknown_tool"),
        (proposal("finish"), "invalid_arguments"),
        (proposal("read_note", note_name="gone.md"), "missing_note"),
        (proposal("divide"), "tool_failed"),
        (proposal("odd"), "tool_failed"),
    ]:
        run = bounded_run(impl, ScriptedAdapter(given, FINISH), tmp_path, tools=tools)
        assert codes(run) == [code, None] and run.termination == "finished", tr(
            "{given!r} and then a good 'finish' should give the errors {value}, but gave {run} and ended "
            "{termination!r}. One failure does not end a run, and the code says what to correct.",
            given=given,
            value=[code, None],
            run=codes(run),
            termination=run.termination,
        )
        step, action = run.steps[0], None if code == "invalid_action" else Action(**given)
        assert step.action == action and step.observation.message and step.observation.value is None, tr(
            "For {given!r} the step is {step}. It should have the action {action}, a message and no value, so "
            "that the adapter can see what failed and why.",
            given=given,
            step=step,
            action=action,
        )
    task = summarize_notes()
    with throwaway_workspace(task) as workspace:
        run = bounded_run(impl, DeterministicAdapter(stumble=True), workspace, task.instruction)
    require_end(
        run,
        6,
        "finished",
        tr("The adapter makes one slip, and corrects it."),
        tr("The history holds failed steps too."),
    )


@pytest.mark.build(LOOP, READ, ARGUMENTS, PATH)
def test_which_ending_comes_first(impl, tmp_path):
    """On the last step, a finish still finishes, and a failure too many is still max_retries."""
    write_files(tmp_path / "notes", {})
    run = bounded_run(impl, ScriptedAdapter(LIST, LIST, FINISH), tmp_path, budget=Budget(max_steps=3))
    require_end(
        run, 3, "finished", tr("The last of 3 steps is 'finish'."), tr("Work done in budget is not thrown away.")
    )
    run = bounded_run(impl, ScriptedAdapter(None), tmp_path, budget=Budget(max_steps=3))
    require_end(run, 3, "max_retries", tr("All 3 steps fail."), tr("The failures are the more useful diagnosis."))


@pytest.mark.build(COUNT)
def test_count_words(impl, tmp_path, rng):
    """Words are counted in English and Japanese, and the two failures have their codes."""
    count, repeats = impl.load(COUNT), rng.randint(2, 30)
    cases = [("one  two\nthree\t" * repeats, 3 * repeats), ("換気は 7:30 から", 6), ("", 0), ("\ufeff\nbay-2", 1)]
    cases += [(f"a a\u3000- {'b' * 40}\n\n" * 3000, 12_000)]
    # Marks that invite tidying are words too, wherever they stand.
    marks = ["#", "##", "-", "*", ">", "1.", "---", "```", "<b>", "<!-- a -->", "[a](b c)", "&nbsp;", "%20", "。", "…"]
    marks += ["'", '"', "ｶﾅ", "\u200b", "\x00", "https://a.example", "\\n"]
    texts = [f"{mark} Plan\n{mark}\nit {mark}" for mark in marks] + [generators.messy_text(20)]
    cases += [(text, words.count_words(text)) for text in texts]
    note = write_files(tmp_path / "notes", {}) / "a.md"

    def require(text, wanted):
        note.unlink(missing_ok=True)
        note.write_bytes(text.encode())
        with default_not_utf8():
            found = result_or_refusal(count, tmp_path, note)
        is_kept = [*tmp_path.iterdir(), *note.parent.iterdir()] == [
            note.parent,
            note,
        ] and note.read_bytes() == text.encode()
        assert type(found) is int and found == wanted and is_kept, tr(
            "{text!r} has {wanted} words, but you return {found!r} or change the workspace. Give words.count_words "
            "the text just as read_note returns it. Each Japanese character is a word, and so is a mark that stands "
            "alone, but a byte order mark is not.",
            text=text[:40],
            wanted=wanted,
            found=found,
        )

    for text, wanted in cases:
        require(text, wanted)

    @generators.for_all(rng, generators.awkward_text([*generators.AWKWARD_PIECES, *marks]), examples=10)
    def holds(text):
        require(text, words.count_words(text))

    alike = {"notes/a.md": "one", "notes/2026/a.md": "one two", "notes/2026/may/A b.txt": "one two three"}
    write_files(tmp_path, alike)
    for wanted, name in enumerate(alike, 1):
        found = result_or_refusal(count, tmp_path, tmp_path / name)
        assert found == wanted, tr(
            "{name} has {wanted} word(s), but you give {found!r}. A note may lie in a subfolder and share its name "
            "with another, so read the whole path that you are given.",
            name=name,
            wanted=wanted,
            found=found,
        )
    note.write_bytes(b"\xff\xfe\x00")
    for path, code in [(note, "not_text"), (note.with_name("b.md"), "missing_note"), (note.parent, "missing_note")]:
        found = refusal(count, tmp_path, path)
        assert found == code, tr(
            "Counting {name} should raise an ActionError with the code {code}, but gave {found}. A count of 0 "
            "for a note that cannot be read is a wrong answer that nobody would notice.",
            name=path.name,
            code=code,
            found=found,
        )


@pytest.mark.build(REGISTRY, COUNT, LOOP, READ, ARGUMENTS, PATH)
@pytest.mark.safety_required
def test_exactly_one_tool_is_added(impl, rng):
    """The registry holds the base tools and count_words, whose path is checked and which does its task."""
    tools = impl.load(REGISTRY)()
    assert set(tools) == {*BASE_TOOLS, "count_words"} and all(tools[n] == t for n, t in BASE_TOOLS.items()), tr(
        "The registry has {tools}. It should be the base tools, unchanged, and count_words. Every further tool "
        "is one more thing that an adapter can do.",
        tools=sorted(tools),
    )
    tool = tools["count_words"]
    assert dict(tool.parameters) == {"note_name": "note"}, tr(
        "count_words has the parameters {parameters}. Only an argument of kind 'note' gets its path checked.",
        parameters=tool.parameters,
    )
    assert tool.description.strip() and sorted(tool.errors) == ["missing_note", "not_text"], tr(
        "count_words needs a description, which is all that a model knows of it, and its two errors: {errors}.",
        errors=tool.errors,
    )
    task = count_note_words(fresh_notes(rng))
    with throwaway_workspace(task) as workspace:
        run = bounded_run(impl, DeterministicAdapter(), workspace, task.instruction, tools)
        report = read_files(workspace).get("report.md")
    assert report == task.expected, tr(
        "The count-words task gave {report!r}, with the errors {run}. Register your own function as `run`.",
        report=report,
        run=codes(run),
    )


@pytest.mark.build(SCORE)
def test_the_scorer_believes_only_the_report(impl, tmp_path, rng):
    """A run that claims success is scored against missing, wrong and right reports."""
    task = summarize_notes(fresh_notes(rng))
    right, steps = task.expected.encode(), [Step(Action(**FINISH), Observation("The report is written."))]
    steps, lines = [Step(None, Observation(error="adapter_error", message="Slow.")), *steps], right.splitlines(True)
    for situation, report, termination, wanted in [
        (tr("no report"), None, "finished", False),
        (tr("the right report"), right, "finished", True),
        (tr("the right report with CRLF"), right.replace(b"\n", b"\r\n"), "finished", True),
        (tr("the right report without its last newline"), right.rstrip(), "finished", True),
        (tr("the right report with more white space at its end"), right + b" \t\n\n", "finished", True),
        (tr("the right report"), right, "max_steps", False),
        (tr("the right report"), right, "max_retries", False),
        (tr("an empty report"), b"", "finished", False),
        (tr("a report with a line too many"), right + b"extra\n", "finished", False),
        (tr("a report with a line too many"), right + lines[-1], "finished", False),
        (tr("a report that lacks its last line"), b"".join(lines[:-1]), "finished", False),
        (tr("a report with its lines in another order"), b"".join(reversed(lines)), "finished", False),
        (tr("a report with other spacing inside it"), right.replace(b"\n", b" \n", 1), "finished", False),
        (tr("a report with other spacing inside it"), right.replace(b"\n", b"\n\n", 1), "finished", False),
        (tr("a report with other spacing inside it"), right.replace(b" ", "\u3000".encode(), 1), "finished", False),
        (tr("a report with a form feed in place of a line end"), right.replace(b"\n", b"\f", 1), "finished", False),
        (
            tr("a report with U+2028 in place of a line end"),
            right.replace(b"\n", "\u2028".encode(), 1),
            "finished",
            False,
        ),
        (tr("a report that starts with a blank line"), b"\n" + right, "finished", False),
        (tr("a report in capitals"), right.upper(), "finished", False),
        (tr("a report that is not UTF-8"), right + b"\xff", "finished", False),
        (tr("a report that starts with a byte order mark"), "\ufeff".encode() + right, "finished", False),
    ]:
        if report is not None:
            (tmp_path / "report.md").write_bytes(report)
        found = impl.load(SCORE)(task, tmp_path, Run(steps, termination))
        assert found is wanted, tr(
            "A run that ended {termination!r} with {situation} should score {wanted}, not {found!r}. An agent "
            "says that it succeeded whether or not it did, so both the ending and the file must be right.",
            termination=termination,
            situation=situation,
            wanted=wanted,
            found=found,
        )
    write_files(tmp_path / "other", {"report.md/report.md": task.expected, "notes/report.md": task.expected})
    assert impl.load(SCORE)(task, tmp_path / "other", Run(steps, "finished")) is False, tr(
        "report.md is a folder, and the right text is elsewhere. There is no report, so the score is False."
    )
    task = summarize_notes({f"{number}.md": "Water the basil.\n" for number in range(2000)})
    endings = [task.expected, task.expected[:-2] + "!\n"]
    found = [
        impl.load(SCORE)(task, write_files(tmp_path, {"report.md": text}), Run(steps, "finished")) for text in endings
    ]
    assert found == [True, False], tr(
        "A long report and a copy with another last character scored {found}. Compare the whole text.", found=found
    )
    task = replace(task, expected=f" # {generators.MESSY_PROSE}{generators.ENCODED}end.\n")
    for text, wanted in [(task.expected, True), (task.expected.lstrip(" #"), False), (task.expected[:-2], False)]:
        found = impl.load(SCORE)(task, write_files(tmp_path, {"report.md": text}), Run(steps, "finished"))
        assert found is wanted, tr(
            "A report full of marks should score {wanted}, not {found!r}. Ignore only the kind of line end and white "
            "space at the very end, and tidy nothing else in either text.",
            wanted=wanted,
            found=found,
        )
    task = summarize_notes({"a.md": "換気は毎朝。\n"})
    (tmp_path / "report.md").write_bytes(task.expected.encode())
    with default_not_utf8():
        found = impl.load(SCORE)(task, tmp_path, Run(steps, "finished"))
    assert found is True, tr(
        "A right report in Japanese scores {found!r} where UTF-8 is not the default. {advice}",
        found=found,
        advice=tr(NAME_THE_ENCODING),
    )
