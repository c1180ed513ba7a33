"""Stage 2: the right settings for every model, and thinking kept apart from the answer."""

from itertools import product

import pytest
from anthropic import DEFAULT_TIMEOUT, BadRequestError
from anthropic.types import Message

from dojo.checking.errors import raises
from dojo.checking.generators import FINAL_STOPS
from dojo.checking.tools import THINKING, call, plain, reply_of, require_same, text
from dojo.kit.models import BUDGET_THINKING_MODEL, DEFAULT_MODEL, EFFORTS, MODELS, model_facts
from dojo.language import tr
from dojo.sim import Fault, Redacted, Reply, Simulator, Thinking

from .experiments import FORMAT, TOOL, applied, request_for

BUDGET = "assistant/thinking.py::with_budget"
EFFORT = "assistant/thinking.py::with_effort"
WITHOUT = "assistant/thinking.py::without_thinking"
LEVEL = "assistant/thinking.py::with_thinking"
READ = "assistant/thoughts.py::read_thoughts"
REPLAY = "assistant/thoughts.py::replay"
CHAT = "assistant/thoughts.py::chat_with_thinking"

ADAPTIVE = {"type": "adaptive", "display": "summarized"}
REDACTED = {"type": "redacted_thinking", "data": "ZW5jcnlwdGVk"}


def require_request(result, wanted, situation, advice):
    """An empty `output_config` is as good as none, and a budget may ask for the summary that it gets anyway."""
    given = {name: value for name, value in plain(result).items() if (name, value) != ("output_config", {})}
    if given.get("thinking", {}).get("type") == "enabled" and given["thinking"].get("display") == "summarized":
        del given["thinking"]["display"]
    require_same(given, wanted, situation, advice, where="request")


@pytest.mark.build(BUDGET)
def test_a_budget_leaves_room_for_the_answer(impl, rng):
    """`max_tokens` is raised where the budget needs it, and is never lowered."""
    most = model_facts(BUDGET_THINKING_MODEL).max_output_tokens - 1024
    pairs = [(1024, 4000), (4096, 4000), (1024, 1024), (2000, 2001), (most, 10), (rng.randrange(1024, 9000), 6000)]
    for budget, max_tokens in pairs:
        request = request_for(BUDGET_THINKING_MODEL, max_tokens, system="Be brief.", thinking={"type": "disabled"})
        if budget % 1024:
            request["thinking"] = {"type": "enabled", "budget_tokens": 3000, "display": "omitted"}
        request["output_config"] = {"format": FORMAT, "effort": "low"}
        thinking = {"type": "enabled", "budget_tokens": budget}
        require_request(
            applied(impl.load(BUDGET), request, budget),
            {**request, "thinking": thinking, "max_tokens": max(max_tokens, budget + 1024)},
            tr("With a budget of {budget} and max_tokens {max_tokens}", budget=budget, max_tokens=max_tokens),
            tr(
                "Thinking and the answer share max_tokens: use the larger of it and budget + ANSWER_ROOM. "
                "Keep the rest."
            ),
        )


@pytest.mark.build(BUDGET)
def test_a_budget_that_the_api_refuses_is_caught(impl):
    """A budget out of range, or for a model that takes none, raises ValueError."""
    most = model_facts(BUDGET_THINKING_MODEL).max_output_tokens - 1024
    for budget in (800, 1023, 0, most + 1):
        with raises(
            ValueError,
            tr("A budget of {budget}", budget=budget),
            tr("On this model a budget is from 1024 to {most}.", most=most),
        ):
            impl.load(BUDGET)(request_for(BUDGET_THINKING_MODEL), budget)
    for model in MODELS.values():
        if "enabled" in model.thinking_types:
            impl.load(BUDGET)(request_for(model.id), 2048)
        else:
            with raises(
                ValueError,
                tr("A budget for {id}", id=model.id),
                tr("That is a 400. Look at the model's thinking_types."),
            ):
                impl.load(BUDGET)(request_for(model.id), 2048)


