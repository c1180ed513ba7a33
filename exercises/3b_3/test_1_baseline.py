"""Stage 1: the eval without thinking, and a true account of it."""

import pytest

from dojo.checking.contracts import require_no_retry
from dojo.kit.evals import Case
from dojo.kit.hard_questions import HARD_QUESTIONS
from dojo.kit.models import ALWAYS_THINKING_MODEL, BUDGET_THINKING_MODEL, DEFAULT_MODEL, model_facts
from dojo.language import tr
from dojo.sim import Forever

from .experiments import erratic, four_of_five, require_figures, require_one_request_each

BASELINE = "3b_3/step1_baseline.py::measure_baseline"


def measured(impl, api, cases, model, real_clock=False):
    earlier = len(api.answered)
    row = impl.load(BASELINE)(api.client, cases, model, api.clock)
    sent = api.answered[earlier:]
    require_one_request_each(sent, cases, model)
    for request in (exchange.request for exchange in sent):
        if "disabled" in model_facts(model).thinking_types:
            assert request.get("thinking") == {"type": "disabled"}, tr(
                "For {model}, thinking was {value}. Many models think unless told not to, and a baseline that "
                'thinks hides the difference. Send thinking={{"type": "disabled"}}.',
                model=model,
                value=request.get("thinking"),
            )
        else:
            assert request.get("output_config", {}).get("effort") == "low", tr(
                '{model} cannot stop thinking, so its baseline needs output_config={{"effort": "low"}}.', model=model
            )
    require_figures(row, sent, cases, tr("On the model {model}", model=model), "output_tokens", real_clock=real_clock)
    return row


@pytest.mark.baseline(BASELINE)
def test_the_baseline_suits_each_model(impl, sim, api, rng):
    """Thinking is off where it can be, and the figures follow replies that vary."""
    sim.script(erratic(rng))
    for model in (DEFAULT_MODEL, ALWAYS_THINKING_MODEL, BUDGET_THINKING_MODEL):
        measured(impl, api, [*rng.sample(HARD_QUESTIONS, 2) * 2, Case(" Why?\n", "0")], model)
    measure, cases = impl.load(BASELINE), [Case("Why?", "0")]
    require_no_retry(sim, api.client, lambda c: measure(c, cases, DEFAULT_MODEL, api.clock), "measure_baseline")


@pytest.mark.baseline(BASELINE)
@pytest.mark.live(requests=5)
def test_the_baseline_is_saved(impl, sim, api, model, save_table):
    """The five hard questions are asked with as little thinking as the model allows."""
    sim.script(Forever(four_of_five))
    row = measured(impl, api, HARD_QUESTIONS, model, real_clock=True)
    save_table(tr("The baseline ({model})", model=model), [row], simulated=api.simulated)
