"""Stage 2: the prefix stays the same, and the breakpoints are in the right places."""

from copy import deepcopy
from datetime import datetime

import pytest
from anthropic.types import TextBlock, ToolUseBlock

from dojo.checking.caching import breakpoints, first_difference, long_text, positions, tool, unmarked
from dojo.language import tr

CACHING = "assistant/caching.py"
PREFIX = "assistant/prefix.py"
OLD = {"cache_control": {"type": "ephemeral"}}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def request_of(model, **parts):
    return {"model": model, "max_tokens": 2048, "messages": [{"role": "user", "content": "Hello?"}], **parts}


def require_marked(impl, request, wanted, why, **options):
    given = deepcopy(request)
    marked = impl.load(f"{CACHING}::with_caching")(given, **options)
    assert given == request, tr(
        "with_caching changed the caller's `{given}`. Markers written there stay for every later request. Copy "
        "each list and dict that you change, not only the outer one.",
        given=first_difference(given, request),
    )
    wanted = dict.fromkeys(wanted, options.get("ttl", "5m"))
    assert breakpoints(marked) == wanted, tr(
        "The breakpoints should be {wanted}, but are {marked}. {why}",
        wanted=wanted,
        marked=breakpoints(marked),
        why=why,
    )
    changed = first_difference(unmarked(request), unmarked(marked))
    assert changed is None, tr(
        "`{changed}` differs in more than its marker. Caching must not change what Claude reads.", changed=changed
    )
    return marked


@pytest.mark.build(CACHING)
def test_the_last_tool_and_the_system_prompt_are_marked(impl, client, model):
    """The system prompt is a string, and then a list; the lifetime is the default, and then an hour."""
    tools = [tool("search"), tool("list_notes")]
    why = tr("One on the question caches a prefix that no other question shares.")
    for system, last, options in [("Be brief.", 0, {}), ([text("Be brief."), text("Be kind.")], 1, {"ttl": "1h"})]:
        request = request_of(model, tools=tools, system=system)
        client.messages.create(**require_marked(impl, request, ["tools.1", f"system.{last}"], why, **options))


@pytest.mark.build(CACHING)
def test_a_missing_part_gets_no_marker(impl, client, model):
    """The tools or the system prompt are absent or empty."""
    for parts, wanted in [
        ({"system": "Be brief."}, ["system.0"]),
        ({"tools": [tool("search")]}, ["tools.0"]),
        ({}, []),
        ({"tools": [], "system": ""}, []),
        ({"system": []}, []),
    ]:
        why = tr("This request has {value}, and the API refuses a marker on empty text.", value=parts)
        require_marked(impl, request_of(model, **parts), [*wanted, "messages.0.content.0"], why, conversation=True)
        marked = require_marked(impl, request_of(model, **parts), wanted, why)
        if not all(parts.values()):
            client.messages.create(**marked)


@pytest.mark.build(CACHING)
def test_old_markers_are_dropped(impl, model):
    """A request comes with markers everywhere, and with data that only looks like one."""
    header = tool("set_header") | {"input_schema": {"type": "object", "properties": {"cache_control": {}}}}
    arguments = {"cache_control": "no-store"}
    calls = [
        TextBlock(type="text", text="Let me look."),
        ToolUseBlock(type="tool_use", id="toolu_1", name="search", input={}),
        {"type": "tool_use", "id": "toolu_2", "name": "set_header", "input": arguments, **OLD},
    ]
    results = [
        {"type": "tool_result", "tool_use_id": "toolu_1", "content": [text("Found.", **OLD)]},
        {"type": "tool_result", "tool_use_id": "toolu_2", "content": "Set.", **OLD},
    ]
    turns = [("user", [text("Hello?", **OLD)]), ("assistant", calls), ("user", results)]
    messages = [{"role": role, "content": content} for role, content in turns]
    parts = {"tools": [tool("search") | OLD, header], "system": [text("Be brief.", **OLD), text("Be kind.")]}
    request = request_of(model, messages=messages, **parts, **OLD)
    why = tr(
        "Drop every old marker, since they count towards the limit, and give each new one the ttl. A "
        "top-level marker is shown on the last block, where it lands."
    )
    require_marked(impl, request, ["tools.1", "system.1"], why, ttl="1h")
    # messages.create takes the tools as a tuple too.
    require_marked(impl, request | {"tools": tuple(parts["tools"])}, ["tools.1", "system.1"], why, ttl="1h")
    require_marked(impl, request, ["tools.1", "system.1", "messages.2.content.1"], why, ttl="1h", conversation=True)

    shared = text("Be brief.")
    request = request_of(model, system=[shared], messages=[{"role": "user", "content": [shared, text("Hello?")]}])
    why = tr("One dict is in both the system prompt and a message, and deepcopy keeps it as one. Mark a new dict.")
    require_marked(impl, request, ["system.0"], why)

    document = {"type": "document", "source": {"type": "content", "content": [text("Mint spreads.", **OLD)]}}
    request = request_of(model, messages=[{"role": "user", "content": [document, text("Hello?")]}])
    given = deepcopy(request)
    sent = impl.load(f"{CACHING}::with_caching")(given)["messages"][0]["content"][0]
    assert sent["source"]["content"] == [text("Mint spreads.")] and given == request, tr(
        "A document has a marked block in its source's content. Remove that marker too, in your copy only."
    )