@pytest.mark.build(EFFORT, BUDGET)
def test_effort_takes_the_form_of_each_model(impl):
    """Every effort on every model of the table gives adaptive thinking, a budget, or ValueError."""
    with_effort, budgets = impl.load(EFFORT), {"low": 1024, "medium": 2048, "high": 4096}
    for model in MODELS.values():
        adaptive = "adaptive" in model.thinking_types
        for effort in (*EFFORTS, "extreme"):
            request, situation = (
                request_for(model.id),
                tr("With the effort {effort!r} on {id}", effort=effort, id=model.id),
            )
            if effort not in (model.efforts if adaptive else budgets):
                with raises(
                    ValueError,
                    tr("The effort {effort!r} on {id}", effort=effort, id=model.id),
                    tr("That model has no such level."),
                ):
                    with_effort(request, effort)
                continue
            if adaptive:
                changes = {"thinking": ADAPTIVE, "output_config": {"effort": effort}}
            else:
                thinking = {"type": "enabled", "budget_tokens": budgets[effort]}
                changes = {"thinking": thinking, "max_tokens": max(4000, budgets[effort] + 1024)}
            advice = tr(
                "This model takes the types {thinking_types}. Choose the form by that, not by its name.",
                thinking_types=model.thinking_types,
            )
            require_request(applied(with_effort, request, effort), request | changes, situation, advice)


@pytest.mark.build(EFFORT)
def test_effort_keeps_the_rest_of_the_request(impl):
    """An output format and a forced tool survive, and earlier settings are replaced."""
    request = request_for(
        DEFAULT_MODEL,
        tools=[TOOL],
        tool_choice={"type": "any"},
        thinking={"type": "enabled", "budget_tokens": 2000},
        output_config={"format": FORMAT, "effort": "max"},
    )
    require_request(
        applied(impl.load(EFFORT), request, "low"),
        {**request, "thinking": ADAPTIVE, "output_config": {"format": FORMAT, "effort": "low"}},
        tr("For a request that has other settings"),
        tr("Replace thinking whole, but merge into output_config: it also carries the format of structured answers."),
    )


@pytest.mark.build(WITHOUT, EFFORT)
def test_off_is_as_little_as_the_model_allows(impl):
    """Thinking is disabled where it can be, and at the lowest effort elsewhere."""
    for model in MODELS.values():
        for config in ({}, {"effort": "max"}, {"effort": "low"}, {"effort": "max", "format": FORMAT}):
            request = request_for(model.id, **({"thinking": ADAPTIVE, "output_config": config} if config else {}))
            kept = {"format": FORMAT} if "format" in config else {}
            if "disabled" in model.thinking_types:
                wanted = request_for(model.id, thinking={"type": "disabled"}) | (
                    {"output_config": kept} if kept else {}
                )
                advice = tr("Say disabled, since silence may mean on. Take out the effort, and only that.")
            else:
                wanted = request_for(model.id, thinking=ADAPTIVE, output_config={**kept, "effort": model.efforts[0]})
                advice = tr("This model refuses disabled, so give it its lowest effort.")
            situation = tr("On {id}, with {value} in output_config", id=model.id, value=list(config))
            require_request(applied(impl.load(WITHOUT), request), wanted, situation, advice)


@pytest.mark.build(LEVEL, WITHOUT, EFFORT, BUDGET)
def test_a_level_picks_the_setting(impl, client):
    """Off, an effort and a budget each give a request that the API accepts. An argument of None counts as absent."""
    for model, level, target, arguments in [
        (DEFAULT_MODEL, "off", WITHOUT, ()),
        (DEFAULT_MODEL, "high", EFFORT, ("high",)),
        (BUDGET_THINKING_MODEL, "high", EFFORT, ("high",)),
        (BUDGET_THINKING_MODEL, 4096, BUDGET, (4096,)),
    ]:
        result = applied(impl.load(LEVEL), request_for(model), level)
        wanted = impl.load(target)(request_for(model), *arguments)
        require_same(
            result,
            wanted,
            tr("At {level!r} on {model}", level=level, model=model),
            tr("Hand it to {value}.", value=target.partition("::")[2]),
        )
        client.messages.create(**result)
    for model, level in [(DEFAULT_MODEL, "off"), (DEFAULT_MODEL, "high"), (BUDGET_THINKING_MODEL, 4096)]:
        result = impl.load(LEVEL)(request_for(model, tool_choice=None, output_config=None), level)
        require_same(
            {name: value for name, value in result.items() if value not in (None, {})},
            {name: value for name, value in impl.load(LEVEL)(request_for(model), level).items() if value != {}},
            tr("With tool_choice=None and output_config=None"),
            tr("Treat an argument whose value is None as absent."),
        )


