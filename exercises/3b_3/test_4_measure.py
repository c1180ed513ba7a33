"""Stage 4: the learner's figures are recomputed from the requests that were really sent."""

import pytest

from dojo.checking.contracts import require_no_retry
from dojo.checking.duties import untouched
from dojo.checking.tools import require_same
from dojo.kit.evals import Case
from dojo.kit.hard_questions import HARD_QUESTIONS
from dojo.kit.models import BUDGET_THINKING_MODEL, DEFAULT_MODEL
from dojo.language import tr
from dojo.sim import Forever, Reply, Thinking

from .experiments import (
    BUDGETS,
    LEVELS,
    erratic,
    four_of_five,
    memo_rows,
    request_for,
    require_figures,
    require_one_request_each,
)

COMPARE = "3b_3/step4_measure.py::compare_levels"
CHOOSE = "3b_3/step4_measure.py::choose_level"
LEVEL = "assistant/thinking.py::with_thinking"
READ = "assistant/thoughts.py::read_thoughts"
CHAT = "assistant/thoughts.py::chat_with_thinking"


def measured(impl, api, cases, model, levels, real_clock=False):
    earlier = len(api.answered)
    settings = [impl.load(LEVEL)(request_for(model), level) for level in levels]
    rows = impl.load(COMPARE)(api.client, cases, model, levels, api.clock)
    sent = api.answered[earlier:]
    require_same(list(rows), levels, tr("In your result"), tr("Give a row for each level, in order."), where="keys")
    require_one_request_each(sent, [*cases] * len(levels), model)
    for number, level in enumerate(levels):
        exchanges = sent[number * len(cases) : (number + 1) * len(cases)]
        wanted = settings[number]
        for exchange in exchanges:
            require_same(
                {name: exchange.request.get(name) for name in ("thinking", "output_config")},
                {name: wanted.get(name) for name in ("thinking", "output_config")},
                tr("At the level {level!r}", level=level),
                tr("A row must be measured at its own level: pass that to chat_with_thinking."),
                where="request",
            )
        require_figures(
            rows[level],
            exchanges,
            cases,
            tr("At the level {level!r}", level=level),
            "thinking_tokens",
            real_clock=real_clock,
        )
    return rows


def table(rows):
    return [{"level": str(level), **row} for level, row in rows.items()]


@pytest.mark.measure(COMPARE, CHAT, READ, LEVEL)
def test_each_level_is_measured(impl, sim, api, rng):
    """Accuracy, time, cost and thinking tokens follow replies that vary."""
    sim.script(erratic(rng))
    measured(impl, api, rng.sample(HARD_QUESTIONS, 3), DEFAULT_MODEL, rng.sample(LEVELS, 3))
    measured(
        impl,
        api,
        [Case(" Why?\n", "0"), *rng.sample(HARD_QUESTIONS, 1) * 2],
        BUDGET_THINKING_MODEL,
        [rng.randrange(1024, 6000), "off"],
    )
    sim.clear_script()
    sim.script(*(Reply(Thinking("Hm.", tokens=700), stop=stop) for stop in ("max_tokens", "refusal", "end_turn")))
    sim.script(Reply(Thinking("Hm.", tokens=1500), "0"))
    measured(impl, api, [Case("Why?", "0")] * 4, BUDGET_THINKING_MODEL, [1024])
    compare, cases = impl.load(COMPARE), [Case("Why?", "0")]
    require_no_retry(sim, api.client, lambda c: compare(c, cases, DEFAULT_MODEL, ["low"], api.clock), "compare_levels")


@pytest.mark.measure(COMPARE, CHAT, READ, LEVEL)
@pytest.mark.live("thinking", requests=20)
def test_efforts_are_compared(impl, sim, api, model, save_table):
    """The five hard questions are asked at each effort, and the figures are saved."""
    sim.script(Forever(four_of_five))
    rows = measured(impl, api, HARD_QUESTIONS, model, LEVELS, real_clock=True)
    if not api.simulated:
        save_table(tr("Efforts ({model})", model=model), table(rows), simulated=False)
    if not api.simulated or model != DEFAULT_MODEL:
        rows = memo_rows(impl, DEFAULT_MODEL, LEVELS)
    budgets = memo_rows(impl, BUDGET_THINKING_MODEL, BUDGETS)
    for fixed_model, fixed in [(DEFAULT_MODEL, rows), (BUDGET_THINKING_MODEL, budgets)]:
        save_table(tr("For your memo: {fixed_model}", fixed_model=fixed_model), table(fixed), simulated=True)


@pytest.mark.measure(COMPARE, CHAT, READ, LEVEL)
@pytest.mark.live("thinking", requests=10)
def test_budgets_are_compared(impl, sim, api, save_table):
    """The same questions are asked on an older model, with a small budget and a large one."""
    sim.script(Forever(four_of_five))
    rows = measured(impl, api, HARD_QUESTIONS, BUDGET_THINKING_MODEL, BUDGETS, real_clock=True)
    if not api.simulated:
        save_table(tr("Budgets ({model})", model=BUDGET_THINKING_MODEL), table(rows), simulated=False)


@pytest.mark.measure(CHOOSE)
def test_the_cheapest_level_that_will_do_is_chosen(impl, rng):
    """The decision follows the target and the time limit, whatever the order of the rows."""
    figures = {"high": (1.0, 9, 5), "off": (0.6, 1, 1), "medium": (0.8, 4, 3), "low": (0.8, 5, 2), 1024: (0.8, 5, 2)}
    rows = {level: dict(zip(("accuracy", "mean_seconds", "cost"), row, strict=True)) for level, row in figures.items()}
    for target, seconds, wanted in [
        (0.5, 60, "off"),
        (0.8, 60, "low"),
        (0.8, 4, "medium"),
        (1, 9, "high"),
        (1, 8, None),
    ]:
        found = impl.load(CHOOSE)(rows, target, seconds)
        assert found == wanted, tr(
            "With (accuracy, seconds, cost) of {figures}, a target of {target} within {seconds} s calls for "
            "{wanted!r}, not {found!r}. Keep the levels that meet both limits, and take the first of the "
            "cheapest.",
            figures=figures,
            target=target,
            seconds=seconds,
            wanted=wanted,
            found=found,
        )

    # There are few values to draw from, so ties and near misses are common.
    values = {
        "accuracy": (0, 0.799, 0.8, 1),
        "mean_seconds": (1, 4, 4.001),
        "cost": (0, 1e-7, 2e-7),
        "thinking_tokens": (0, 9),
    }
    for _ in range(300):
        levels = rng.sample([*LEVELS, *BUDGETS], rng.randrange(7))
        rows = {level: {name: rng.choice(choices) for name, choices in values.items()} for level in levels}
        target, seconds = rng.choice([0, 0.8]), rng.choice([0, 4, 9, 9])
        by_cost = sorted(levels, key=lambda level: rows[level]["cost"])
        enough = [
            level for level in by_cost if rows[level]["accuracy"] >= target and rows[level]["mean_seconds"] <= seconds
        ]
        with untouched(rows=rows):
            found = impl.load(CHOOSE)(rows, target, seconds)
        wanted = enough[0] if enough else None
        assert found == wanted, tr(
            "With (accuracy, seconds, cost) of {figures}, a target of {target} within {seconds} s calls for "
            "{wanted!r}, not {found!r}. Keep the levels that meet both limits, and take the first of the "
            "cheapest.",
            figures={level: tuple(row.values())[:3] for level, row in rows.items()},
            target=target,
            seconds=seconds,
            wanted=wanted,
            found=found,
        )
