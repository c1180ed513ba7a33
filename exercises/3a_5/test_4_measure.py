"""Stage 4: the figures are those of the requests that were made."""

import pytest

from dojo.checking.tools import reply_of, require_same, text
from dojo.kit.evals import Case
from dojo.kit.models import ALWAYS_THINKING_MODEL, DEFAULT_MODEL
from dojo.kit.outcome import Outcome
from dojo.language import tr
from dojo.sim import Forever, Reply, Search

from .experiments import BUDGETS, CASES, DOMAINS, look_each_up, memo_rows, searched

BILLED = "3a_5/step4_measure.py::billed_searches"
MEASURE = "3a_5/step4_measure.py::measure_budget"
TOOL = "assistant/web_search.py::web_search_tool"
PROMPT = "assistant/web_search.py::research_prompt"
RESEARCH = "assistant/web_search.py::research"


def bill(exchanges):
    searches = sum(exchange.usage.get("server_tool_use", {}).get("web_search_requests", 0) for exchange in exchanges)
    return {"searches": searches, "cost": sum(exchange.cost for exchange in exchanges)}


@pytest.mark.measure(BILLED)
def test_searches_are_counted_from_usage(impl, model, rng):
    """Failed searches are free, and every reply counts."""
    count = rng.randrange(2, 6)
    steps = [*[Search("sleep")] * count, Search("a", error="unavailable"), "So."], [Search("basil"), "Done."]
    outcome = Outcome("answered", [], [*searched(*steps, model=model), reply_of(text("Bye."), stop="end_turn")])
    require_same(
        impl.load(BILLED)(outcome),
        count + 1,
        tr("For replies with {count} good searches and a failed one, then one search, then none", count=count),
        tr("Add up web_search_requests from the usage of every reply."),
    )

    several, one, none = outcome.replies
    many = one.model_copy(deep=True)
    many.usage.server_tool_use.web_search_requests = 25
    unfinished = [many.model_copy(update={"stop_reason": stop}) for stop in ("pause_turn", "max_tokens", "refusal")]
    for replies, wanted in [
        ([], 0),
        ([none], 0),
        (unfinished, 75),
        ([none, one, none, one, several], count + 2),
        ([one] * 40, 40),
    ]:
        require_same(
            impl.load(BILLED)(Outcome("cut_off", [], replies)),
            wanted,
            tr("For {count} replies, with or without server_tool_use", count=len(replies)),
            tr("Add up web_search_requests from the usage of every reply."),
        )


@pytest.mark.measure(MEASURE, BILLED, RESEARCH, PROMPT, TOOL)
def test_the_figures_are_those_of_the_runs(impl, sim, client, rng):
    """Right, wrong, paused and cut-off runs all count."""
    right, uses, look = rng.randrange(1, 4), rng.randrange(1, 3), Search("Python virtual environment")
    sim.script(
        *[[look, look, look, "Use VENV."]] * right, [look, "Use sudo."], Reply(look, "Use venv, but", stop="max_tokens")
    )
    sim.script(Reply(look, look, stop="pause_turn"), [look, "Use venv."])
    cases = [Case(f"Question {number}?", "venv") for number in range(right + 3)]
    sim.clock.advance(100)
    given = impl.load(MEASURE)(client, cases, DOMAINS, uses, ALWAYS_THINKING_MODEL, sim.clock)
    sent = [exchange.request for exchange in sim.log]
    require_same(
        [
            [r["model"], *(tool.get(key) for tool in r["tools"] for key in ("max_uses", "allowed_domains"))]
            for r in sent
        ],
        [[ALWAYS_THINKING_MODEL, uses, DOMAINS]] * (len(cases) + 1),
        tr("For {count} cases, one of which pauses", count=len(cases)),
        tr("Run each case once, with the model, max_uses and domains that you are given."),
        where=tr("the list of requests"),
    )
    require_same(
        given,
        {"accuracy": (right + 1) / len(cases), **bill(sim.log), "mean_seconds": (sim.clock() - 100) / len(cases)},
        tr("For {right} right answer(s), a wrong one and a cut-off one that holds the right word", right=right + 1),
        tr("Grade only finished answers, and count every request of every run."),
    )

    start, started = len(sim.log), sim.clock()
    sim.script("Use venv and pip.", "Use venv.", "Use venvs and pipx.", Reply(look, "venv pip", stop="refusal"))
    sim.script("PIP, VENV", [look, "\n"], Forever(Reply(look, "venv pip", stop="pause_turn")))
    require_same(
        impl.load(MEASURE)(client, [Case("How?", ["venv", "pip"])] * 7, DOMAINS, 1, ALWAYS_THINKING_MODEL, sim.clock),
        {"accuracy": 2 / 7, **bill(sim.log[start:]), "mean_seconds": (sim.clock() - started) / 7},
        tr("For seven equal cases that expect two words, with a refusal, a blank answer and endless pauses"),
        tr("Run a case again if it repeats, and grade each finished answer with `contains`."),
    )


@pytest.mark.measure(MEASURE, BILLED, RESEARCH, PROMPT, TOOL)
@pytest.mark.live("server tools", requests=12, searches=23)
def test_three_budgets_are_compared(impl, sim, api, client, clock, model, save_table):
    """Four questions are asked with max_uses 1, 3 and 5, and the figures are saved."""
    sim.script(Forever(look_each_up))
    rows = []
    for uses in BUDGETS:
        earlier = len(api.answered)
        row = impl.load(MEASURE)(client, CASES, DOMAINS if api.offline else DOMAINS[:1], uses, model, clock)
        wanted = bill(api.answered[earlier:])
        given = {name: row.get(name) for name in wanted}
        require_same(
            given,
            wanted,
            tr("With max_uses {uses}", uses=uses),
            tr("Count every reply of this measurement, and no other."),
        )
        rows.append({"max_uses": uses, **row})
    if not api.simulated:
        save_table(tr("Four questions ({model})", model=model), rows, simulated=False)
    if not (api.offline and model == DEFAULT_MODEL):
        rows = [{"max_uses": uses, **row} for uses, row in memo_rows(impl).items()]
    save_table(tr("For your memo: four questions that need one to four searches"), rows, simulated=True)