@pytest.mark.build(CACHING)
def test_a_new_question_reads_the_prefix(impl, client, model):
    """Two different questions share one long system prompt."""
    with_caching, usages = impl.load(f"{CACHING}::with_caching"), []
    for question in ("What is rule 1?", "And rule 2?"):
        request = request_of(model, system=long_text(model), messages=[{"role": "user", "content": question}])
        usages.append(client.messages.create(**with_caching(request)).usage)
    assert usages[1].cache_read_input_tokens == usages[0].cache_creation_input_tokens > 0, tr(
        "The first request wrote {cache_creation_input_tokens} tokens, and the second read "
        "{cache_read_input_tokens}. An entry is written only at a breakpoint. Is yours before the question?",
        cache_creation_input_tokens=usages[0].cache_creation_input_tokens,
        cache_read_input_tokens=usages[1].cache_read_input_tokens,
    )


@pytest.mark.build(PREFIX)
def test_everything_reaches_claude(impl, client, model, rng):
    """A request is built with every argument, and with none of the optional ones."""
    build_request = impl.load(f"{PREFIX}::build_request")
    sources = [
        {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": data}}
        for data in ("Mint spreads.", "Basil is green.")
    ]
    now, asker = datetime(2027, 1, rng.randint(1, 28), 9, 30), {"name": "山田 花子", "team": "Night shift"}
    everything = {"sources": sources, "tools": [tool("search"), tool("list_notes")], "asker": asker, "now": now}
    alone = [({"now": now}, [now.isoformat()]), ({"asker": asker}, asker.values()), ({"sources": sources}, [])]
    for options, facts in [(everything, [*asker.values(), now.isoformat()]), *alone, ({}, [])]:
        given = deepcopy(options)
        request = build_request("Be brief.", "What grows?", **given)
        assert given == options, tr(
            "build_request changed its argument `{given}`.", given=first_difference(given, options)
        )
        assert not breakpoints(request), tr("build_request should set no marker. That is with_caching's job.")
        assert request["model"] == model, tr(
            "The model should be default_model(), not {model}.", model=request["model"]
        )
        assert [message["role"] for message in request["messages"]] == ["user"], tr("Expected one user message.")
        blocks = list(positions(request))
        for part, wanted in [("system", "Be brief."), *(("messages", fact) for fact in ["What grows?", *facts])]:
            assert any(wanted in block.get("text", "") for path, block in blocks if path.startswith(part)), tr(
                "{wanted!r} should be in the text of `{part}`. Move what changes to the end, but do not lose it.",
                wanted=wanted,
                part=part,
            )
        found = [block for _, block in blocks if block.get("type") == "document"]
        assert found == options.get("sources", []), tr("The sources should be in the message, unchanged and in order.")
        offered, wanted = request.get("tools") or [], options.get("tools", [])
        assert len(offered) == len(wanted) and all(one in offered for one in wanted), tr(
            "Offer each tool once, as it is."
        )
        if len(options) != 1:
            client.messages.create(**request)


@pytest.mark.build(PREFIX)
def test_the_shared_part_is_the_same_for_everyone(impl):
    """Each argument that belongs to one question is added in turn."""
    build_request = impl.load(f"{PREFIX}::build_request")
    tools = [tool("search")]
    bare = build_request("Be brief.", "Hello?", tools=tools)
    for name, value in [("now", datetime(2027, 1, 4)), ("asker", {"name": "Mara"}), ("sources", [text("Mint.")])]:
        request = build_request("Be brief.", "Goodbye?", tools=tools, **{name: value})
        for part in ("tools", "system"):
            assert request.get(part) == bare.get(part), tr(
                "With `{name}` and another question, `{part}` became {part2!r:.120}. One changed character "
                "before a breakpoint is a miss, so put what varies in the user message.",
                name=name,
                part=part,
                part2=request.get(part),
            )


@pytest.mark.build(PREFIX)
def test_the_order_of_tools_does_not_matter(impl, rng):
    """The same tools are passed in several orders, as they might come from a set or from plugins."""
    build_request = impl.load(f"{PREFIX}::build_request")
    tools = [tool(name) for name in ("search", "list_notes", "read_note", "today")]
    orders = [tools, tools[::-1], rng.sample(tools, 4)]
    sent = [[one["name"] for one in build_request("Be brief.", "Hello?", tools=order)["tools"]] for order in orders]
    for order in sent:
        assert order == sent[0], tr(
            "The same tools went out as {sent} and as {order}. Tools come first in the prefix, so another order "
            "loses the whole cache. Give them an order of their own.",
            sent=sent[0],
            order=order,
        )