@pytest.mark.build(READ)
@pytest.mark.safety_required
def test_thinking_is_logged_apart_from_the_answer(impl):
    """A reply may hold any mix of thinking, empty thinking, redacted thinking, calls and text."""
    first, second = ({**THINKING, "thinking": words} for words in ("Try 6.", "No, 7."))
    cases = [
        ([first, text("It is 7.")], "It is 7.", ["Try 6."], 0),
        ([text("It is "), text("7.")], "It is 7.", [], 0),
        ([THINKING, text("7")], "7", [], 0),
        (
            [REDACTED, first, REDACTED, text("So"), second, text("7"), call("toolu_1", "a")],
            "So\n7",
            ["Try 6.", "No, 7."],
            2,
        ),
        ([], "", [], 0),
        ([first], "", ["Try 6."], 0),
        ([REDACTED], "", [], 1),
        ([THINKING, REDACTED, THINKING], "", [], 1),
        ([first, text("\n")], "\n", ["Try 6."], 0),
        ([first, call("toolu_1", "a")], "", ["Try 6."], 0),
        ([text("7"), second], "7", ["No, 7."], 0),
    ]
    stops = (*FINAL_STOPS, "tool_use", "pause_turn")
    # Every reply is read before any is judged, so that one call cannot change what an earlier one returned.
    read = [(case, stop, impl.load(READ)(reply_of(*case[0], stop=stop))) for case, stop in product(cases, stops)]
    for (blocks, answer, thinking, redacted), stop, found in read:
        require_same(
            {"text": found.text, "thinking": found.thinking, "redacted": found.redacted},
            {"text": answer, "thinking": thinking, "redacted": redacted},
            tr("For a reply of {kinds} that stopped with {stop}", kinds=[block["type"] for block in blocks], stop=stop),
            tr("Pick blocks by their type. Only text is for the user, and only readable thinking is for the log."),
        )


@pytest.mark.build(READ)
def test_hidden_thinking_is_counted(impl, rng):
    """The tokens come from the usage, whose details may be missing."""
    for tokens, blocks in [(rng.randrange(50, 900), [THINKING]), (0, [THINKING]), (7, [REDACTED]), (9, [])]:
        data = reply_of(*blocks, text("7"), tokens=(10, tokens + 5)).to_dict()
        if tokens:
            data["usage"]["output_tokens_details"] = {"thinking_tokens": tokens}
        found = impl.load(READ)(Message.model_validate(data)).thinking_tokens
        assert found == tokens, tr(
            "The usage reports {value} thinking tokens, but you give {found}. Thinking is billed even when its "
            "text is empty, so read usage.output_tokens_details, and give 0 if that is None.",
            value=tokens,
            found=found,
        )


@pytest.mark.build(REPLAY)
def test_a_reply_is_replayed_exactly(impl):
    """Every block goes back in its place, empty and redacted thinking included."""
    spaced = {**THINKING, "thinking": " Try 6.\n"}
    for blocks in ([THINKING, text("7")], [REDACTED, call("toolu_1", "a")], [spaced, text("So"), REDACTED, text("7")]):
        turn = plain(impl.load(REPLAY)(reply_of(*blocks)))
        if isinstance(turn, dict):
            turn["content"] = [{k: v for k, v in block.items() if v is not None} for block in turn.get("content", [])]
        require_same(
            turn,
            {"role": "assistant", "content": blocks},
            tr("For a reply made of {value}", value=[block["type"] for block in blocks]),
            tr("Thinking is signed, so a block that is dropped, moved or edited can be a 400. Use reply.to_param()."),
            where="turn",
        )


