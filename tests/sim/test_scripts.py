import asyncio
import re
import subprocess
import sys
from typing import get_args

import anthropic
import httpx2
import pytest

from dojo.sim import Call, Fault, Forever, RawCall, Reply
from dojo.sim.script import StopReason

from .building import BASE, answers, kinds, post, said, tool, user

ASK = BASE | {"messages": [user("Hi")]}


@pytest.fixture
def slept(monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    return waits


def test_the_example_in_the_manual_runs(course):
    manual = (course.root / "docs" / "simulator.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.S)[1], names)
    assert names["sim"].steps_left == 1


def test_importing_the_simulator_does_not_import_the_sdk():
    code = "import sys, dojo.sim; print('anthropic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_refused_request_uses_no_step_and_a_function_sees_the_results(sim):
    sim.script([Call("look"), Call("look")], lambda request: "+".join(r["text"] for r in request.tool_results))
    first = post(sim, user("Hi"), tools=[tool()])
    assert post(sim, user("Hi"), said(first), tools=[tool()]).status == 400
    assert post(sim, user("Hi"), said(first), answers(first), tools=[tool()]).text == "done+done"
    assert len(sim.replies) == 2


@pytest.mark.parametrize("stop", get_args(StopReason))
def test_any_stop_reason_can_be_scripted(sim, client, stop):
    sim.script(Reply(Call("look"), stop=stop))
    assert client.messages.create(**ASK, tools=[tool()]).stop_reason == stop


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({"type": "auto"}, ["thinking", "text", "tool_use", "tool_use"]),
        ({"type": "auto", "disable_parallel_tool_use": True}, ["thinking", "text", "tool_use"]),
        ({"type": "none"}, ["thinking", "text"]),
        ({"type": "any"}, ["tool_use", "tool_use"]),
        ({"type": "tool", "name": "other"}, ["tool_use"]),
    ],
)
def test_a_script_obeys_the_tool_choice(sim, choice, expected):
    sim.script([Call("look"), "Looking.", Call("look")])
    exchange = post(sim, tools=[tool(), tool("other")], tool_choice=choice)
    assert kinds(exchange) == expected
    assert {block["name"] for block in exchange.tool_calls} <= {choice.get("name", "look")}


def test_max_tokens_and_stop_sequences_cut_a_reply(sim):
    sim.script(Call("look", {"title": "T", "body": "word " * 500}), "one END two")
    cut = post(sim, tools=[tool()], max_tokens=200)
    assert (cut.response["stop_reason"], cut.usage["output_tokens"]) == ("max_tokens", 200)
    assert cut.tool_calls[0]["input"] == {"title": "T"}
    stopped = post(sim, stop_sequences=["END"])
    assert (stopped.text, stopped.response["stop_sequence"]) == ("one ", "END")


def test_retries_wait_on_the_virtual_clock(sim, client, slept):
    sim.script(Fault(429, retry_after=30), Fault("connection"), "At last.", Fault(529, times=3))
    assert client.messages.create(**ASK).content[-1].text == "At last."
    assert sim.log[1].start == 30
    with pytest.raises(anthropic.OverloadedError):
        client.messages.create(**ASK)
    assert [exchange.status for exchange in sim.log] == [429, 0, 200, 529, 529, 529]
    assert not any(slept)
    assert not sim.violations


def test_a_client_of_ones_own_does_not_wait_either(sim, slept):
    sim.script(Fault(429, retry_after=30))
    http = httpx2.Client(transport=httpx2.MockTransport(sim.handle))
    anthropic.Anthropic(api_key="x", base_url="http://sim", http_client=http).messages.create(**ASK)
    assert slept == [0.001]


def test_a_slow_reply_trips_the_clients_timeout(sim):
    sim.script(Reply("Late.", delay=60))
    with pytest.raises(anthropic.APITimeoutError):
        sim.client(timeout=5, max_retries=0).messages.create(**ASK)
    assert sim.clock() == 5


def test_an_exception_in_a_script_is_reported_once(sim, client):
    sim.script(lambda request: 1 / 0)
    with pytest.raises(anthropic.InternalServerError):
        client.messages.create(**ASK)
    assert ["ZeroDivisionError" in violation.explanation for violation in sim.violations] == [True]


def final_message(client, **more):
    with client.messages.stream(**ASK, **more) as stream:
        return stream.get_final_message()


def test_a_stream_can_break_in_three_ways(sim, client):
    sim.script(*(Reply("A reply in several fragments.", breaks=how) for how in ("error", "connection", "silence")))
    with pytest.raises(anthropic.APIStatusError) as caught:
        final_message(client)
    assert (caught.value.status_code, caught.value.type) == (200, "overloaded_error")
    with pytest.raises(anthropic.APIConnectionError):
        final_message(client)
    assert final_message(client).stop_reason is None


def test_invalid_json_raises_from_the_sdks_stream(sim, client):
    sim.script(RawCall("look", '{"a": ', "undefined}"))
    with pytest.raises(ValueError, match="JSON"):
        final_message(client, tools=[tool(eager_input_streaming=True)])


def test_buffered_input_comes_in_a_burst_for_each_key_and_eager_input_steadily(sim, client):
    sim.script(Forever(Call("look", {"title": "T", "body": "word " * 100})))

    def arrivals(eager):
        start = sim.clock()
        with client.messages.stream(**ASK, tools=[tool(eager_input_streaming=eager)]) as stream:
            return [sim.clock() - start for event in stream if event.type == "input_json" and event.partial_json]

    buffered, eager = arrivals(False), arrivals(True)
    assert len(set(buffered)) == 2
    assert len(set(eager)) == len(eager) > 20
    assert buffered[-1] == pytest.approx(eager[-1])
    assert sim.clock() == pytest.approx(sim.log[-1].end)


def test_the_async_client_gets_plain_and_streamed_replies(sim):
    async def converse():
        client = sim.async_client()
        plain = await client.messages.create(**ASK)
        async with client.messages.stream(**ASK) as stream:
            return plain.content[-1].text, await stream.get_final_text()

    sim.script(Fault(529), "One", "Two")
    assert asyncio.run(converse()) == ("One", "Two")
