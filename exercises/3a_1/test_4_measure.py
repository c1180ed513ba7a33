"""Stage 4: the learner's figures are recomputed from the requests that were really sent."""

from datetime import datetime, timedelta

import pytest

from dojo.checking.generators import long_text
from dojo.checking.tools import another_model, require_same, words_in
from dojo.kit.dates import Calendar
from dojo.language import tr
from dojo.sim import Call, Forever, Reply

from .experiments import memo_comparison, tell_the_time

COMPARE = "3a_1/step4_measure.py::compare"
ROUND_TRIP = "3a_1/step1_baseline.py::round_trip"


def measured(impl, api, question, calendar, model):
    """The learner's figures once their counts are checked, and the exchanges of each way."""
    earlier = len(api.answered)
    reported = impl.load(COMPARE)(api.client, question, calendar, model, api.clock)
    sent = api.answered[earlier:]
    ways = {
        "tool": [e for e in sent if e.request.get("tools")],
        "prompt": [e for e in sent if not e.request.get("tools")],
    }
    assert len(ways["prompt"]) == 1 and len(ways["tool"]) in (1, 2), tr(
        "You sent {count} request(s) with tools and {count2} without. Make one round trip, and one request that "
        "offers no tools.",
        count=len(ways["tool"]),
        count2=len(ways["prompt"]),
    )
    request = ways["prompt"][0].request
    prompt = " ".join(words_in(message["content"]) for message in request["messages"])
    assert question in prompt and calendar.get_current_datetime() in prompt and request["model"] == model, tr(
        "The request without tools asked {model} {prompt!r}. For a fair comparison it needs the same model "
        "({model2}), the same question, and the time that the tool would give.",
        model=request["model"],
        prompt=prompt,
        model2=model,
    )
    for way, exchanges in ways.items():
        actual = {name: sum(e.usage[name] for e in exchanges) for name in ("input_tokens", "output_tokens")}
        require_same(
            {name: reported[way][name] for name in ("requests", *actual)},
            {"requests": len(exchanges), **actual},
            tr("Going by the replies that came back"),
            tr("Every request is billed in full, so add up the usage of all the replies of that way."),
            where=f"result[{way!r}]",
        )
    return reported, ways


@pytest.mark.measure(COMPARE, ROUND_TRIP)
def test_tokens_and_time_are_measured(impl, sim, api, rng):
    """Replies of varied length and delay are measured, with a call and without one, finished or not."""
    model = another_model()
    for calls, stop in ((True, None), (False, None), (True, "max_tokens"), (False, "refusal")):

        def step(request, calls=calls, stop=stop):
            looks = calls and request.tools and not request.tool_results
            part = Call("get_current_datetime") if looks else "It is late. " * rng.randrange(1, 20)
            return Reply(part, part, stop=None if looks else stop, delay=rng.uniform(1, 5))

        sim.clear_script()
        sim.script(Forever(step))
        calendar = Calendar(datetime(2027, 1, 1) + timedelta(minutes=rng.randrange(500_000)))
        question = f" {long_text(5000)}\nIs it past {rng.randrange(1, 12)} yet?\t"
        reported, ways = measured(impl, api, question, calendar, model)
        for way, exchanges in ways.items():
            actual = sum(exchange.seconds for exchange in exchanges)
            assert reported[way]["seconds"] == pytest.approx(actual, abs=0.01), tr(
                "The {way} way took {actual:.2f} s, but you report {seconds:.2f}. Read the clock that you are "
                "given just before and just after each way.",
                way=way,
                actual=actual,
                seconds=reported[way]["seconds"],
            )


@pytest.mark.measure(COMPARE, ROUND_TRIP)
@pytest.mark.live
def test_a_tool_is_compared_with_a_prompt(impl, sim, api, model, save_table):
    """One question is answered in both ways, and the figures are saved."""
    sim.script(Forever(tell_the_time))
    reported, ways = measured(impl, api, "What is the exact time now?", Calendar(), model)
    if not api.simulated:
        save_table(
            tr("A tool against a prompt ({model})", model=model),
            [{"way": way, **reported[way]} for way in ways],
            simulated=False,
        )
    fixed = memo_comparison(impl)
    save_table(
        tr("For your memo: a tool against a prompt"), [{"way": way, **fixed[way]} for way in ways], simulated=True
    )
