"""Stage 1: a careless description is tried on vague requests. The measuring is graded, never the accuracy."""

import pytest

from dojo.checking.generators import long_text, many_names
from dojo.checking.tools import another_model, plain, require_same
from dojo.kit.evals import Case
from dojo.kit.sample.requests import VAGUE_REQUESTS
from dojo.language import tr
from dojo.sim import Call, Reply

from .experiments import CARELESS_SEARCH, figures_of
from .sentences import count_sentences

CARELESS = "3a_2/step1_baseline.py::careless_schema"
TRY = "3a_2/step1_baseline.py::try_requests"


def require_true_report(report, api, tools, cases, model):
    actual = figures_of(api.answered, plain(tools), cases, model)
    assert report.accuracy == pytest.approx(actual["accuracy"]), tr(
        "The first move was right in {accuracy:.0%} of cases, but the report says {accuracy2:.0%}. Return the "
        "whole reply from solve, and grade it with calls_tool.",
        accuracy=actual["accuracy"],
        accuracy2=report.accuracy,
    )
    assert report.input_tokens == round(actual["input_tokens"] * len(cases)), tr(
        "The report counts {input_tokens} input tokens, which is not what was used. Inside solve, use the client "
        "that run_eval hands to it: that one does the counting.",
        input_tokens=report.input_tokens,
    )


@pytest.mark.baseline(CARELESS)
def test_the_careless_schema(impl):
    """The baseline has the right name and arguments, and says as little as it can."""
    definition = impl.load(CARELESS)()
    schema = definition["input_schema"]
    require_same(
        {"name": definition["name"], "type": schema.get("type"), "required": schema.get("required", [])},
        {"name": "list_documents", "type": "object", "required": []},
        tr("In the careless definition"),
        tr("It is the same tool, and only its wording is poor."),
        where=tr("the outline"),
    )
    require_same(
        {name: (part.get("type"), part.get("description")) for name, part in schema.get("properties", {}).items()},
        {"keyword": ("string", None), "limit": ("integer", None)},
        tr("In the careless definition"),
        tr("Give each of the two arguments a type, and no description yet."),
        where=tr("(type, description) of properties"),
    )
    description = definition.get("description", "")
    assert description.strip() and count_sentences(description) <= 1, tr(
        "The description is {description!r}. Make it one short sentence, so that there is something to improve on.",
        description=description,
    )


@pytest.mark.baseline(TRY)
def test_first_moves_are_graded(impl, sim, api, client, rng):
    """The model's moves are scripted, so the right figures are known."""
    model = another_model()
    cases = [*rng.sample(VAGUE_REQUESTS, 7), *[Case(f" {long_text(3000)}\n", "list_documents")] * 2]
    moves = ["Hello.", Call("list_documents"), ["Let me see.", Call("list_documents")], Call("search_documents")]
    unfinished = [Reply("It is", stop="max_tokens"), Reply(stop="refusal"), Reply()]
    sim.script(*rng.sample(moves * 3, 4), *unfinished, [moves[3], moves[1]], [moves[1], moves[3]])
    tools = [CARELESS_SEARCH, {"name": "list_documents", "input_schema": {"type": "object"}}]
    tools += [CARELESS_SEARCH | {"name": name} for name in many_names(rng, 25)]
    require_true_report(impl.load(TRY)(client, tools, cases, model), api, tools, cases, model)


@pytest.mark.baseline(TRY, CARELESS)
@pytest.mark.live(requests=10)
def test_ten_vague_requests(impl, api, client, model, save_table):
    """The careless tool is offered with ten vague requests, and what happened is saved."""
    tools = [impl.load(CARELESS)()]
    report = impl.load(TRY)(client, tools, VAGUE_REQUESTS, model)
    require_true_report(report, api, tools, VAGUE_REQUESTS, model)
    rows = [
        {"request": result.case.prompt, "expected": result.case.expected or "no call", "right": result.passed}
        for result in report.results
    ]
    save_table(
        tr("A careless description: accuracy {accuracy:.0%}", accuracy=report.accuracy), rows, simulated=api.simulated
    )
