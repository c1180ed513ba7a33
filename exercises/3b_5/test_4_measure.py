"""Stage 4: the learner's costs and times are recomputed from the requests that were made."""

import json
from copy import deepcopy
from statistics import mean

import pytest

from dojo.checking.caching import breakpoints, long_text, unmarked, usage_of
from dojo.checking.errors import raises
from dojo.checking.retrieval import require_as_documented
from dojo.kit import models
from dojo.kit.models import ALWAYS_THINKING_MODEL, Prices
from dojo.language import tr, translatable
from dojo.plugin.failures import NotRun
from dojo.sim import Reply

from .inputs import SHORT, fixed_runs, rag_requests

PRICE = "3b_5/step4_measure.py::price"
COMPARE = "3b_5/step4_measure.py::compare"
CACHING = "assistant/caching.py"
ADVICE = {
    "cost": translatable(
        "A cost is the total of its set, the first write included, at the prices of each request's own model."
    ),
    "seconds": translatable("A time is the mean for one request of its set."),
    "share": translatable("The saving is a share of plain_cost, so 0.25 for a quarter, and a loss is negative."),
}


def prompts(requests):
    return sorted(json.dumps(unmarked(request), sort_keys=True) for request in requests)


def measured(impl, sim, api, requests):
    before = len(api.answered)
    reported = impl.load(COMPARE)(api.client, deepcopy(requests), api.clock)
    actual = {}
    for name, marked in [("plain", False), ("cached", True)]:
        made = [exchange for exchange in api.answered[before:] if bool(breakpoints(exchange.request)) == marked]
        assert prompts(exchange.request for exchange in made) == prompts(requests), tr(
            "The {name} set should be the {count} requests, each sent once and with the same prompt; it has "
            "{count2}. Otherwise the two totals are not for the same work.",
            name=name,
            count=len(requests),
            count2=len(made),
        )
        in_messages = [path for exchange in made for path in breakpoints(exchange.request) if "messages" in path]
        assert not in_messages, tr(
            "A cached request has a breakpoint at {in_messages}. Each question differs, so you would measure "
            "writes that are never read. with_caching at its defaults should mark no message.",
            in_messages=in_messages[0],
        )
        # The learner prices by the list, even where a workspace pays more to keep inference in the US.
        cost = sum(models.cost(e.request["model"], {**e.usage, "inference_geo": None}) for e in made)
        actual[f"{name}_cost"] = pytest.approx(cost)
        seconds = mean(exchange.seconds for exchange in made)
        # Only the simulator's clock is exact: a real one also counts retries and the SDK's own work.
        actual[f"{name}_seconds"] = pytest.approx(seconds, abs=1e-6 if sim.log else 60)
        if marked:
            actual["saved_share"] = pytest.approx(1 - cost / actual["plain_cost"].expected, abs=1e-8)
    for figure, value in actual.items():
        assert reported.get(figure) == value, tr(
            "{figure} is {expected:.6g} for {count} requests, but you report {figure2}. {advice}",
            figure=figure,
            expected=value.expected,
            count=len(requests),
            figure2=reported.get(figure),
            advice=tr(ADVICE[figure.rpartition("_")[2]]),
        )
    return reported


@pytest.mark.measure(PRICE)
def test_each_count_has_its_own_price(impl, rng):
    """Usages are priced with an invented price list, one kind of token at a time and then all together."""
    prices, n = Prices(*rng.sample(range(2, 90), 5)), rng.randint(1000, 9000)
    split = {"ephemeral_5m_input_tokens": 300, "ephemeral_1h_input_tokens": n}
    for what, usage, wanted in [
        (tr("50 fresh tokens and None for the rest"), usage_of(50, None, None), 50 * prices.input),
        (tr("{n} output tokens", n=n), usage_of(output_tokens=n), n * prices.output),
        (tr("50 fresh tokens and {n} read", n=n), usage_of(50, 0, n), 50 * prices.input + n * prices.cache_read),
        (tr("{n} tokens written", n=n), usage_of(0, n), n * prices.cache_write_5m),
        (
            tr("7 fresh tokens, 20 read, 300 written for 5m and {n} for 1h", n=n),
            usage_of(7, n + 300, 20, cache_creation=split),
            7 * prices.input + 20 * prices.cache_read + 300 * prices.cache_write_5m + n * prices.cache_write_1h,
        ),
    ]:
        reported = impl.load(PRICE)(usage, prices)
        assert reported == pytest.approx(wanted / 1e6, rel=1e-9), tr(
            "At {prices}, {what} cost {wanted}, but you report {reported}. input_tokens does not include the "
            "cache counts, so subtract nothing from it. Take each price from the list; they are for a million "
            "tokens.",
            prices=prices,
            what=what,
            wanted=wanted / 1000000.0,
            reported=reported,
        )

    for _ in range(30):
        fresh, short, long, read, output = counts = rng.choices([0, 1, 1, 300_000], k=5)
        split = {"ephemeral_5m_input_tokens": short, "ephemeral_1h_input_tokens": long}
        usage = usage_of(fresh, short + long or None, read or None, output_tokens=output, cache_creation=split)
        rates = (prices.input, prices.cache_write_5m, prices.cache_write_1h, prices.cache_read, prices.output)
        wanted = sum(count * rate for count, rate in zip(counts, rates, strict=True)) / 1e6
        require_as_documented(impl.load(PRICE)(usage, prices), pytest.approx(wanted, rel=1e-9), PRICE, usage.to_dict())


@pytest.mark.measure(COMPARE, PRICE, CACHING)
@pytest.mark.live("caching", "citations", requests=20)
def test_ten_answers_with_and_without_caching(impl, reference, sim, api, model, save_table):
    """Ten questions with retrieved chunks share a long system prompt."""
    if not any(models.model_facts(model).prices):
        raise NotRun(tr("This model has no price, so caching can save no money on it."))
    requests = rag_requests(reference, model, f"{SHORT}\n{long_text(model)}")
    save_table(tr("Ten answers, in US dollars"), [measured(impl, sim, api, requests)], simulated=api.simulated)


@pytest.mark.measure(COMPARE, PRICE, CACHING)
def test_a_loss_is_reported(impl, reference, sim, api, model, rng):
    """Every request has another system prompt, so the cache is written and never read. One uses another model."""
    requests = rng.sample(rag_requests(reference, model, ""), rng.randint(2, 4))
    requests[-1]["model"] = ALWAYS_THINKING_MODEL
    requests = [request | {"system": long_text(model, f"Note {n}")} for n, request in enumerate(requests)]
    measured(impl, sim, api, requests)
    sim.script(*[Reply("It is", stop="max_tokens", delay=40), Reply(stop="refusal"), Reply()] * 2)
    measured(impl, sim, api, [requests[0] | {"system": "Be brief."}] * 3)
    with raises(ValueError, tr("compare with no requests"), tr("A figure from no data would be believed.")):
        impl.load(COMPARE)(api.client, [], api.clock)


@pytest.mark.measure(COMPARE, PRICE, CACHING)
def test_the_table_for_your_memo(impl, reference, save_table):
    """The comparison is run on the fixed data and model that the memo quotes."""
    runs = fixed_runs(impl, reference)
    for row in runs.values():
        assert "saved_share" in row, tr("The result needs the key saved_share, but has {row}.", row=list(row))
    rows = [{"run": name, "saved_share": row["saved_share"]} for name, row in runs.items()]
    save_table(tr("For the memo: ten questions or one, after a long or a short system prompt"), rows, simulated=True)
