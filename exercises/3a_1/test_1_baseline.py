"""Stage 1: a round trip by hand, and a true account of what came back."""

import json
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest

from dojo.checking import contracts
from dojo.checking.generators import FINAL_STOPS, messy_text
from dojo.checking.tools import THINKING, blocks_of, call, plain, reply_of, require_same, text, words_in
from dojo.kit.dates import Calendar
from dojo.kit.models import ALWAYS_THINKING_MODEL
from dojo.language import tr
from dojo.sim import Call, Redacted, Reply, Thinking

ROUND_TRIP = "3a_1/step1_baseline.py::round_trip"
DESCRIBE = "3a_1/step1_baseline.py::describe"
QUESTION = "What is the exact time now?"
LOOK = Call("get_current_datetime")


def require_round_trip(api, replies, question, calendar, model):
    """Holds whatever the model did, so it serves for a real one too."""
    sent = api.answered
    assert sent, tr("No request was sent. Call client.messages.create with the client that you are given.")
    calls = [block["id"] for block in sent[0].response["content"] if block["type"] == "tool_use"]
    wanted = 2 if sent[0].response["stop_reason"] == "tool_use" else 1
    assert len(sent) == wanted, tr(
        "The first reply stopped with {stop_reason}, which calls for {wanted} request(s) in all, but you sent "
        "{count}. Send a second one only to answer calls, and stop after it.",
        stop_reason=sent[0].response["stop_reason"],
        wanted=wanted,
        count=len(sent),
    )
    for number, exchange in enumerate(sent, start=1):
        request = exchange.request
        found = {
            "model": request["model"],
            "tools": [tool["name"] for tool in request.get("tools", [])],
            "question": words_in(request["messages"][0]["content"]),
        }
        require_same(
            found,
            {"model": model, "tools": ["get_current_datetime"], "question": question},
            tr("In request {number}", number=number),
            tr("The API remembers nothing, so each request needs the model, the tool and the question."),
            where=tr("what you sent"),
        )
    if wanted == 2:
        history = sent[1].request["messages"]
        kinds = [
            [block["type"] for block in content] for content in (history[1]["content"], sent[0].response["content"])
        ]
        assert kinds[0] == kinds[1], tr(
            "The reply held {kinds}, but you sent back {kinds2}. Without its own words and thinking, the model "
            "loses its train of thought. Send reply.to_param().",
            kinds=kinds[1],
            kinds2=kinds[0],
        )
        results = {
            block["tool_use_id"]: words_in(block.get("content", "")) for block in blocks_of(history, "tool_result")
        }
        for call_id in calls:
            assert calendar.get_current_datetime() in results[call_id], tr(
                "The calendar says {get_current_datetime}, but you answered {results!r}. The model knows only "
                "what the result tells it: send calendar.get_current_datetime().",
                get_current_datetime=calendar.get_current_datetime(),
                results=results[call_id],
            )
    require_same(
        [reply.id for reply in replies],
        [exchange.response["id"] for exchange in sent],
        tr("Compared by id with the replies that came back"),
        tr("Return each whole reply, in order, in a list."),
    )


@pytest.mark.baseline(ROUND_TRIP)
@pytest.mark.live
def test_one_round_trip(impl, sim, api, client, model, rng):
    """The model asks for the time, gets it, and answers."""
    calendar = Calendar(datetime(2027, 1, 1) + timedelta(minutes=rng.randrange(500_000)))
    sim.script(LOOK, f"It is {calendar.now:%H:%M}.")
    replies = impl.load(ROUND_TRIP)(client, QUESTION, calendar, model)
    require_round_trip(api, replies, QUESTION, calendar, model)


@pytest.mark.baseline(ROUND_TRIP)
def test_every_call_is_answered(impl, sim, api, client):
    """One reply holds thinking, text and two calls. Each call needs its result."""
    sim.script(["Let me check twice.", LOOK, LOOK], "Both say half past nine.")
    replies = impl.load(ROUND_TRIP)(client, "Is the clock running?", Calendar(), ALWAYS_THINKING_MODEL)
    require_round_trip(api, replies, "Is the clock running?", Calendar(), ALWAYS_THINKING_MODEL)


@pytest.mark.baseline(ROUND_TRIP)
def test_a_question_that_needs_no_tool(impl, sim, api, client, model):
    """The model may answer at once, without a call."""
    sim.script("Hello to you too.")
    replies = impl.load(ROUND_TRIP)(client, "Hello!", Calendar(), model)
    require_round_trip(api, replies, "Hello!", Calendar(), model)


