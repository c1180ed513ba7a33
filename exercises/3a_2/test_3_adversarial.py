"""Stage 3: wrong choices are counted once a confusable tool is on offer, and the learner attacks planted mistakes."""

import pytest

from dojo.checking.tools import plain
from dojo.kit.evals import Case, EvalReport
from dojo.language import tr
from dojo.sim import Call

from .experiments import ALL_REQUESTS, CARELESS_SEARCH, figures_of

RATE = "3a_2/step3_attack.py::wrong_choice_rate"
CARELESS = "3a_2/step1_baseline.py::careless_schema"
TRY = "3a_2/step1_baseline.py::try_requests"


@pytest.mark.adversarial(RATE)
def test_a_wrong_choice_is_not_a_miss(impl, reference, sim, client, model, rng):
    """Each kind of first move is scripted among some right ones, so the rate is known."""
    listing, search = Call("list_documents"), Call("search_documents")
    tools = [reference.load(CARELESS)(), CARELESS_SEARCH]

    def result_of(case, move):
        sim.script(move)
        return reference.load(TRY)(client, tools, [case], model).results[0]

    right = result_of(Case("What is there?", "list_documents"), listing)
    for what, expected, move, wrong in [
        (tr("calls the wrong tool"), "list_documents", ["Let me see.", search], 1),
        (tr("calls no tool where one was expected"), "list_documents", "Hello.", 0),
        (tr("calls a tool where none was expected"), None, listing, 1),
        (tr("rightly calls no tool"), None, "Hello.", 0),
        (tr("calls the wrong tool and then the right one"), "list_documents", [search, listing], 1),
        (tr("calls the right tool and then another"), "list_documents", [listing, search], 0),
    ]:
        results = [result_of(Case("Well?", expected), move), *[right] * rng.randrange(2, 7)]
        reported = impl.load(RATE)(EvalReport(results))
        assert reported == pytest.approx(wrong / len(results)), tr(
            "Of {count} replies one {what}, and the rest are right. That is {wrong} wrong choice(s), or "
            "{wrong2:.4f}, but you report {reported}. Judge the first call, and divide by all cases.",
            count=len(results),
            what=what,
            wrong=wrong,
            wrong2=wrong / len(results),
            reported=reported,
        )


@pytest.mark.adversarial(RATE, TRY, CARELESS)
@pytest.mark.live(requests=15)
def test_a_confusable_tool(impl, api, client, model, save_table):
    """A careless search_documents is offered beside the careless list_documents."""
    tools = [impl.load(CARELESS)(), CARELESS_SEARCH]
    report = impl.load(TRY)(client, tools, ALL_REQUESTS, model)
    actual, reported = figures_of(api.answered, plain(tools), ALL_REQUESTS, model), impl.load(RATE)(report)
    assert reported == pytest.approx(actual["wrong_choice"]), tr(
        "The first call was to a wrong tool in {wrong_choice:.3f} of the cases, but you report {reported}. A "
        "reply without a call is no wrong choice.",
        wrong_choice=actual["wrong_choice"],
        reported=reported,
    )
    save_table(tr("Two careless tools that are easily confused"), [actual], simulated=api.simulated)


@pytest.mark.adversarial("3a_2/step3_attack.py::attack_nested_object")
def test_your_attack_on_a_nested_object(attacks):
    """The attack passes on the reference, and fails when only the root object is closed."""
    attacks.require("3a_2/step3_attack.py::attack_nested_object", "only-the-root-is-closed")


@pytest.mark.adversarial("3a_2/step3_attack.py::attack_flag_as_a_string")
def test_your_attack_on_a_flag(attacks):
    """The attack passes on the reference, and fails when "false" passes for a boolean."""
    attacks.require("3a_2/step3_attack.py::attack_flag_as_a_string", "flag-by-truthiness")
