"""Stage 4: the learner's figures are recomputed from the requests that were really sent."""

import pytest

from dojo.checking.tools import another_model, blocks_of, require_same, words_in
from dojo.kit.models import DEFAULT_MODEL
from dojo.language import tr
from dojo.sim import Analysis, CodeRun, Forever, Reply

from .experiments import STATISTICS, TASKS, harvest, memo_rows, uploads

COMPARE = "3b_6/step4_measure.py::compare"
ANALYST = "assistant/analyst.py::Analyst"
RUNS = "assistant/analyst.py::read_runs"


def measured(impl, api, table, question, model):
    """The learner's rows once their sums are checked, and the exchanges of each way."""
    earlier = len(api.answered)
    rows = impl.load(COMPARE)(api.client, table, question, model, api.clock)
    sent = api.answered[earlier:]
    ways = {
        "code": [e for e in sent if e.request.get("tools")],
        "text": [e for e in sent if not e.request.get("tools")],
    }
    assert ways["code"] and len(ways["text"]) == 1, tr(
        "You sent {count} request(s) with tools and {count2} without. Ask an Analyst once, and chat once without "
        "tools.",
        count=len(ways["code"]),
        count2=len(ways["text"]),
    )
    for way, exchanges in ways.items():
        asked = {e.request["model"] for e in exchanges}
        assert asked == {model}, tr(
            "The {way} way asked {asked}, not {model}. Pass the model on to both ways, or the table compares two "
            "models.",
            way=way,
            asked=", ".join(sorted(asked)),
            model=model,
        )
    prompt = words_in(ways["text"][0].request["messages"][-1]["content"])
    assert table.strip() in prompt and question in prompt, tr(
        "The request without tools lacks the question or part of the table. A fair comparison gives it both, whole."
    )
    for way, exchanges in ways.items():
        results = blocks_of([e.response for e in exchanges], "bash_code_execution_tool_result")
        actual = {
            "input_tokens": sum(e.usage["input_tokens"] for e in exchanges),
            "cost": sum(e.cost for e in exchanges),
            "runs": len(results),
            "failed_runs": sum(result["content"].get("return_code") != 0 for result in results),
        }
        require_same(
            {name: value for name, value in rows[way].items() if name in actual},
            actual,
            tr("Going by the replies that came back"),
            tr("Add up every reply of that way. A tool error is a failed run too."),
            where=f"result[{way!r}]",
        )
    return rows, ways


def flat(results):
    return [{"task": task, "way": way, **row} for task, rows in results.items() for way, row in rows.items()]


@pytest.mark.measure(COMPARE, ANALYST, RUNS)
def test_both_ways_are_measured(impl, sim, api, rng):
    """The figures follow replies that pause, fail, stop early and vary in length and delay."""
    model, uploaded = another_model(), {}

    def step(request):
        if not request.tools:
            return Reply("About 350. " * rng.randrange(1, 20), delay=rng.uniform(1, 5))
        uploaded.update({file.filename: file.content for file in uploads(sim)})
        if request.body["messages"][-1]["role"] == "assistant":
            return [Analysis(plot=None), "Done."]
        failures = [CodeRun(error="unavailable"), *[CodeRun(return_code=1)] * rng.randrange(1, 4)]
        return Reply(*failures, "Once more.", stop="pause_turn", delay=rng.uniform(1, 5))

    sim.script(Forever(step))
    table = harvest(rng.randrange(5, 60)).replace("week", "週")
    rows, ways = measured(impl, api, table, STATISTICS, model)
    advice = tr("The container did not get the table. Upload it whole.")
    require_same(uploaded, {"data.csv": table.encode()}, tr("During the code way"), advice, where="uploads")
    on_files = sum(e.seconds for e in api.exchanges if e.path.startswith("/v1/files"))
    for way, exchanges in ways.items():
        actual = sum(exchange.seconds for exchange in exchanges)
        assert actual - 0.01 <= rows[way]["seconds"] <= actual + on_files + 0.01, tr(
            "The {way} way took {actual:.2f} s, but you report {seconds:.2f}. Read the clock that you are given "
            "just before and just after each way.",
            way=way,
            actual=actual,
            seconds=rows[way]["seconds"],
        )
    assert not uploads(sim), tr("The upload is still stored after the comparison. Close the analyst.")
    for stop in ("max_tokens", "refusal"):
        runs = [CodeRun(stderr="A warning.\n"), CodeRun(), CodeRun(), CodeRun(return_code=-9)]
        sim.clear_script()
        sim.script(
            Forever(lambda request, runs=runs, stop=stop: Reply(*runs * bool(request.tools), "It is", stop=stop))
        )
        measured(impl, api, table, STATISTICS, model)


@pytest.mark.measure(COMPARE, ANALYST, RUNS)
@pytest.mark.live("server tools", requests=8)
def test_code_is_compared_with_text(impl, api, model, save_table):
    """A small table, a large one, a broken one and a URL are each tried in both ways, and the figures are saved."""
    results = {task: measured(impl, api, table, question, model)[0] for task, (table, question) in TASKS.items()}
    if not api.simulated:
        save_table(tr("Code against text ({model})", model=model), flat(results), simulated=False)
    if not api.simulated or model != DEFAULT_MODEL:
        results = memo_rows(impl)
    save_table(tr("For your memo: code against text"), flat(results), simulated=True)
