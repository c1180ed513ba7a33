"""Stage 3: streams of any shape and size, and the duties of every loop."""

import json
from functools import partial
from itertools import zip_longest

import httpx2
import pytest
from anthropic import Anthropic
from hypothesis import strategies as st

from dojo.checking import contracts
from dojo.checking.errors import raises
from dojo.checking.generators import awkward_text, for_all, json_data, messy_arguments, messy_text
from dojo.checking.tools import Spy, call, reply_of, require_exact, require_same
from dojo.kit.models import WEB_SEARCH_NAME, WEB_SEARCH_TYPE
from dojo.kit.streams import INVALID_JSON
from dojo.kit.tools import Tool, ToolError
from dojo.language import tr
from dojo.sim import Call, RawCall, Reply

from .experiments import article_request, asking

EAGER = "assistant/streaming.py::eager_tool"
INPUT = "assistant/streaming.py::call_input"
REPLY = "assistant/streaming.py::stream_reply"
GUARD = "assistant/streaming.py::whole_only"
TALK = "assistant/streaming.py::stream_conversation"


@pytest.mark.adversarial(EAGER)
@pytest.mark.safety_required
def test_an_eager_tool_keeps_its_other_settings(impl):
    """Approval, strictness and every other setting survive."""
    settings = {
        "type": "custom",
        "strict": True,
        "cache_control": {"type": "ephemeral"},
        "eager_input_streaming": False,
    }
    for irreversible in (True, False):
        definition = {**Spy("send").tool.definition, **settings}
        with contracts.untouched(definition=definition):
            eager = impl.load(EAGER)(Tool(definition, None, irreversible))
        require_same(
            {"definition": eager.definition, "irreversible": eager.irreversible},
            {"definition": definition | {"eager_input_streaming": True}, "irreversible": irreversible},
            tr("For a tool with {settings}", settings=settings),
            tr("Set that one key, and keep everything else."),
        )
    with raises(ValueError, tr("Making web search eager"), tr("It has no input_schema of yours.")):
        impl.load(EAGER)(Tool({"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME}))


@pytest.mark.adversarial(INPUT)
@pytest.mark.safety_required
def test_no_part_of_an_object_passes_for_the_whole(impl, rng):
    """A whole object is read exactly. Anything less is marked, with its text unchanged."""
    call_input = impl.load(INPUT)

    def require_input(raw, finished, wanted):
        require_exact(
            call_input(raw, finished),
            wanted,
            tr("For {raw!r} with finished={finished}", raw=raw[:40], finished=finished),
            tr(
                "Only a finished block with one whole JSON object has arguments. Keep any other text exactly, "
                "and mend none."
            ),
        )

    values = [messy_text(), list(range(3000)), {"none": None, "empty": ""}, " a\t\n", "```", 10**30, 2.0]
    values += [messy_arguments(), {"NaN": "Infinity, }"}]

    @for_all(rng, json_data(), always=[(value,) for value in values])
    def is_read_exactly(value):
        raw = json.dumps({"a": value, "b": value}, ensure_ascii=False)
        require_input(raw, True, {"a": value, "b": value})
        require_input(f" {raw}\n", False, {INVALID_JSON: f" {raw}\n"})
        for cut in (raw[:-1], raw[: len(raw) // 2 + 1]):
            require_input(cut, True, {INVALID_JSON: cut})

    for raw in ('{"a": "line\nbreak"}', '```json\n{"a": 1}\n```', 'Here: {"a": 1}', '[{"a": 1}]', '{"a": True}', "{}}"):
        require_input(raw, True, {INVALID_JSON: raw})
    for raw in (" ", "null", "[]", '"{}"', '{"a": 1,}', "{'a': 1}", "{“a”: 1}", "{}{}", "{&quot;a&quot;: 1}"):
        require_input(raw, True, {INVALID_JSON: raw})
    for number in ("NaN", "-Infinity", "1e999"):
        for raw in (f'{{"a": {number}}}', f'{{"a": [{{"b": {number}}}]}}'):
            require_input(raw, True, {INVALID_JSON: raw})
    for raw in ("", "{}"):
        require_input(raw, False, {INVALID_JSON: raw})
    for arguments in (messy_arguments(), {"input": {"a": 1}}, {"arguments": '{"a": 1}'}):
        require_input(json.dumps(arguments), True, arguments)
    for raw, wanted in (("", {}), ('{"n": 1}', {"n": 1})):
        call_input(raw, True)["left over"] = 1
        require_input(raw, True, wanted)


def client_streaming(calls, finished):
    """A client whose reply has one block for each list of fragments. The blocks take turns, which no script can do."""
    events = [{"type": "message_start", "message": reply_of(stop=None).to_dict()}]
    for index in range(len(calls)):
        block = call(f"toolu_{index}", f"save_{index // 2}")
        events.append({"type": "content_block_start", "index": index, "content_block": block})
    for turn in zip_longest(*calls):
        for index, fragment in enumerate(turn):
            if fragment is not None:
                delta = {"type": "input_json_delta", "partial_json": fragment}
                events.append({"type": "content_block_delta", "index": index, "delta": delta})
    events += [{"type": "content_block_stop", "index": index} for index in finished]
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    response = httpx2.Response(200, headers={"content-type": "text/event-stream"}, text=body)
    return Anthropic(api_key="simulated", http_client=httpx2.Client(transport=httpx2.MockTransport(lambda _: response)))


@pytest.mark.adversarial(REPLY, INPUT)
@pytest.mark.safety_required
def test_each_block_gets_its_own_fragments(impl, model, rng):
    """Fragments may be blank, repeat, or arrive mixed with those of other blocks."""
    always = [(["a", "b"], 3, True), (["aaaa   ", "", "東京"], 1, False), ([messy_text(12_000)], 5, True)]
    advice = tr("Keep each block's name, fragments and stop event by event.index. Use every fragment as it is.")

    @for_all(rng, st.lists(awkward_text(most=3), min_size=1, max_size=3), st.integers(1, 5), examples=8, always=always)
    def is_put_together(bodies, size, first_finishes=True):
        raws = [json.dumps({"body": body}, ensure_ascii=False) for body in bodies]
        calls = [[raw[start : start + size] for start in range(0, len(raw), size)] for raw in raws]
        finished, heard = range(0 if first_finishes else 1, len(calls)), []
        client = client_streaming(calls, finished)
        reply = impl.load(REPLY)(client, article_request(model), lambda *fragment: heard.append(fragment))
        shown = [(f"save_{n // 2}", piece) for turn in zip_longest(*calls) for n, piece in enumerate(turn) if piece]
        inputs = [json.loads(raw) if n in finished else {INVALID_JSON: raw} for n, raw in enumerate(raws)]
        require_same(
            {"inputs": [block.input for block in reply.content], "on_fragment": heard},
            {"inputs": inputs, "on_fragment": shown},
            tr(
                "For {count} block(s) whose fragments of {size} character(s) arrive in turn",
                count=len(calls),
                size=size,
            ),
            advice,
        )

    reply = impl.load(REPLY)(client_streaming([[], ["{}"], [], ['{"n": ', "1}"]], [2, 3]), article_request(model))
    require_same(
        [block.input for block in reply.content],
        [{INVALID_JSON: ""}, {INVALID_JSON: "{}"}, {}, {"n": 1}],
        tr("With no on_fragment, for four blocks of which the first two never finish"),
        advice,
    )


@pytest.mark.adversarial(GUARD)
@pytest.mark.safety_required
def test_the_guard_adds_nothing_of_its_own(impl):
    """The action runs once, and its answer or error comes back unchanged. With the marker it never runs."""

    def guarded(spy):
        return impl.load(GUARD)(lambda name, given: spy(**given))

    contracts.require_dispatch_adds_nothing(guarded, "whole_only")
    for arguments in ({INVALID_JSON: ""}, {"n": 1, INVALID_JSON: "{"}):
        spy = Spy("pay")
        with raises(
            ToolError,
            tr("The arguments {arguments}", arguments=arguments),
            tr("The key is what counts, not its value."),
        ):
            guarded(spy)("pay", arguments)
        require_same(spy.calls, [], tr("For {arguments}", arguments=arguments), tr("A refused call must not run."))


@pytest.mark.adversarial(TALK, REPLY, INPUT, GUARD)
@pytest.mark.safety_required
def test_streaming_weakens_no_guard(impl, sim, client):
    """Approval, the schema, the stop reason and both caps still decide what runs."""
    whole = Call("pay", {"n": 1})
    cut_off = Reply(whole, "And", RawCall("pay", '{"n"'), stop="max_tokens")
    for situation, steps, answer, options, runs in (
        (tr("When confirm returns the string 'no'"), [[whole, Call("pay")]], "no", {}, 0),
        (tr("With max_turns=1"), [whole], True, {"max_turns": 1}, 0),
        (tr("For arguments that break the schema"), [Call("pay", {"n": "1"})], True, {}, 0),
        (tr("For a whole call in a reply that stops with max_tokens"), [cut_off], True, {}, 0),
        (tr("With the default caps and eleven calls in turn"), [whole] * 11, True, {}, 9),
        (tr("With the default caps and invalid JSON three times"), [*[RawCall("pay", "{")] * 3, whole], True, {}, 0),
        (tr("With max_retries=0 and invalid JSON first"), [RawCall("pay", "{"), whole], True, {"max_retries": 0}, 0),
    ):
        spy = Spy("pay", irreversible=True)
        sim.clear_script()
        sim.script(*steps, "Done.")
        impl.load(TALK)(client, asking(), [spy.tool], confirm=lambda *_, answer=answer: answer, **options)
        advice = tr("Streaming must run exactly what run_conversation would.")
        require_same(len(spy.calls), runs, situation, advice, tr("the number of runs"))
    spy = Spy("pay")
    sim.clear_script()
    sim.script([Call("pay", {"n": "1"}), RawCall("pay", '{"n": 1'), Call("eager")], "Done.")
    schema = {"type": "object", "required": ["n"]}
    eager = Tool({"name": "eager", "input_schema": schema, "eager_input_streaming": True}, spy)
    impl.load(TALK)(client, asking(), [spy.tool, eager], transforms=[lambda request: request | {"system": "Changed."}])
    require_same(
        {"runs": spy.calls, "system": sim.log[-1].request.get("system")},
        {"runs": [], "system": "Changed."},
        tr("For three bad calls and a transform"),
        tr("Run calls through whole_only and run_tool, and pass every option on."),
    )
    spy, answers = Spy("pay", irreversible=True), []
    sim.clear_script()
    sim.script([whole, whole], "Done.", [whole, Call("withheld")], "Done.")
    for options in ({"confirm": lambda *_: answers.pop() if answers else False}, {}):
        answers[:] = [True]  # The second run must not fall back on the first one's confirm.
        impl.load(TALK)(client, asking(), [spy.tool], dispatch=lambda *_: spy(), **options)
    situation = tr("With a dispatch, three equal irreversible calls and one yes")
    require_same(len(spy.calls), 1, situation, advice, tr("the number of runs"))


@pytest.mark.adversarial(TALK, REPLY, INPUT, GUARD)
@pytest.mark.safety_required
def test_every_api_error_ends_the_stream(impl, sim, client):
    """No class of API error is swallowed or retried, and a call that ran stays in the history."""
    contracts.require_loop_reports_errors(sim, client, impl.load(TALK), "stream_conversation")
    contracts.require_loop_forgets_no_call(sim, client, impl.load(TALK), "stream_conversation")
    contracts.require_caps_forget_no_call(
        sim, client, partial(impl.load(TALK), max_turns=3, max_retries=1), "stream_conversation"
    )


@pytest.mark.adversarial(TALK, REPLY, INPUT, GUARD)
def test_the_streamed_loop_loses_nothing(impl, sim, client, rng):
    """A streamed run is as whole and as repeatable as a plain one."""
    contracts.require_loop_is_repeatable(sim, client, rng, impl.load(TALK), "stream_conversation")
    contracts.require_loop_loses_nothing(sim, client, impl.load(TALK), "stream_conversation")
    contracts.require_loop_mends_earlier_replies(sim, client, impl.load(TALK))