@pytest.mark.build(REPLAY)
def test_a_reply_without_an_answer_is_not_replayed(impl):
    """An empty reply, and one that ends in thinking, give None. An answer that was cut off is still a turn."""
    for blocks in ([], [THINKING], [REDACTED], [text("So"), THINKING], [text("So"), REDACTED], [THINKING, REDACTED]):
        assert impl.load(REPLAY)(reply_of(*blocks, stop="max_tokens")) is None, tr(
            "A reply made of {value} should give None. A turn that is empty or ends in thinking makes every "
            "later request a 400, so look at the last block.",
            value=[block["type"] for block in blocks],
        )
    assert impl.load(REPLAY)(reply_of(THINKING, text("It is"), stop="max_tokens")) is not None, tr(
        "A reply that was cut off inside its text gave None. It can be sent back, and the user has seen it. "
        "Decide by the last block, not by stop_reason."
    )
    advice = tr("The API refuses blank text in a request. Leave it out first, and then look at the blocks that remain.")
    for blocks in ([text("\n\n")], [THINKING, text("")], [REDACTED, text("\u3000\t"), text(" ")]):
        assert impl.load(REPLAY)(reply_of(*blocks)) is None, advice
    turn = plain(impl.load(REPLAY)(reply_of(THINKING, text(" \n"), call("toolu_1", "a"))))
    assert turn and [block["type"] for block in turn["content"]] == ["thinking", "tool_use"], advice


@pytest.mark.build(CHAT, REPLAY, LEVEL, EFFORT, BUDGET)
def test_chat_sends_the_level_and_keeps_the_reply(impl, sim, client, model):
    """The level and the options are sent, and the history gains the whole reply."""
    for level, options in [("low", {"stop_sequences": []}), (2048, {"model": BUDGET_THINKING_MODEL})]:
        sim.script([Thinking("Hm."), Redacted(), "Because."])
        messages = [{"role": "user", "content": "Why?"}]
        reply = impl.load(CHAT)(client, messages, level, max_tokens=5000, tools=[TOOL], system=None, **options)
        wanted = impl.load(LEVEL)(request_for(model, 5000, tools=[TOOL]) | options, level)
        advice = tr(
            "Send every option that is not None, even an empty one, and pass the request through with_thinking."
        )
        sent = {name: value for name, value in sim.log[-1].request.items() if name != "stream"}  # either way will do
        require_same(sent, wanted, tr("At the level {level!r}", level=level), advice, where="request")
        require_same(
            plain(messages[1:]),
            [plain(impl.load(REPLAY)(reply))],
            tr("After one reply"),
            tr("Append replay(reply) to the caller's own list."),
            where="messages[1:]",
        )


@pytest.mark.build(CHAT, REPLAY, LEVEL, EFFORT)
def test_chat_leaves_the_history_usable(impl, sim, client):
    """A reply cut off inside its thinking, a failed request and a blank reply add nothing."""
    sim.script([Thinking(tokens=900), "Because."], Fault(400))
    messages = [{"role": "user", "content": "Why?"}]
    reply = impl.load(CHAT)(client, messages, "high", model=DEFAULT_MODEL, max_tokens=100)
    assert len(messages) == 1 and reply.stop_reason == "max_tokens", tr(
        "With max_tokens=100 the reply ends inside its thinking. Return it, but append nothing when replay gives None."
    )
    with raises(BadRequestError, tr("A refused request"), tr("Let the SDK's error reach the caller.")):
        impl.load(CHAT)(client, messages, "high", model=DEFAULT_MODEL)
    assert len(messages) == 1, tr("The request failed, yet the history changed. Append only after a reply has come.")
    sim.script(Reply("\n\n", thinks=False), "Because.")
    for question in ("Are you there?", "Why?"):
        messages.append({"role": "user", "content": question})
        impl.load(CHAT)(client, messages, "low", model=DEFAULT_MODEL)


@pytest.mark.build(CHAT, REPLAY, LEVEL, BUDGET)
def test_a_large_budget_is_streamed(impl):
    """A conversation of two questions has a budget of 24,000 tokens."""
    sim = Simulator().script([Thinking("Hm."), "Because."], "Yes.")
    # The SDK makes its test only for a client that has the default timeout.
    client, messages = sim.client().with_options(timeout=DEFAULT_TIMEOUT), []
    advice = tr("A budget of 24,000 raises max_tokens above 21,333. Send such a request with client.messages.stream.")
    for question, answer in [("Why?", "Because."), ("Are you sure?", "Yes.")]:
        messages.append({"role": "user", "content": question})
        try:
            reply = impl.load(CHAT)(client, messages, 24_000, model=BUDGET_THINKING_MODEL)
        except ValueError as error:
            raise AssertionError(advice) from error
        assert reply.content[-1].text == answer, advice
        assert sim.log[-1].request["thinking"]["budget_tokens"] == 24_000, advice
