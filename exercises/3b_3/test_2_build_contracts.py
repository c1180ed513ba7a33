"""Stage 2: nothing is lost from a request or a reply, and no error is hidden."""

from contextlib import suppress
from copy import deepcopy
from functools import partial
from itertools import product

import pytest
from anthropic import DEFAULT_TIMEOUT

from dojo.checking import contracts
from dojo.checking.api_generators import BROKEN_STREAMS, REPLY_BLOCKS, STREAM_ERRORS
from dojo.checking.generators import MESSY_TEXT, long_history, long_text
from dojo.checking.retrieval import require_as_documented
from dojo.checking.tools import THINKING, call, plain, reply_of, require_same, text, words_in
from dojo.kit.models import ALWAYS_THINKING_MODEL, BUDGET_THINKING_MODEL, DEFAULT_MODEL
from dojo.language import tr
from dojo.sim import Call, Fault, Redacted, Reply, Simulator, Thinking

from .experiments import FORMAT, TOOL, request_for

LEVEL = "assistant/thinking.py::with_thinking"
BUDGET = "assistant/thinking.py::with_budget"
EFFORT = "assistant/thinking.py::with_effort"
WITHOUT = "assistant/thinking.py::without_thinking"
READ = "assistant/thoughts.py::read_thoughts"
REPLAY = "assistant/thoughts.py::replay"
CHAT = "assistant/thoughts.py::chat_with_thinking"


@pytest.mark.build(LEVEL, BUDGET, EFFORT, WITHOUT)
def test_every_level_keeps_the_rest_of_the_request(impl):
    """A request with a long history and many options gets each kind of level. Later calls leave each result alone."""
    history = [*long_history(), {"role": "assistant", "content": [THINKING, text("So.")]}]
    kept = {"messages": history, "system": "", "tools": [TOOL], "tool_choice": {"type": "auto"}, "max_tokens": 50_000}
    kept |= {
        "stop_sequences": [],
        "metadata": {"user_id": "7"},
        "stream": False,
        "temperature": 1,
        "cache_control": {"type": "ephemeral"},
    }
    levels = [(model, level) for model in (DEFAULT_MODEL, ALWAYS_THINKING_MODEL) for level in ("off", "high", "low")]
    results, config = [], {"format": FORMAT, "task_budget": {"total": 0}}
    for model, level in [*levels, *((BUDGET_THINKING_MODEL, level) for level in ("off", "low", 1024, 3000))]:
        old = {"thinking": {"type": "adaptive", "display": "omitted"}, "output_config": dict(config)}
        request = deepcopy({"model": model, **kept, **old})
        with contracts.untouched(request=request):
            result = impl.load(LEVEL)(request, level)
        results.append((result, plain(result)))
        require_as_documented({name: result.get(name) for name in kept}, kept, LEVEL, (model, level))
        left = {name: result.get("output_config", {}).get(name) for name in config}
        found = [result["model"], left, result["thinking"].get("display") == "omitted"]
        require_as_documented(found, [model, config, False], LEVEL, (model, level))
        again = impl.load(LEVEL)(result, level)
        require_as_documented(
            {"equal": again == result, "new": again is not result}, {"equal": True, "new": True}, LEVEL, result
        )
    for result, as_returned in results:
        advice = tr("The caller may send that request again at another level. Build new dicts, nested ones too.")
        require_same(plain(result), as_returned, tr("After the call"), advice, where="earlier_result")
    forced = request_for(DEFAULT_MODEL, tools=[TOOL], tool_choice={"type": "any"})
    require_as_documented(impl.load(LEVEL)(forced, "off").get("tool_choice"), {"type": "any"}, LEVEL, forced)
    refused = [(BUDGET_THINKING_MODEL, level) for level in (0, -1, "2048", "max")]
    for model, level in [*refused, *((DEFAULT_MODEL, level) for level in (2048, "hihg", "High", ""))]:
        request = {"model": model, **kept}
        with contracts.untouched(request=request):
            contracts.require_error_passes(ValueError(), partial(impl.load(LEVEL), request, level), "with_thinking")


