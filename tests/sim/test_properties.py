"""Seeded random conversations, and seeded random damage to requests."""

import copy
import json
import random

import httpx2
import pytest
from anthropic.types import Message, RawMessageStreamEvent
from pydantic import BaseModel, TypeAdapter

from dojo.kit.models import MODELS
from dojo.sim import Analysis, Call, Cited, CodeFile, CodeRun, Read, Redacted, Reply, Search, Simulator, Thinking

from .building import BASE, CITE, CODE, MARK, WEB, closed, document, found, png, post, result, tool, user

EVENT = TypeAdapter(RawMessageStreamEvent)
WORDS = ["basil", "sleep.", "睡眠。", '"quoted"', "back\\slash", "🌱", "line\nbreak", "\u2028x", "12.5", "END"]


def phrase(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 20)))


def value(rng, depth=0):
    if depth < 2 and rng.random() < 0.4:
        return rng.choice([[value(rng, depth + 1)], {"inner": value(rng, depth + 1)}])
    return rng.choice([phrase(rng), rng.randint(-999, 999), 2.5, True, None])


def reply(rng, source):
    start = rng.randrange(len(source) - 3)
    parts = [
        *rng.sample([Thinking(phrase(rng)), Redacted()], rng.randint(0, 2)),
        *rng.sample([Search(phrase(rng)), Search("x", error="unavailable"), Analysis(), CodeFile("a.py")], 1),
        *rng.sample([phrase(rng), Cited("So.", source[start : start + 30]), CodeRun(files={"a.txt": b"a"})], 2),
    ]
    calls = [Call("look", {f"k{n}": value(rng) for n in range(rng.randint(0, 3))}) for _ in range(rng.randint(0, 2))]
    return Reply(Read()) if rng.random() < 0.2 else Reply(*parts, *calls, stop=rng.choice([None, None, "pause_turn"]))


def unknown_keys(item):
    if isinstance(item, list):
        return [key for inner in item for key in unknown_keys(inner)]
    if not isinstance(item, BaseModel):
        return []
    return [*(item.model_extra or ()), *(key for _, inner in item for key in unknown_keys(inner))]


@pytest.mark.parametrize("seed", range(40))
def test_streams_equal_plain_replies_fit_the_sdks_types_and_can_be_replayed(seed):
    rng = random.Random(seed)
    source = phrase(rng) + " Basil grows. " + phrase(rng)
    steps = [reply(rng, source) for _ in range(3)]
    plain, streamed, raw = (Simulator().script(*steps) for _ in range(3))
    fields = {
        "model": rng.choice([name for name in MODELS if name != "claude-opus-4-5"]),
        "max_tokens": rng.choice([4096, 4096, rng.randint(1, 300)]),
        "tools": [tool(eager_input_streaming=rng.random() < 0.5), WEB, CODE],
        "stop_sequences": rng.choice([[], [], ["END"]]),
        "messages": [user(document(source, **CITE), found(phrase(rng), **CITE), "Does basil grow?")],
    }
    for _ in steps:
        message = plain.client().messages.create(**fields)
        assert not unknown_keys(Message.model_validate(plain.log[-1].response))
        with streamed.client().messages.stream(**fields) as stream:
            sdk_only = {"content": {"__all__": {"parsed_output"}}}
            assert stream.get_final_message().model_dump(exclude=sdk_only) == message.model_dump()
        assert streamed.clock() == pytest.approx(plain.clock())
        lines = raw.handle(httpx2.Request("POST", "http://sim/v1/messages", json=fields | {"stream": True})).read()
        events = [json.loads(line[6:]) for line in lines.split(b"\n") if line.startswith(b"data: ")]
        assert not unknown_keys([EVENT.validate_python(event) for event in events if event["type"] != "ping"])
        assert message.usage.output_tokens <= fields["max_tokens"]
        for citation in (c for block in message.content if block.type == "text" for c in block.citations or ()):
            if citation.type == "char_location":
                assert source[citation.start_char_index : citation.end_char_index] == citation.cited_text
        if message.stop_reason in ("max_tokens", "stop_sequence"):
            break
        fields["messages"].append({"role": "assistant", "content": [block.model_dump() for block in message.content]})
        results = [result(block.id) for block in message.content if block.type == "tool_use"]
        if results or message.stop_reason != "pause_turn":
            fields["messages"].append(user(*results or ["And sleep?"]))


def places(item):
    if isinstance(item, dict | list):
        for key in item if isinstance(item, dict) else range(len(item)):
            yield item, key
            yield from places(item[key])


@pytest.mark.parametrize("seed", range(4))
def test_no_damage_to_a_request_crashes_the_simulator(seed):
    rng, sim = random.Random(seed), Simulator()
    schema = closed(query={"type": "string"}, kinds={"type": "array", "items": {"enum": ["a"]}}, n={"type": "integer"})
    fields = (
        BASE | MARK | {"tools": [tool("search", "Search", schema, strict=seed % 2 == 0), WEB, CODE], "system": "Hi"}
    )
    fields["model"] = "claude-sonnet-5"  # it has no prefix check to refuse most damage early
    asked = user(png(), document("Basil grows.", **CITE), found("Mint grows.", **CITE), "Search for 3 herbs")
    sim.script([Search("basil"), Cited("Basil grows"), CodeRun(), "Next.", Call("look")])
    first = post(sim, asked, **fields)
    answer = user(result(first.tool_calls[0]["id"]))
    fields["messages"] = [asked, {"role": "assistant", "content": first.response["content"]}, answer]
    for _ in range(250):
        damaged = copy.deepcopy(fields)
        holder, key = rng.choice(list(places(damaged)))
        if rng.random() < 0.3:
            del holder[key]
        else:
            holder[key] = rng.choice([None, "", "x", -1, 10**30, 1.5, True, [], [1], [{}], {}, {"type": "text"}])
        assert post(sim, **damaged).status in (200, 400, 404, 501), sim.violations[-1]
    assert len(sim.replies) > 20
