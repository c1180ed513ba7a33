"""Stage 2: a streamed reply is as good as a whole one."""

import json
from copy import deepcopy

import pytest
from anthropic import APIConnectionError, APIStatusError

from dojo.checking.errors import raises
from dojo.checking.tools import Spy, plain, require_same
from dojo.kit.models import ALWAYS_THINKING_MODEL, TEXT_EDITOR_NAME, TEXT_EDITOR_TYPE, WEB_SEARCH_NAME, WEB_SEARCH_TYPE
from dojo.kit.streams import INVALID_JSON
from dojo.kit.tools import Tool, ToolError
from dojo.language import tr
from dojo.sim import Call, Forever, RawCall, Read, Reply, Search, Simulator

from .experiments import article_call, article_request, asking

EAGER = "assistant/streaming.py::eager_tool"
INPUT = "assistant/streaming.py::call_input"
REPLY = "assistant/streaming.py::stream_reply"
GUARD = "assistant/streaming.py::whole_only"
TALK = "assistant/streaming.py::stream_conversation"


def searching_request(model):
    request = article_request(model, eager=True)
    request["tools"].append({"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME})
    return request


@pytest.mark.build(EAGER)
def test_one_tool_is_made_eager(impl):
    """The copy differs from the tool in one key of its definition."""
    tool = Spy("send", irreversible=True).tool
    before, eager = deepcopy(tool.definition), impl.load(EAGER)(tool)
    wanted = {**before, "eager_input_streaming": True}
    require_same(
        eager.definition, wanted, tr("For an eager tool"), tr("The API reads it from there."), tr("the definition")
    )
    assert tool.definition == before, tr(
        "The original changed, so all its other users are eager too. Copy the definition."
    )
    assert eager.handler is tool.handler and eager.irreversible, tr(
        "The copy lost its handler or `irreversible`. Without the latter it runs unasked. Keep every other field."
    )
    with raises(ValueError, tr("Making the text editor eager"), tr("It has no input_schema of yours.")):
        impl.load(EAGER)(Tool({"type": TEXT_EDITOR_TYPE, "name": TEXT_EDITOR_NAME}))


@pytest.mark.build(INPUT)
@pytest.mark.safety_required
def test_only_one_whole_object_is_an_input(impl, rng):
    """Whatever the text, the result is an object: the arguments, or the marker."""
    arguments = {"題": 'a "b" }', "n": rng.randrange(99), "more": [None, {"NaN": "Infinity"}]}
    good = [(json.dumps(arguments), arguments), (' {"a": 1}\n', {"a": 1}), ("{}", {}), ("", {})]
    bad = ['{"count": undefined}', '{"a": 1} ok', '{"a": 1}{"a": 2}', '{"a": ["x"', '{"a": 12', "{", '{"a": 1,}', " "]
    bad += ["[]", "null", "0", '"{}"', "{'a': 1}", '{"a": NaN}', '{"a": [-Infinity]}', '{"a": ' + "[" * 200_000]
    good += [('{"a": 1.5e300, "b": "1e999"}', {"a": 1.5e300, "b": "1e999"})]
    bad += [
        '{"a": 1e999}',
        '{"a": [-1e999]}',
        '{"a": {"b": [1E+999]}}',
        '{"a": 1' + "0" * 400 + ".0}",
        "\ufeff{}",
        "\n",
    ]
    cases = [(raw, True, value) for raw, value in good] + [(raw, True, {INVALID_JSON: raw}) for raw in bad]
    for raw, finished, wanted in [*cases, *((raw, False, {INVALID_JSON: raw}) for raw in ("", '{"a": 1}'))]:
        situation = tr("For {raw!r} with finished={finished}", raw=raw[:40], finished=finished)
        try:
            given = impl.load(INPUT)(raw, finished)
        except (ValueError, RecursionError) as error:
            raise AssertionError(
                tr(
                    "{situation}, {name} escaped. That ends a turn which the model could have retried.",
                    situation=situation,
                    name=type(error).__name__,
                )
            ) from None
        require_same(
            given, wanted, situation, tr("Only a finished block with one JSON object, or no text, has arguments.")
        )


@pytest.mark.build(REPLY, INPUT)
def test_a_streamed_reply_is_whole(impl, sim, client, model, rng):
    """Thinking, a search, cited text and two calls come out as they would unstreamed."""
    step = [Search("basil"), Read(), article_call(rng.randrange(1, 4)), RawCall("save_article", '{"ti', 'tle": "葉"}')]
    sim.script(step)
    request = searching_request(model)
    given = impl.load(REPLY)(client, request)
    assert request == searching_request(model), tr("`request` was changed. It belongs to the caller.")
    sent = [exchange.request for exchange in sim.log]
    require_same(
        sent, [{**request, "stream": True}], tr("For one reply"), tr("Stream it once, as it is."), tr("what you sent")
    )
    wanted = Simulator().script(step).client().messages.create(**request)
    require_same(
        *(
            plain(reply.model_dump(include={"content", "stop_reason", "usage"}, exclude_none=True))
            for reply in (given, wanted)
        ),
        tr("Compared with the same reply unstreamed"),
        tr("Give `assemble` every event. Join each block's own fragments, a search's too, and parse them once."),
        where=tr("the reply"),
    )


@pytest.mark.build(REPLY, INPUT)
def test_fragments_are_shown_as_they_arrive(impl, sim, client, model):
    """`on_fragment` hears of each piece of a client call while the reply is still coming."""
    pieces = ['{"language": ', '"en", "article"', ": {}}"]
    sim.script([Search("basil"), "Saving.", RawCall("save_article", *pieces), RawCall("other", "{}")])
    heard = []
    impl.load(REPLY)(client, searching_request(model), lambda name, piece: heard.append((name, piece, sim.clock())))
    require_same(
        [entry[:2] for entry in heard],
        [*(("save_article", piece) for piece in pieces), ("other", "{}")],
        tr("For a search and two calls"),
        tr("Pass on each non-empty fragment of a tool_use block, with the name of its tool."),
        where=tr("what on_fragment got"),
    )
    assert heard[0][2] < heard[1][2] < heard[2][2], tr(
        "The fragments were passed on all at once, so the user still waits. Call on_fragment while you read the stream."
    )


@pytest.mark.build(REPLY, INPUT)
@pytest.mark.safety_required
def test_a_stream_that_ends_early(impl, sim, client, model):
    """Silence gives an unfinished reply, and an error passes through."""
    stream_reply, call = impl.load(REPLY), RawCall("save_article", '{"language": "en"}')
    whole = '{"language": "en"}'
    for events, when, wanted in [
        (4, tr("before any JSON"), {INVALID_JSON: ""}),
        (5, tr("after the JSON, but before the block stops"), {INVALID_JSON: whole}),
        (6, tr("just after the block stops"), json.loads(whole)),
    ]:
        sim.script(Reply(call, thinks=False, breaks="silence", after=events))
        reply = stream_reply(client, article_request(model, eager=True))
        require_same(
            {"stop_reason": reply.stop_reason, "inputs": [block.input for block in reply.content]},
            {"stop_reason": None, "inputs": [wanted]},
            tr("When the stream falls silent {when}", when=when),
            tr("A block is finished when its own content_block_stop has come, whatever the reply's stop reason."),
            where=tr("the reply"),
        )
    for breaks, kind in [("error", APIStatusError), ("connection", APIConnectionError)]:
        sim.script(Reply(call, breaks=breaks))
        with raises(
            kind, tr("A stream that breaks ({breaks})", breaks=breaks), tr("The caller must be able to tell an outage.")
        ):
            stream_reply(client, article_request(model))


@pytest.mark.build(GUARD)
def test_the_marker_stops_at_the_guard(impl, rng):
    """Good arguments pass through, and broken ones raise ToolError."""
    guarded, good = impl.load(GUARD)(lambda name, arguments: [name, arguments]), {"n": rng.randrange(99)}
    for arguments in (good, {}, {"text": INVALID_JSON}):
        require_same(
            guarded("save", arguments),
            ["save", arguments],
            tr("For {arguments}", arguments=arguments),
            tr("Return what `action` does."),
        )
    for raw in ("{", ""):
        with raises(
            ToolError,
            tr("The arguments {{INVALID_JSON: {raw!r}}}", raw=raw),
            tr("The key is what counts, not its value."),
        ):
            guarded("save", {INVALID_JSON: raw})


@pytest.mark.build(TALK, REPLY, INPUT, GUARD)
def test_a_call_without_arguments_runs(impl, sim, client):
    """A finished block with no JSON is a call like any other."""
    now = Spy("now")
    sim.script(RawCall("now"), "It is noon.")
    outcome = impl.load(TALK)(client, asking(), [now.tool])
    assert now.calls == [{}], tr(
        "A call with no arguments should run once, but the runs were {calls}. Such a call streams no JSON at "
        "all, so an empty buffer on a finished block means {{}}.",
        calls=now.calls,
    )
    assert outcome.answer == "It is noon.", tr(
        "The run ended as {ending}. Return run_conversation's outcome.", ending=outcome.ending
    )


@pytest.mark.build(TALK, REPLY, INPUT, GUARD)
def test_the_streamed_loop_keeps_its_options(impl, sim, client):
    """Every turn is streamed, and the loop's arguments still apply."""
    tools, heard, ran = [Spy("save", irreversible=True).tool], [], []
    sim.script(Forever(Call("save", {"n": 1})))
    impl.load(TALK)(
        client,
        [*asking(), {"role": "assistant", "content": "Which one?"}, *asking()],
        tuple(tools),
        on_fragment=lambda name, piece: heard.append(piece),
        confirm=lambda name, arguments: True,
        dispatch=lambda name, arguments: ran.append(arguments),
        system="Be brief.",
        model=ALWAYS_THINKING_MODEL,
        max_turns=2,
    )
    wanted = {"stream": True, "system": "Be brief.", "model": ALWAYS_THINKING_MODEL, "tools": [tools[0].definition]}
    require_same(
        {"requests": [{key: e.request.get(key) for key in wanted} for e in sim.log], "shown": heard, "dispatched": ran},
        {"requests": [wanted] * 2, "shown": ['{"n": 1}'] * 2, "dispatched": [{"n": 1}]},
        tr("With max_turns=2, a system prompt, a model and all three callbacks"),
        tr("Streaming changes how a reply arrives and nothing else, so hand every argument on."),
        where=tr("the run"),
    )