@pytest.mark.build(READ, REPLAY)
def test_a_long_reply_stays_whole(impl):
    """A reply has long, repeated and padded blocks and a citation, and stops for each reason in turn."""
    thoughts, answer = (
        [long_text(30_000), " Again.\n", " Again.\n", MESSY_TEXT, *map(str, range(30))],
        f" {long_text(30_000)}{MESSY_TEXT}",
    )
    place = {"type": "char_location", "cited_text": "7", "document_index": 0, "document_title": "a.md#1"}
    cited = text("7") | {"citations": [place | {"start_char_index": 0, "end_char_index": 1}]}
    blocks = [*({**THINKING, "thinking": words} for words in thoughts), text(answer), cited, cited]
    searched = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []}
    blocks += [{"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}, searched]
    blocks.append(call("toolu_1", "a"))
    for stop in ("end_turn", "max_tokens", "stop_sequence", "pause_turn", "refusal"):
        reply = reply_of(*blocks, stop=stop)
        with contracts.untouched(reply=reply):
            found, turn = impl.load(READ)(reply), impl.load(REPLAY)(reply)
        require_as_documented([found.text, found.thinking], [answer + "77", thoughts], READ, stop)
        contracts.require_history_is_sent([turn] if turn else [], [{"role": "assistant", "content": reply.content}])


@pytest.mark.build(READ, REPLAY)
def test_every_type_of_block_in_every_place(impl):
    """Each type of block stands alone, before and after each other type, and between two texts."""
    read_thoughts, replay, empty = impl.load(READ), impl.load(REPLAY), reply_of(stop="pause_turn")
    each = reply_of(*REPLY_BLOCKS).content
    for blocks in [*zip(each), *product(each, each), *((each[0], block, each[0]) for block in each)]:
        reply = empty.model_copy(update={"content": list(blocks)})
        kinds = ["blank text" if block.type == "text" and block.text.isspace() else block.type for block in blocks]
        kept = [kind for kind in kinds if kind != "blank text"]
        thinking = [block.thinking for block in blocks if block.type == "thinking" and block.thinking]
        thoughts, turn = read_thoughts(reply), replay(reply)
        wanted = {"thinking": thinking, "redacted": kinds.count("redacted_thinking")}
        require_as_documented({name: getattr(thoughts, name) for name in wanted}, wanted, READ, kinds)
        found = turn and [dict(block)["type"] for block in turn["content"]]
        require_as_documented(found, kept if kept and "thinking" not in kept[-1] else None, REPLAY, kinds)


@pytest.mark.build(CHAT, REPLAY, LEVEL, BUDGET, EFFORT, WITHOUT)
def test_chat_sends_everything_once(impl):
    """A long history is sent with options, on both sides of the limit for streaming."""
    for level, max_tokens in [("off", None), ("low", 21_333), ("low", 21_334), (20_400, None)]:
        sim, messages = Simulator().script("Because."), [*long_history(), {"role": "user", "content": MESSY_TEXT}]
        before, options = deepcopy(messages), {"system": MESSY_TEXT, "tools": [TOOL], "metadata": {"user_id": "7"}}
        client, given = (
            sim.client().with_options(timeout=DEFAULT_TIMEOUT),
            {"max_tokens": max_tokens} if max_tokens else {},
        )
        impl.load(CHAT)(client, messages, level, model=BUDGET_THINKING_MODEL, **options, **given)
        sent = sim.log[-1].request
        for history in (sent["messages"], messages):
            contracts.require_history_is_sent(history, before)
        found = {"requests": len(sim.log), "added": len(messages) - len(before), "max_tokens": sent["max_tokens"]}
        wanted = {"requests": 1, "added": 1, "max_tokens": max_tokens or (8192 if level == "off" else 21_424)}
        require_as_documented(found | {name: sent.get(name) for name in options}, wanted | options, CHAT, level)
        require_as_documented(
            sent.get("thinking", {}).get("type"), "disabled" if level == "off" else "enabled", CHAT, level
        )
    sim, messages = Simulator().script([Thinking("Hm."), Redacted(), "So."], "Yes.", "Yes."), []
    for level in ("low", "high", "off"):
        messages.append({"role": "user", "content": "Why?"})
        before = plain(messages)
        impl.load(CHAT)(sim.client(), messages, level, model=DEFAULT_MODEL)
        for history in (sim.log[-1].request["messages"], messages):
            contracts.require_history_is_sent(history, before)


@pytest.mark.build(CHAT, REPLAY, LEVEL, BUDGET, EFFORT)
def test_chat_survives_any_reply_and_hides_no_error(impl, sim, client, rng):
    """Every class of API error strikes, with and without streaming. Then every shape of reply gets a follow-up."""
    messages = [{"role": "user", "content": "Why?"}]
    for size in (8192, 30_000):

        def send(client, size=size):
            return impl.load(CHAT)(client, messages, "low", model=DEFAULT_MODEL, max_tokens=size)

        contracts.require_api_errors_pass(sim, client, send, "chat_with_thinking")
        for broken in BROKEN_STREAMS * (size > 21_333):
            sim.script(broken)
            with suppress(*STREAM_ERRORS):
                send(client.with_options(max_retries=0))
                raise AssertionError(
                    tr(
                        "The stream broke off half-way, and chat_with_thinking raised nothing. Half a reply would pass "
                        "for an answer, and a second try is billed again. Let the error reach the caller."
                    )
                )
        require_as_documented(plain(messages), [{"role": "user", "content": "Why?"}], CHAT, "APIError")

        unfinished = [
            Reply(Thinking("Hm."), stop="max_tokens"),
            Reply("It", stop="max_tokens"),
            Reply("No.", stop="refusal"),
        ]
        for reply in (Reply("\n", "So.", thinks=False), *unfinished):
            sim.clear_script()
            sim.script(reply)
            history = list(messages)
            turn = impl.load(REPLAY)(impl.load(CHAT)(client, history, "low", model=DEFAULT_MODEL, max_tokens=size))
            require_same(
                plain(history[1:]),
                [plain(turn)] if turn else [],
                tr("With max_tokens={size} and a reply of {parts}", size=size, parts=list(reply.parts)),
                tr("Append the reply's replay, or nothing if that is None, whether or not the reply was streamed."),
                where="messages[1:]",
            )

    def start():
        history = []

        def ask(question):
            history.append({"role": "user", "content": question})
            impl.load(CHAT)(client, history, "low", model=DEFAULT_MODEL)

        return ask

    contracts.require_valid_after_any_reply(sim, rng, start)


@pytest.mark.build(CHAT, REPLAY, LEVEL, BUDGET, EFFORT)
def test_chat_keeps_nothing_between_calls(impl, sim, client, monkeypatch):
    """One call has options and the next has none. The default model changes in between."""
    chat_with_thinking = impl.load(CHAT)
    for model, options in [(BUDGET_THINKING_MODEL, {"system": "Be brief."}), (ALWAYS_THINKING_MODEL, {})]:
        monkeypatch.setenv("DOJO_MODEL", model)
        chat_with_thinking(client, [{"role": "user", "content": "Why?"}], "low", **options)
        sent = sim.log[-1].request
        found = [sent["model"], sent.get("system"), len(sent["messages"])]
        require_as_documented(found, [model, options.get("system"), 1], CHAT, options)


@pytest.mark.build(CHAT, REPLAY, LEVEL, BUDGET, EFFORT)
@pytest.mark.safety_required
def test_chat_pays_for_one_request(impl, sim, client):
    """Replies stop early, call a tool, are blank or fail, streamed or not. Each call is another person's."""
    plain_size, streamed_size = 8192, 30_000
    steps = [
        (Reply(Thinking("Hm."), stop="max_tokens"), plain_size),
        (Reply("So.", stop="pause_turn"), streamed_size),
        (Reply("It is", stop="max_tokens"), plain_size),
        (Reply("It is", stop="max_tokens"), streamed_size),
        (Reply("So.", stop="pause_turn"), plain_size),
        (Reply("No.", stop="refusal"), plain_size),
        (Reply("\n", thinks=False), plain_size),
        (Reply(thinks=False), plain_size),
        (Reply("So.", stop="model_context_window_exceeded"), plain_size),
        (Reply(Call(TOOL["name"]), stop="max_tokens"), plain_size),
        (Reply(Call(TOOL["name"])), streamed_size),
        (Reply(Call(TOOL["name"])), plain_size),
        (Reply(Redacted(), stop="refusal"), streamed_size),
        *((Fault(status), plain_size) for status in (400, 429, "timeout")),
        *((Fault(status), streamed_size) for status in (529, "connection")),
        *((broken, streamed_size) for broken in (*BROKEN_STREAMS, Reply("It is", breaks="silence"))),
    ]
    private = {"system": "Private.", "tools": [TOOL], "metadata": {"user_id": "7"}}
    for number, (step, size) in enumerate(steps):
        sim.clear_script()
        sim.script(step, "Done.")
        # For each size, the first call and the first that fails have options, which no later one may send.
        has_options = number < 2 or (isinstance(step, Fault) and step.status in (400, 529))
        has_options |= isinstance(step, Reply) and any(isinstance(part, Call) for part in step.parts)
        messages, options = [{"role": "user", "content": f"Why {number}?"}], private if has_options else {}
        start = len(sim.log)
        # Code that does not stream yet gets a ValueError from the SDK, which costs nothing.
        with suppress(*STREAM_ERRORS, ValueError):
            impl.load(CHAT)(client.with_options(max_retries=0), messages, "low", max_tokens=size, **options)
        assert len(sim.log) <= start + 1, tr(
            "After {step}, chat_with_thinking did not stop at one request. Thinking is billed each time, so leave "
            "it to the caller to try again.",
            step=step,
        )
        for exchange in sim.log[start:]:
            found = {name: exchange.request.get(name) for name in private}
            found["messages"] = [words_in(message["content"]) for message in exchange.request["messages"]]
            require_same(
                found,
                {name: options.get(name) for name in private} | {"messages": [f"Why {number}?"]},
                tr("With max_tokens={size} and the options {options}", size=size, options=list(options)),
                tr("An earlier call may have been another person's. Build each request from its own arguments alone."),
                where="request",
            )
