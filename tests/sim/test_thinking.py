import pytest

from dojo.sim import Call, Forever, Redacted, Simulator, Thinking

from .building import MARK, answers, assistant, kinds, post, said, text, tool, user

SETTINGS = {"tools": [tool()], "system": "Be brief."}


@pytest.fixture
def history(sim):
    """Three turns of calls, each with a thinking block and a redacted one."""
    sim.script(Forever([Thinking(), Redacted(), Call("look")]))
    messages = [user("Go")]
    for _ in range(3):
        exchange = post(sim, *messages, **SETTINGS)
        messages += [said(exchange), answers(exchange)]
    return messages


def refusal(history, **changes):
    exchange = post(Simulator(), *history, **SETTINGS | changes)
    return exchange.error and exchange.error["message"]


def without_thinking(history, *positions):
    return [assistant(m["content"][-1]) if n in positions else m for n, m in enumerate(history)]


def test_thinking_follows_the_model_and_is_billed_even_when_hidden(sim):
    hidden = post(sim)
    assert hidden.response["content"][0]["thinking"] == ""
    assert 0 < hidden.usage["output_tokens_details"]["thinking_tokens"] < hidden.usage["output_tokens"]
    assert post(sim, thinking={"type": "adaptive", "display": "summarized"}).response["content"][0]["thinking"]
    assert kinds(post(sim, model="claude-sonnet-4-6")) == ["text"]
    assert post(sim, output_config={"effort": "high"}).seconds > hidden.seconds
    assert kinds(post(sim, max_tokens=10)) == ["thinking"]


def test_an_exact_replay_is_accepted_by_any_simulator_whatever_the_markers_and_options(history):
    assert not refusal(history)
    assert not refusal(history, system=[text("Be brief.", **MARK)], tool_choice={"type": "none"}, max_tokens=99)


@pytest.mark.parametrize(
    ("position", "key", "phrase"),
    [(0, "signature", "Invalid `signature`"), (0, "thinking", "cannot be modified"), (1, "data", "Invalid `data`")],
)
def test_an_edited_block_is_refused(history, position, key, phrase):
    history[-2]["content"][position][key] += "x"
    assert phrase in refusal(history)


@pytest.mark.parametrize("order", [(0, 2), (1, 2), (1, 0, 2)])
def test_the_latest_blocks_cannot_be_reordered_or_partly_dropped(history, order):
    history[-2] = assistant(*(history[-2]["content"][n] for n in order))
    assert "cannot be modified" in refusal(history)


def test_blocks_are_bound_to_what_came_before(history):
    assert "different conversation" in refusal(history, system="It is noon.")
    assert "different conversation" in refusal(history, tools=[])
    assert "different conversation" in refusal([user("Stop"), *history[1:]])
    assert not refusal(history, system="It is noon.", model="claude-sonnet-5-6")


def test_the_oldest_the_newest_or_all_may_be_left_out_but_none_between(history):
    for positions in ((1,), (5,), (1, 3, 5)):
        assert not refusal(without_thinking(history, *positions))
    assert "different conversation" in refusal(without_thinking(history, 3))


def test_an_older_model_binds_nothing(sim):
    old = {"model": "claude-sonnet-4-6", "thinking": {"type": "adaptive"}}
    first = post(sim, user("Hi"), **old)
    assert kinds(first) == ["thinking", "text"]
    assert post(sim, user("Other"), said(first), user("More"), **old).status == 200


def test_a_reply_cut_off_in_its_thinking_cannot_be_replayed(sim):
    first = post(sim, user("Hi"), max_tokens=10)
    assert "final block" in post(sim, user("Hi"), said(first), user("More")).error["message"]
