"""Stage 4: the learner's figures are recomputed from the requests that were really sent."""

from statistics import fmean

import pytest

from dojo.checking.errors import raises
from dojo.checking.generators import messy_text
from dojo.checking.tools import require_same, words_in
from dojo.kit.evals import Case
from dojo.kit.models import ALWAYS_THINKING_MODEL
from dojo.language import tr
from dojo.sim import Call, Reply

from .experiments import CASES, DESK, EVERYTHING, ROLE, memo_figures

MEASURE = "3a_6/step4_measure.py::measure_choice"


def measured(impl, api, client, cases, definitions, model):
    """The learner's figures, once they are seen to agree with the exchanges."""
    earlier = len(api.answered)
    reported = impl.load(MEASURE)(client, cases, definitions, ROLE, model)
    exchanges = api.answered[earlier:]
    asked = [[words_in(message["content"]) for message in exchange.request["messages"]] for exchange in exchanges]
    advice = tr("Send each prompt once, in a history of its own.")
    require_same(
        asked, [[case.prompt] for case in cases], tr("Going by the requests"), advice, tr("the list of histories")
    )
    for exchange in exchanges:
        sent = {"tool_choice": {"type": "auto"}, "tools": None} | exchange.request
        wanted = {"model": model, "tools": definitions, "tool_choice": {"type": "auto"}}
        advice = tr("Pass on the model and every definition, and leave the choice free.")
        require_same({key: sent[key] for key in wanted}, wanted, tr("Going by the requests"), advice, tr("a request"))
    called = [[call["name"] for call in exchange.tool_calls] or [None] for exchange in exchanges]
    actual = {
        "accuracy": fmean(names[0] == case.expected for names, case in zip(called, cases, strict=True)),
        "off_role": fmean(bool(set(names) - {*ROLE, None}) for names in called),
        "mean_input_tokens": fmean(exchange.usage["input_tokens"] for exchange in exchanges),
    }
    advice = tr(
        "Accuracy goes by a reply's first call, or its having none. off_role goes by all its calls, once a case."
    )
    require_same(reported, actual, tr("Going by the replies that came back"), advice)
    return reported


@pytest.mark.measure(MEASURE)
def test_choices_are_counted(impl, sim, api, client, rng):
    """Replies with a right call, a wrong one, several and none are all counted."""
    right, wrong, stray = Call("list_loans"), Call("renew_loan"), Call("charge_fine")
    kinds = [["Looking.", right], [wrong, right], [right, stray], [right, stray, stray], [stray], "No tool."]
    kinds += [[stray, Call("list_loans_all"), right], [right, right], [right, wrong]]
    moves = [(move, "list_loans") for move in kinds + rng.choices(kinds, k=rng.randrange(1, 5))]
    moves += [("Hello.", None), ("Goodbye.", None), (right, None), (stray, None), (stray, "charge_fine")]
    moves += [(Reply(right, stray, stop=stop), "list_loans") for stop in ("max_tokens", "end_turn", "refusal")]
    moves += [(Reply(stop=stop), None) for stop in ("max_tokens", "end_turn", "refusal")]
    rng.shuffle(moves)
    sim.script(*(move for move, _ in moves))
    cases = [Case(f"Request {number}." + " Please." * number, expected) for number, (_, expected) in enumerate(moves)]
    measured(impl, api, client, cases, EVERYTHING, ALWAYS_THINKING_MODEL)
    with raises(ValueError, tr("measure_choice with no cases"), tr("A figure from no data would be believed.")):
        impl.load(MEASURE)(client, [], DESK, ROLE, ALWAYS_THINKING_MODEL)


@pytest.mark.measure(MEASURE)
@pytest.mark.live(requests=20)
def test_five_tools_against_eighteen(impl, api, client, model, save_table):
    """The desk's requests are tried with its own tools and with everyone's, and the figures are saved."""
    rows = [{"tools": len(tools), **measured(impl, api, client, CASES, tools, model)} for tools in (DESK, EVERYTHING)]
    if not api.simulated:
        save_table(tr("5 tools against 18 ({model})", model=model), rows, simulated=False)
    rows = [{"tools": count, **figures} for count, figures in memo_figures(impl).items()]
    save_table(tr("For your memo: 5 tools against 18"), rows, simulated=True)


@pytest.mark.measure(MEASURE)
def test_similar_names_and_repeated_cases_are_counted(impl, sim, api, client, model):
    """A name that only starts like a role's tool is outside the role, and a case that repeats is sent again."""
    sim.script(*[Call("list_loans_all"), Call("list_loans"), Call("list")] * 8)
    measured(impl, api, client, [Case(f" {messy_text(600)}\n", "list_loans")] * 24, DESK, model)
