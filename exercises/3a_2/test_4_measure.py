"""Stage 4: the learner's figures are recomputed from the requests that were really sent."""

import pytest

from dojo.checking.tools import plain, require_same
from dojo.kit.evals import Case
from dojo.kit.models import DEFAULT_MODEL
from dojo.language import tr
from dojo.sim import Call, Forever, Reply

from .experiments import ALL_REQUESTS, CARELESS_SEARCH, before_and_after, figures_of, memo_comparison

COMPARE = "3a_2/step4_measure.py::compare"
TRY = "3a_2/step1_baseline.py::try_requests"
RATE = "3a_2/step3_attack.py::wrong_choice_rate"
CARELESS = "3a_2/step1_baseline.py::careless_schema"
LIST = "assistant/schemas.py::list_documents_schema"
SEARCH = "assistant/schemas.py::search_documents_schema"


def measured(impl, api, variants, cases, model):
    reported = impl.load(COMPARE)(api.client, variants, cases, model)
    actual = {
        name: figures_of([e for e in api.answered if e.request.get("tools", []) == tools], tools, cases, model)
        for name, tools in plain(variants).items()
    }
    advice = tr(
        "Take each variant's figures from its own report, unrounded, with input_tokens as the mean for one case."
    )
    require_same(reported, actual, tr("Going by the replies that came back"), advice)
    return actual


@pytest.mark.measure(COMPARE, TRY, RATE)
def test_variants_are_measured(impl, sim, api, model, rng):
    """Three variants are measured on a model that chooses at random."""
    sim.script(Forever(lambda _: rng.choice(["Hello.", Call("list_documents"), Call("search_documents")])))
    variants = {
        name: [CARELESS_SEARCH | {"name": "list_documents", "description": "Lists. " * length}, CARELESS_SEARCH]
        for name, length in zip(("terse", "fuller", "other"), rng.sample(range(1, 40), 3), strict=True)
    }
    measured(impl, api, variants, rng.sample(ALL_REQUESTS, 7), model)


@pytest.mark.measure(COMPARE, TRY, RATE, CARELESS, LIST, SEARCH)
@pytest.mark.live(requests=30)
def test_before_and_after_are_compared(impl, api, model, save_table):
    """The careless pair of tools and the learner's own are tried on the same fifteen requests."""

    def rows(figures):
        return [{"descriptions": name, **row} for name, row in figures.items()]

    actual = measured(impl, api, before_and_after(impl), ALL_REQUESTS, model)
    if not api.simulated:
        save_table(tr("Tool choice before and after ({model})", model=model), rows(actual), simulated=False)
    if not (api.offline and model == DEFAULT_MODEL):
        actual = memo_comparison(impl)
    save_table(tr("For your memo: tool choice before and after"), rows(actual), simulated=True)


@pytest.mark.measure(COMPARE, TRY, RATE)
def test_many_and_repeated_cases_all_count(impl, sim, api, model, rng):
    """A case that occurs twice is sent twice, in a long list too. Cut-off, refused and empty replies count."""
    moves = ["Hello.", Call("search_documents"), Reply("It is", stop="max_tokens"), Reply(stop="refusal"), Reply()]
    sim.script(*moves, Forever(lambda _: rng.choice(moves)))
    measured(impl, api, {"only": [CARELESS_SEARCH]}, ALL_REQUESTS * 4, model)
    # The name of a variant is used again, for other tools, and one variant offers none.
    sim.clear_script()
    sim.script(Forever("Hello."))
    variants = {"none": [], "only": [CARELESS_SEARCH | {"name": "find"}]}
    measured(impl, api, variants, [ALL_REQUESTS[0], Case("Hello.", None)], model)
