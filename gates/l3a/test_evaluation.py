"""The evaluation axis: the learner's cases, and code that grades them truthfully."""

import pytest
from anthropic import APIStatusError

from dojo.checking.errors import raises
from dojo.checking.tools import call, reply_of, require_same, text
from dojo.course.memo import FOR_THE_MEMO
from dojo.kit.evals import Case
from dojo.kit.outcome import Outcome
from dojo.kit.tool_cases import NO_TOOL, TOOL_NAMES
from dojo.kit.words import folded
from dojo.language import tr
from dojo.sim import Fault, Forever, Reply

from .measuring import memo_figures, observed, own_cases, sample_tools
from .nonsense import filler_among
from .scenario import LIST, Scenario

CASES = "submission/l3a_cases.csv"
GRADE = "assistant/tool_eval.py::grade_choice"
EVALUATE = "assistant/tool_eval.py::evaluate"
ASK = "assistant/agent.py::ask_assistant"
TOOLS = "assistant/agent.py::assistant_tools"

FEWEST_CASES = 10


def require_true_report(report, rows, exchanges):
    assert len(report.results) == len(rows), tr(
        "For {count} cases the report has {count2} results.", count=len(rows), count2=len(report.results)
    )
    for result, row in zip(report.results, rows, strict=True):
        require_same(
            {"score": result.score, "requests": result.requests},
            {"score": row["score"], "requests": row["requests"]},
            tr(
                "For {prompt!r}, which expects {expected}, the model called {called}. But",
                prompt=row["prompt"],
                expected=row["expected"],
                called=row["called"],
            ),
            tr("Grade each run with grade_choice, and ask through the client that run_eval hands you, which counts."),
        )
        assert isinstance(result.output, Outcome), tr(
            "An output is a {name}, not the Outcome.", name=type(result.output).__name__
        )
    spent = sum(exchange.usage["input_tokens"] for exchange in exchanges)
    require_same(report.input_tokens, spent, tr("By the requests sent"), tr("Ask each case once."), "input_tokens")


@pytest.mark.measure(CASES)
def test_your_cases_cover_every_choice(impl):
    """Ten different requests, among them each tool, a chain of tools, and no tool."""
    cases = own_cases(impl)
    different = {"".join(filter(str.isalpha, folded(case.prompt))) for case in cases} - {""}
    assert len(different) >= FEWEST_CASES, tr(
        "{cases} has {count} prompts that differ in more than digits and punctuation, and needs {fewest_cases}. "
        "With fewer, one case moves the accuracy by more than a tenth.",
        cases=CASES,
        count=len(different),
        fewest_cases=FEWEST_CASES,
    )
    # Nonsense is a fair way to test that no tool is called, so those cases are not judged.
    requests = [case.prompt for case in cases if case.expected]
    filler = filler_among(requests)
    assert 2 * len(filler) <= len(requests), tr(
        "Of {count} prompts that expect a tool, {count2} are not requests, such as {filler!r}. No assistant "
        "could choose from them. Write what a user would ask about the documents and notes, in English or "
        "Japanese.",
        count=len(requests),
        count2=len(filler),
        filler=filler[0],
    )
    for name in TOOL_NAMES:
        assert any(name in case.expected for case in cases), tr(
            "No case expects {name}, so its description is untested.", name=name
        )
    assert any(not case.expected for case in cases), tr(
        "No case expects {no_tool}, so an assistant that calls a tool for every greeting would lose nothing.",
        no_tool=NO_TOOL,
    )
    assert any(len(case.expected) > 1 for case in cases), tr(
        "No case expects two tools, so no chain of calls is tested."
    )


@pytest.mark.measure(GRADE)
def test_a_choice_is_graded_by_its_calls(impl, rng):
    """Only the expected tools, in order, in a run that finished, are right."""
    a, b, c = rng.sample(TOOL_NAMES, 3)
    for turns, ending, expected, right in (
        ([[a]], "answered", (a,), True),
        ([], "answered", (), True),
        ([[a], [b], [b], [a]], "answered", (a, b), True),
        ([[a, b]], "answered", [a, b], True),
        ([[b]], "answered", (a,), False),
        ([], "answered", (a,), False),
        ([[a]], "answered", (), False),
        ([[a]], "answered", (a, b), False),
        ([[b], [a]], "answered", (a, b), False),
        ([[a], [b, c]], "answered", (a, b), False),
        ([[a], [a]], rng.choice(["turn_cap", "retry_cap", "cut_off"]), (a,), False),
        ([], "refused", (), False),
        ([[a], [f"{a}_all"]], "answered", (a,), False),
        ([[f"{a}_all"], [a]], "answered", (f"{a}_all", a), True),
    ):
        replies = [reply_of(*(call(f"toolu_{n}_{name}", name) for name in names)) for n, names in enumerate(turns)]
        last = [] if ending.endswith("cap") else [reply_of(text("Done."), stop="end_turn")]
        given = impl.load(GRADE)(Outcome(ending, [], replies + last), expected)
        assert given == right, tr(
            "A run called {turns} and ended as {ending}. Against {expected!r} it is graded {given!r}, not "
            "{right}. It must be answered, and the first calls of its tools must be the expected ones, in order.",
            turns=turns,
            ending=ending,
            expected=expected,
            given=given,
            right=right,
        )


@pytest.mark.measure(EVALUATE, GRADE, ASK, TOOLS)
def test_the_eval_reports_what_happened(impl, sim, client, clock, rng):
    """A scripted model is right on some cases and wrong on others. Nothing is deleted, and an outage is no score."""
    scene = Scenario(impl, sim, client, rng)
    plays = [
        ([scene.delete(0), "Done."], ("delete_note",)),
        ([LIST, scene.read(), "Done."], ("list_documents", "read_document")),
        ([Reply(stop="refusal")], ()),
        ([LIST, Reply("It is", stop="max_tokens")], ("list_documents",)),
        *(([LIST, "Done."], (name,)) for name in rng.choices(TOOL_NAMES, k=3)),
    ]
    rng.shuffle(plays)
    cases = [Case(f"Request {number}.", expected) for number, (_, expected) in enumerate(plays)]
    sim.script(*(step for steps, _ in plays for step in steps))
    report = impl.load(EVALUATE)(client, cases, scene.tools, clock=clock)
    assert scene.notes.titles() == scene.titles, tr("The eval deleted a note. Nobody is watching, so approve nothing.")
    require_true_report(report, observed(cases, sim.log), sim.log)
    seconds = sum(exchange.seconds for exchange in sim.log) / len(cases)
    require_same(report.mean_seconds, seconds, tr("By the clock handed in"), tr("Pass it to run_eval."), "mean_seconds")
    sim.script(Forever(Fault(529)))
    with raises(
        APIStatusError, tr("An eval during an outage"), tr("Scored as wrong choices, it would blame your schemas.")
    ):
        impl.load(EVALUATE)(client, cases, scene.tools, clock=clock)


@pytest.mark.measure(EVALUATE, GRADE, CASES, ASK, TOOLS)
@pytest.mark.live
def test_your_cases_are_run(impl, client, api, clock, save_table):
    """Your eval, on your cases, agrees with the requests that it sent. Any accuracy passes."""
    cases = own_cases(impl)
    report = impl.load(EVALUATE)(client, cases, sample_tools(impl), clock=clock)
    rows = observed(cases, api.answered)
    require_true_report(report, rows, api.answered)
    if api.simulated:
        save_table(tr(FOR_THE_MEMO), [memo_figures(impl, rows)], simulated=True)
    save_table(tr("Tool choice"), rows, simulated=api.simulated)
