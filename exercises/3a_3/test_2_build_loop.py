"""Stage 2, second half: the loop, on every stop reason."""

from copy import deepcopy
from itertools import product

import pytest

from dojo.checking.errors import raises
from dojo.checking.tools import Spy, blocks_of, call, plain, reply_of, require_same, text, words_in
from dojo.kit.chat import DEFAULT_MAX_TOKENS
from dojo.kit.dates import Calendar
from dojo.kit.models import ALWAYS_THINKING_MODEL, WEB_SEARCH_NAME, WEB_SEARCH_TYPE
from dojo.kit.tools import Tool, send_request
from dojo.language import tr
from dojo.sim import Call, Redacted, Reply, Search, Thinking

from .conversation import Conversation
from .experiments import NOW, asking, reminder_steps

LOOP = "assistant/loop.py::run_conversation"
RUN_TOOLS = "assistant/dispatch.py::run_tools"
WEB = Tool({"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME})


@pytest.fixture
def talk(impl, sim, client, model):
    return Conversation(impl, sim, client, model)


@pytest.mark.build(LOOP, RUN_TOOLS)
def test_the_loop_carries_a_chain_through(talk, rng):
    """Two calls at once, and then three in a chain, lead to an answer."""
    calendar, steps = Calendar(), reminder_steps(rng.randrange(30, 300))
    outcome = talk.run([[NOW, NOW], *steps], calendar.tools())
    assert len(calendar.reminders) == 1, tr(
        "The model set one reminder, but the calendar has {count}.", count=len(calendar.reminders)
    )
    require_same(
        [message["role"] for message in plain(talk.messages)],
        ["user", "assistant"] * 5,
        tr("After five replies"),
        tr("Add each reply to `messages`, the answer too, and all the results of a reply as one message."),
        where=tr("the list of roles in the history"),
    )
    for result in blocks_of(talk.sent[-1].request["messages"], "tool_result"):
        assert not result.get("is_error") and "2027-" in words_in(result["content"]), tr(
            "Every call succeeded with a date, but the model was told {content!r}. Send the real results.",
            content=result["content"],
        )
    assert outcome.answer == steps[-1], tr(
        "The answer is {answer!r}. Give the Outcome its replies in order.", answer=outcome.answer
    )
    talk.require(
        "answered", 5, tr("With four turns of calls and then an answer"), tr("Go on until the model has finished.")
    )


@pytest.mark.build(LOOP, RUN_TOOLS)
def test_replies_are_kept_whole(talk):
    """Thinking, redacted thinking and text go back as they came."""
    steps = [[Thinking("The date first."), Redacted(), "Let me look.", NOW], "It is Friday."]
    talk.run(steps, Calendar().tools(), model=ALWAYS_THINKING_MODEL)
    kept = [message["content"] for message in plain(talk.messages) if message["role"] == "assistant"]
    require_same(
        [["text"] if isinstance(content, str) else [block["type"] for block in content] for content in kept],
        [[block["type"] for block in exchange.response["content"]] for exchange in talk.sent],
        tr("For a model that thinks"),
        tr("Keep every block. Without its thinking the API may raise no error, but the model loses its reasoning."),
        where=tr("the stored block types, by reply"),
    )
    talk.require("answered", 2, tr("With thinking before a call"), tr("Thinking blocks do not change how a run ends."))


@pytest.mark.build(LOOP)
def test_a_request_has_only_what_was_given(impl, sim, client, model):
    """The default model is used, and a missing system prompt or an empty list of tools is left out."""
    sim.script("Hello.", "Hello.")
    tool, base = Spy("look").tool, {"model": model, "max_tokens": DEFAULT_MAX_TOKENS, "messages": asking()}
    for tools, options, added in [
        ([], {}, {}),
        ([tool], {"system": "Be brief.", "model": ALWAYS_THINKING_MODEL}, {"tools": [tool.definition]}),
    ]:
        impl.load(LOOP)(client, asking(), tools, **options)
        advice = tr("Later modules build on this dict, so it holds what the docstring lists and nothing more.")
        situation = tr("With {count} tool(s) and the options {options}", count=len(tools), options=options)
        require_same(sim.replies[-1].request, base | options | added, situation, advice, where=tr("the request"))


@pytest.mark.build(LOOP, RUN_TOOLS)
def test_transforms_send_and_dispatch_plug_in(impl, client, talk):
    """Every request goes through the transforms in order and then to send. Their edits reach nothing else."""
    spy, seen = Spy("look"), []
    tools = [spy.tool]

    def edit_in_place(request):
        request["tools"][0]["description"] += " Edited."
        request["messages"][0]["content"] += " Edited."
        request["system"] += " First."
        return request

    def send(client, request):
        seen.append((request["system"], request["tools"][0]["description"], request["messages"][0]["content"]))
        return send_request(client, request)

    transforms = [edit_in_place, lambda request: request | {"system": request["system"] + " Second."}]
    options = {"system": "Base.", "transforms": transforms, "send": send, "dispatch": lambda *_: "dispatched"}
    talk.run([Call("look"), "Done."], tools, **options)
    require_same(
        seen,
        [("Base. First. Second.", "A tool. Edited.", "Please do it. Edited.")] * 2,
        tr("With two transforms that each add a word"),
        tr("On every turn, deepcopy the request, apply each transform to the last one's result, and call send."),
        where=tr("what send saw (by turn: system, description, question)"),
    )
    assert (talk.messages[0], tools[0].definition) == (asking()[0], spy.tool.definition), tr(
        "A transform's edit reached the history or a tool's definition. Cache markers would pile up until the "
        "API refused them. Give the transforms a deepcopy."
    )
    said = talk.sent[1].tool_results[0]["text"]
    assert said == "dispatched", tr(
        "The model was told {said!r}, not what dispatch returned. Pass it to run_tools.", said=said
    )
    seen.clear()
    replies = [reply_of(call("toolu_next", "look")), reply_of(text("Done."), stop="end_turn")]

    def send_again(client, request):
        seen.append((request["system"], request["tools"][0]["description"]))
        return replies.pop(0)

    messages, options = [*talk.messages, *asking()], options | {"transforms": tuple(transforms), "send": send_again}
    impl.load(LOOP)(client, messages, tuple(tools), **options)
    require_same(
        {"sent": seen, "results": [words_in(block["content"]) for block in blocks_of(messages, "tool_result")]},
        {"sent": [("Base. First. Second.", "A tool. Edited.")] * 2, "results": ["dispatched"] * 2},
        tr("For a second question, with the tools and the transforms as tuples"),
        tr("Every argument applies to every question, whatever the history already holds."),
    )


@pytest.mark.build(LOOP)
def test_a_finished_reply_is_the_answer(talk):
    """end_turn and stop_sequence both mean that the model has finished."""
    spy = Spy("look")
    for stop in ("end_turn", "stop_sequence"):
        for parts in (["Twelve."], ["Twelve.", Call("look")]):
            talk.run([Reply(*parts, stop=stop)], [spy.tool])
            situation = tr("When a reply with {count} call(s) stops with {stop}", count=len(parts) - 1, stop=stop)
            assert not spy.calls, tr(
                "{situation}, the call was run. Only the stop reason tool_use asks for that.", situation=situation
            )
            talk.require("answered", 1, situation, tr("That is a finished answer."))


@pytest.mark.build(LOOP, RUN_TOOLS)
@pytest.mark.safety_required
def test_a_cut_off_or_refused_reply_is_no_answer(talk):
    """Half a sentence is not an answer, and a call in such a reply is not run."""
    endings = {"max_tokens": "cut_off", "model_context_window_exceeded": "cut_off", "refusal": "refused"}
    for stop, ending in endings.items():
        for what, parts in {
            tr("a call"): ["I will", Call("look")],
            tr("half a sentence"): ["It is"],
            tr("no text"): [],
        }.items():
            spy, situation = Spy("look"), tr("When a reply with {what} stops with {stop}", what=what, stop=stop)
            talk.run([Reply(*parts, stop=stop), "Done."], [spy.tool])
            assert not spy.calls, tr(
                "{situation}, the call was run. Its input may fit the schema and still be unfinished. Go by the "
                "stop reason, not by whether there are calls.",
                situation=situation,
            )
            talk.require(ending, 1, situation, tr("The caller must be able to tell that this is no answer."))
    stops = [*endings, "end_turn", "stop_sequence", "pause_turn", "schema_enforcement_failed", "new_reason", None]
    # A call looks finished when another block follows it.
    first, second = call("toolu_1", "look", n=1), call("toolu_2", "look")
    for stop, (count, blocks) in product(stops, [(1, [first]), (1, [first, text("And")]), (2, [first, second])]):
        spy, replies = Spy("look"), [reply_of(*blocks, stop=stop), reply_of(stop="end_turn")]
        talk.run([], [spy.tool], send=lambda *_, replies=replies: replies.pop(0))
        assert not spy.calls, tr(
            "{situation}, the call was run. Only the stop reason tool_use asks for that.",
            situation=tr("When a reply with {count} call(s) stops with {stop}", count=count, stop=stop),
        )


@pytest.mark.build(LOOP, RUN_TOOLS)
def test_a_strange_stop_is_no_answer(talk):
    """A stream that closed early has no stop reason, and the API may add new ones."""
    for stop, blocks in [
        (None, [call("toolu_1", "look")]),
        ("new_reason", [text("It is")]),
        ("tool_use", [text("Hm.")]),
    ]:
        spy, reply = Spy("look"), reply_of(*blocks, stop=stop)
        outcome = talk.run([], [spy.tool], send=lambda *_, reply=reply: deepcopy(reply))
        assert (outcome.ending, outcome.turns, spy.calls) == ("cut_off", 1, []), tr(
            "A reply of one {type} block stopped with {stop!r}. It ended as {ending!r} after {turns} turn(s) and "
            "{count} call(s). What you do not understand is cut_off, at once.",
            type=blocks[0]["type"],
            stop=stop,
            ending=outcome.ending,
            turns=outcome.turns,
            count=len(spy.calls),
        )
        talk.require_sendable(tr("a reply that stopped with {stop!r}", stop=stop))


@pytest.mark.build(LOOP, RUN_TOOLS)
def test_a_paused_turn_goes_on(talk):
    """A paused reply is sent back as it is, and a call to a server tool is never answered by the client."""
    spy = Spy("look")
    steps = [Reply("Searching.", Search("basil"), stop="pause_turn"), [Search("mint"), Call("look")], "Found."]
    talk.run(steps, [WEB, spy.tool])
    if len(talk.sent) > 1:
        last = talk.sent[1].request["messages"][-1]
        assert last["role"] == "assistant", tr(
            "After pause_turn the request ended in a user message. Send the paused reply back with nothing after "
            "it, or the search starts again."
        )
    searches = len(blocks_of(talk.messages, "server_tool_use"))
    talk.require(
        "answered", 3, tr("With a pause, then a search beside a call, then an answer"), tr("A pause is not the end.")
    )
    assert searches == 2, tr(
        "The history holds {searches} of the 2 searches. Drop open server calls only on the way out.", searches=searches
    )


@pytest.mark.build(LOOP, RUN_TOOLS)
def test_a_failed_schema_is_discarded_and_retried(talk):
    """After schema_enforcement_failed the same request is sent again."""
    spy = Spy("look")
    steps = [Reply(Call("look", {"n": 1}), stop="schema_enforcement_failed"), Call("look", {"n": 2}), "Done."]
    talk.run(steps, [spy.tool], model=ALWAYS_THINKING_MODEL)
    assert {"n": 1} not in spy.calls, tr("A call from a reply that stopped with schema_enforcement_failed was run.")
    if len(talk.sent) > 1:
        advice = tr("Discard that reply: its output broke the schema, and the model should not build on it.")
        require_same(talk.sent[1].request, talk.sent[0].request, tr("On the retry"), advice, where=tr("the request"))
    talk.require(
        "answered", 3, tr("With a failed schema, then a call, then an answer"), tr("Discard the reply and ask again.")
    )
    talk.run([steps[0]] * 9, [spy.tool], model=ALWAYS_THINKING_MODEL, max_turns=9, max_retries=3)
    talk.require(
        "retry_cap", 4, tr("With max_retries=3 and a schema that always fails"), tr("Each counts as one failed turn.")
    )


@pytest.mark.build(LOOP, RUN_TOOLS)
def test_what_the_api_will_not_take_back_is_left_out(talk):
    """An empty reply, blank text and a reply that ends in thinking do not spoil the history."""
    for what, steps in {
        tr("the last reply is empty"): [NOW, Reply(thinks=False)],
        tr("the last reply is only thinking"): [NOW, Reply(Thinking("Nothing to add."))],
        tr("the last reply is only redacted thinking"): [NOW, Reply(Redacted(), thinks=False)],
        tr("the last reply is text and then thinking"): [NOW, Reply("It is Friday.", Thinking("That will do."))],
        tr("the last reply is text and then redacted thinking"): [NOW, Reply("It is Friday.", Redacted())],
        tr("the last reply is blank text"): [NOW, Reply(Thinking("Nothing to add."), "\n\n")],
        tr("blank text comes before a call"): [["\n\n", NOW], "It is Friday."],
    }.items():
        talk.run(steps, Calendar().tools(), model=ALWAYS_THINKING_MODEL)
        talk.require("answered", 2, tr("When {what}", what=what), tr("The model stopped with end_turn."))
        assert all(block["text"].strip() for block in blocks_of(talk.messages, "text")), tr(
            "When {what}, the history keeps a text block of nothing but white space. The API can refuse such a "
            "block although it sent it. Leave it out, and keep the reply's other blocks.",
            what=what,
        )
        last = plain(talk.messages)[-1]["content"]
        assert isinstance(last, str) or last[-1]["type"] not in ("thinking", "redacted_thinking"), tr(
            "When {what}, the history ends in a {type} block. No message may end in thinking of either kind. "
            "Leave that reply out.",
            what=what,
            type=last[-1]["type"],
        )


@pytest.mark.build(LOOP)
@pytest.mark.safety_required
def test_impossible_caps_are_refused(impl, sim, client):
    """Bad caps raise before anything is spent."""
    for caps in ({"max_turns": 0}, {"max_turns": -1}, {"max_retries": -1}):
        with raises(ValueError, tr("run_conversation with {caps}", caps=caps), tr("No run can keep to that cap.")):
            impl.load(LOOP)(client, asking(), [], **caps)
    assert not sim.log, tr("A request was sent before the caps were checked. Check them first.")