@pytest.mark.baseline(DESCRIBE)
def test_any_reply_can_be_described(impl):
    """A reply may open with thinking or a call, hold several text blocks, or have no blocks at all."""
    look = call("toolu_1", "get_current_datetime")
    for blocks, stop, words in [
        ([look], "tool_use", ""),
        ([THINKING, text("It is noon.")], "end_turn", "It is noon."),
        ([text("It is "), text("noon.")], "end_turn", "It is noon."),
        ([text("Let me look."), look], "tool_use", "Let me look."),
        ([], "end_turn", ""),
        ([text("A."), look, THINKING | {"thinking": "Hm."}, text("B.")], "refusal", "A.B."),
        ([{"type": "redacted_thinking", "data": "c2lnbmVk"}, call("toolu_2", "add", n=0, unit=None)], None, ""),
    ]:
        situation = tr("For a reply made of {value}", value=[block["type"] for block in blocks])
        advice = tr("No block has a fixed place, so pick the text blocks by their type.")
        try:
            described = impl.load(DESCRIBE)(reply_of(*blocks, stop=stop))
        except (AttributeError, IndexError) as error:
            raise AssertionError(
                tr("{situation}, describe raised {error!r}. {advice}", situation=situation, error=error, advice=advice)
            ) from None
        require_same(described["text"], words, situation, advice, where=tr("the text"))
        wanted = {"stop_reason": stop, "content": blocks, "text": words}
        require_same(described, wanted, situation, tr("Keep every block, as block.to_dict() gives it."))


@pytest.mark.baseline(DESCRIBE)
@pytest.mark.vcr
def test_a_recorded_round_trip_is_saved(impl, reference, sim, api, client, model, save_table):
    """A fixed conversation is played from its cassette, and the raw content of both replies is saved."""
    sim.script(["I will look at the clock.", LOOK], "It is 09:30 on 15 January 2027.")
    rows = []
    for number, reply in enumerate(reference.load(ROUND_TRIP)(client, QUESTION, Calendar(), model), start=1):
        described = impl.load(DESCRIBE)(reply)
        require_same(
            described["content"],
            plain(reply.content),
            tr("For reply {number}", number=number),
            tr("A record with parts missing could not be sent back. Keep every block, as block.to_dict() gives it."),
            where=tr("the content"),
        )
        for block in described["content"]:
            shown = {
                name: "..." if name == "signature" else value for name, value in block.items() if value is not None
            }
            rows.append({"reply": number, "stop_reason": described["stop_reason"], "block": json.dumps(shown)})
    save_table(tr("The raw content of a round trip"), rows, simulated=api.simulated)


@pytest.mark.baseline(ROUND_TRIP)
def test_only_tool_use_leads_to_one_more_request(impl, sim, api, client, model):
    """A long question goes out whole. Many calls are all answered, once, and a call in a cut-off reply is not."""
    question = f" {messy_text(5000)}\n"
    # The first reply must fit in MAX_TOKENS, or it is cut off and no second request is due.
    thinking = [Thinking("Hm.", tokens=5), Redacted()]
    for steps in (
        [[*thinking, f" {messy_text(200)}\n", LOOK, thinking[0], *[LOOK] * 24, " So.\n", " So.\n"], LOOK],
        *([Reply("It is", LOOK, stop=stop)] for stop in FINAL_STOPS),
    ):
        sim.clear_script()
        sim.script(*steps, "Done.")
        start = len(api.answered)
        replies = impl.load(ROUND_TRIP)(client, question, Calendar(), model)
        require_round_trip(SimpleNamespace(answered=api.answered[start:]), replies, question, Calendar(), model)
        history = [{"role": "user", "content": question}]
        for exchange in api.answered[start:]:
            contracts.require_history_is_sent(exchange.request["messages"], history)
            history.append({"role": "assistant", "content": exchange.response["content"]})
            require_same(
                exchange.request["max_tokens"],
                impl.load("3a_1/step1_baseline.py::MAX_TOKENS"),
                tr("In request {number}", number=len(history) - 1),
                tr("Set max_tokens to MAX_TOKENS in both requests, or a long reply is cut off."),
                where="max_tokens",
            )


@pytest.mark.baseline(DESCRIBE)
def test_a_description_loses_nothing(impl):
    """Long, blank and repeated text blocks are all kept as they are."""
    words = [" A.", " A.", "\n", messy_text(), " "]
    blocks = [text(part) for part in words]
    require_same(
        impl.load(DESCRIBE)(reply_of(*blocks, stop="max_tokens")),
        {"stop_reason": "max_tokens", "content": blocks, "text": "".join(words)},
        tr("For a reply made of {value}", value=["text"] * len(blocks)),
        tr("Keep every block, as block.to_dict() gives it."),
    )
