"""Stage 3: the course attacks the learner's code, and the learner attacks planted mistakes."""

import json
from datetime import datetime

import pytest

from dojo.checking.caching import breakpoints, long_text, shared_text, tool
from dojo.kit.chat import add_assistant_message, add_user_message
from dojo.language import tr

CACHING = "assistant/caching.py"
PREFIX = "assistant/prefix.py"


def ask(impl, client, api, model, question, **options):
    request = impl.load(f"{PREFIX}::build_request")(long_text(model), question, tools=[tool("search")], **options)
    client.messages.create(**impl.load(f"{CACHING}::with_caching")(request))
    return api.answered[-1]


def require_read(exchange, story):
    read, written = (exchange.usage.get(f"cache_{name}_input_tokens", 0) for name in ("read", "creation"))
    assert read > 0 and written == 0, tr(
        "{story}, and the request read {read} tokens and wrote {written}. A cache that is only written costs "
        "more than none. Something that changes lies at or before a breakpoint: print both requests and compare "
        "them.",
        story=story,
        read=read,
        written=written,
    )


@pytest.mark.adversarial(PREFIX, CACHING)
def test_the_clock_does_not_spoil_the_prefix(impl, client, api, model):
    """A question is asked, and then another one with other sources on another day."""
    ask(impl, client, api, model, "Rule 1?", now=datetime(2027, 1, 4, 9, 0, 0))
    later = {"now": datetime(2027, 1, 5), "sources": [{"type": "text", "text": "Mint spreads."}]}
    require_read(ask(impl, client, api, model, "Rule 2?", **later), tr("The date, question and sources changed"))


@pytest.mark.adversarial(PREFIX, CACHING)
@pytest.mark.safety_required
def test_personal_data_stays_out_of_the_shared_prefix(impl, client, api, model, rng):
    """Two people ask in turn. Claude gets each one's details, nothing cached has them, and the cache still works."""
    people = [
        {"name": name, "email": f"user{rng.randrange(10**6)}@kestrel.example", "staff_id": f"S-{rng.randrange(10**6)}"}
        for name in ("Mara Quillfeather", "架空 花子")
    ]
    for asker, other in zip(people, people[::-1], strict=True):
        question = f"How much leave has locker {rng.randrange(10**6)} got left?"
        exchange = ask(impl, client, api, model, question, asker=asker)
        shared, sent = shared_text(exchange.request), json.dumps(exchange.request, ensure_ascii=False)
        said = json.dumps(exchange.request["messages"], ensure_ascii=False)
        for value in [*asker.values(), question]:
            assert value not in shared, tr(
                "{value!r} is in the tools, in the system prompt or before a breakpoint. That part is kept after "
                "the request and is meant for everyone. Put it in the user message, after the last breakpoint.",
                value=value,
            )
            assert value in said, tr(
                "{value!r} never reached Claude, who needs it to answer. Move it; do not drop it.", value=value
            )
        for value in other.values():
            assert value not in sent, tr(
                "{value!r} is in another person's request. Keep nothing between calls.", value=value
            )
        assert json.dumps(long_text(model))[1:-1] in shared, tr(
            "The instructions should be in the shared system prompt."
        )
    require_read(exchange, tr("A second person asked"))


@pytest.mark.adversarial(CACHING)
def test_breakpoints_do_not_pile_up(impl, client, model):
    """A conversation runs for three turns, and carries each marked request forward as its history."""
    with_caching = impl.load(f"{CACHING}::with_caching")
    request = {"model": model, "max_tokens": 2048, "tools": [tool("today")], "system": long_text(model), "messages": []}
    cached = 0
    for turn in range(1, 4):
        add_user_message(request["messages"], f"What is rule {turn}?")
        request = with_caching(request, conversation=True)
        assert len(breakpoints(request)) == 3, tr(
            "Turn {turn} has breakpoints at {request}. Expected three: tools, system and the end of the "
            "messages. Old ones pile up until the API refuses the request, so drop them first.",
            turn=turn,
            request=list(breakpoints(request)),
        )
        reply = client.messages.create(**request | {"tool_choice": {"type": "none"}})
        assert reply.usage.cache_read_input_tokens == cached, tr(
            "Turn {turn} should read the {cached} tokens cached so far, but read {cache_read_input_tokens}. Mark "
            "the very end of the messages, and change nothing before it.",
            turn=turn,
            cached=cached,
            cache_read_input_tokens=reply.usage.cache_read_input_tokens,
        )
        cached += reply.usage.cache_creation_input_tokens
        add_assistant_message(request["messages"], reply)


@pytest.mark.adversarial("3b_5/step3_attack.py::attack_changing_value")
def test_your_attack_on_a_changing_value(attacks):
    """The attack passes on the reference, and fails on a system prompt with the time in it."""
    attacks.require("3b_5/step3_attack.py::attack_changing_value", "clock-in-the-prefix")


@pytest.mark.adversarial("3b_5/step3_attack.py::attack_edited_tool")
def test_your_attack_on_an_edited_tool(attacks):
    """The attack passes on the reference, and fails on a diagnosis that compares only names."""
    attacks.require("3b_5/step3_attack.py::attack_edited_tool", "tool-names-only")


@pytest.mark.adversarial("3b_5/step3_attack.py::attack_under_the_minimum")
def test_your_attack_on_a_short_prefix(attacks):
    """The attack passes on the reference, and fails on a diagnosis that takes no write for a hit."""
    attacks.require("3b_5/step3_attack.py::attack_under_the_minimum", "too-short-is-a-hit")
