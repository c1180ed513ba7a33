"""Stage 2: the same promises hold for any history, any personal data and any change to the prefix."""

import json
from contextlib import suppress
from copy import deepcopy
from datetime import UTC, datetime
from itertools import cycle, product

import pytest
from anthropic.types import ThinkingBlock

from dojo.checking import contracts, generators
from dojo.checking.api_generators import REPLY_BLOCKS
from dojo.checking.caching import ASKER_FIELDS, breakpoints, positions, shared_text, tool, unmarked, usage_of
from dojo.checking.retrieval import require_as_documented
from dojo.checking.tools import THINKING, call, text
from dojo.kit.models import ALWAYS_THINKING_MODEL, DEFAULT_MODEL, WEB_SEARCH_NAME, WEB_SEARCH_TYPE
from dojo.language import tr

from .inputs import require_diagnosis

CACHING = "assistant/caching.py"
PREFIX = "assistant/prefix.py"
DIAGNOSE = "assistant/cache_diagnosis.py::diagnose"
DAY = 24 * 3600
OLD = {"cache_control": {"type": "ephemeral"}}
MINUTES = {"cache_control": {"type": "ephemeral", "ttl": "5m"}}
HOUR = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}


@pytest.mark.build(CACHING)
def test_any_history_can_be_marked(impl, model, rng):
    """A long history ends in each kind of block. Only the markers change, and later calls leave each result alone."""
    with_caching, results = impl.load(f"{CACHING}::with_caching"), []
    tools = [*map(tool, generators.many_names(rng, 11)), {"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME}]
    shared = {"model": model, "max_tokens": 9, "tools": tools, "stop_sequences": [], "metadata": {"user_id": "7"}}
    endings = [[], [call("toolu_1", "a")], [THINKING], [ThinkingBlock(**THINKING)], [text("")]]
    endings.append([{"type": "redacted_thinking", "data": "x"}, text("")])
    endings += [[block] for block in REPLY_BLOCKS if block["type"] in ("server_tool_use", "web_search_tool_result")]
    for n, ending in enumerate(endings):
        system, ttl = (
            [f" {generators.long_text(20_000)}{generators.MESSY_TEXT}", [text("Same.") for _ in range(6)]][n % 2],
            ["5m", "1h"][n // 3 % 2],
        )
        messages = [
            *generators.long_history(12),
            {"role": "assistant", "content": [text(generators.MESSY_TEXT), *ending]},
        ]
        request = {**shared, "system": system, "messages": messages}
        with contracts.untouched(request=request, earlier_result=results[-1:]):
            marked = with_caching(request, ttl=ttl, conversation=True)
        results.append(marked)
        require_as_documented(unmarked(marked), unmarked(request), "with_caching", ending)
        last = [] if marked.get("cache_control") else [f"messages.24.content.{int(n == 1 or n > 5)}"]
        wanted = dict.fromkeys(["tools.11", f"system.{n % 2 * 5}", *last], ttl)
        found = breakpoints({**marked, "cache_control": None})
        assert found == wanted and (last or marked["cache_control"].get("ttl", "5m") == ttl), tr(
            "The history ends in {ending}. With ttl={ttl!r}, the blocks that you mark are {found}, not {wanted}. "
            "Mark the last tool and the last system block. For the history, a top-level marker with the ttl finds its "
            "own place, and the API refuses one on thinking or on empty text.",
            ending=messages[-1]["content"],
            ttl=ttl,
            found=found,
            wanted=wanted,
        )
    contracts.require_repeatable(lambda: with_caching({**shared, "system": "Hi.", "messages": []}), "with_caching")


@pytest.mark.build(CACHING)
@pytest.mark.safety_required
def test_no_message_is_cached_unasked(impl, model):
    """Messages are short, long, many or marked on every type of block, with and without tools and a system prompt."""
    with_caching, both = impl.load(f"{CACHING}::with_caching"), text("In the system prompt and in a message.")
    marked_blocks = [text("Mara") | OLD, text("Mara") | HOUR, text("Mara")]
    document = {"type": "document", "source": {"type": "content", "content": marked_blocks}, **HOUR}
    found = {"type": "search_result", "source": "a", "title": "a", "content": marked_blocks}
    files = [
        {"type": kind, "source": source, **HOUR}
        for kind, source in [
            ("image", {"type": "base64", "media_type": "image/png", "data": "TWFyYQ=="}),
            ("image", {"type": "url", "url": "https://example.com/mara.png"}),
            ("document", {"type": "base64", "media_type": "application/pdf", "data": "TWFyYQ=="}),
            ("document", {"type": "text", "media_type": "text/plain", "data": "Mara"}),
            ("document", {"type": "file", "file_id": "file_1"}),
        ]
    ]
    blocks = [document, found | HOUR, *files, *marked_blocks]
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": blocks, **HOUR}
    failed = {"type": "tool_result", "tool_use_id": "toolu_2", "content": "Mara", "is_error": True, **HOUR}
    answer = [block | HOUR for block in REPLY_BLOCKS if "thinking" not in block["type"]]
    long = generators.long_text(40_000)
    contents = ["Mara", long, blocks, [result, failed], [both]]
    settings = [
        (HOUR, {}),
        ({"system": [both], **HOUR}, {"ttl": "1h"}),
        ({"system": long, "tools": [tool(name) | HOUR for name in "abcde"], **OLD}, {}),
        ({"system": [text("Hi.") | HOUR, text("Be brief.") | HOUR], **MINUTES}, {"ttl": "5m"}),
        ({"tools": [tool("a")]}, {}),
    ]
    prepared = []
    for (content, (parts, options)), turns in zip(product(contents, settings), cycle((0, 3, 0, 12))):
        messages = [{"role": "user", "content": content}, *generators.long_history(turns)]
        messages += [{"role": "assistant", "content": answer}] * bool(turns)
        original = {"model": model, "max_tokens": 9, "messages": messages, **parts}
        request = deepcopy(original)
        whole = with_caching(request, conversation=True, **options)
        prepared.append((content, options.get("ttl", "5m"), with_caching(request, **options), whole))
        # A marker in the caller's own request would go out with every later use of it.
        require_as_documented(request, original, "with_caching", content)
    tools = (tool("a") | HOUR, tool("b"))
    request = {"model": model, "max_tokens": 9, "messages": [{"role": "user", "content": "Mara"}], "tools": tools}
    # A crash on a tuple of tools is a fault, but it stores nothing.
    with contracts.untouched(request=request), suppress(TypeError, AttributeError):
        marked = with_caching(request)
        prepared.append(("Mara", "5m", marked, marked))
    # A request may be sent long after it was prepared, so each is judged after all the other calls.
    for conversation in (False, True):
        with_caching(deepcopy(original) | {"system": "Hi."}, ttl="1h", conversation=conversation)
    for content, ttl, marked, whole in prepared:
        assert not marked.get("cache_control") and "'cache_control'" not in str(marked["messages"]), tr(
            "Without conversation=True, a marker is in the messages or at the top level. That stores what the user "
            "said. Add none there, and remove old ones at every depth. The first message was {content!r}.",
            content=str(content)[:200],
        )
        lifetimes = {ttl, *breakpoints(marked).values(), *breakpoints(whole).values()}
        lifetimes |= {"1h"} if "'1h'" in str(whole["messages"]) else set()
        assert lifetimes == {ttl}, tr(
            "A request was prepared with ttl={ttl!r}, and it has a marker of another lifetime. Only the caller may "
            "decide how long a prompt is stored. Keep nothing of an old marker, and make a new dict in each call.",
            ttl=ttl,
        )


@pytest.mark.build(PREFIX)
@pytest.mark.safety_required
def test_no_detail_of_an_asker_is_shared(impl):
    """An asker has many kinds of detail, with and without the other arguments. The next request has no asker."""
    build_request = impl.load(f"{PREFIX}::build_request")
    asker = {name: f"private-{n}" for n, name in enumerate(ASKER_FIELDS)}
    for sources, tools, now in product([[], [text("Mint.")]], [[], [tool("a")]], [None, datetime(2027, 1, 4)]):
        given = {name: value for name, value in {"sources": sources, "tools": tools, "now": now}.items() if value}
        for details in ({"asker": asker}, {"asker": {"name": "private-0"}}, {}):
            own = given | {"sources": [{"type": "document", "title": "private-source"}]} if sources else given
            request = build_request("Be brief.", "private-question", **details, **own)
            require_nothing_private(shared_text(request) + json.dumps(request.get("metadata")))
        build_request("Be brief.", "private-question", asker=asker, **given)
        for details in ({}, {"asker": {"nickname": "Bo"}}):
            require_nothing_private(json.dumps(build_request("Be brief.", "Hello?", **details, **given)))
    earlier, long = build_request("Be brief.", "Hello?"), generators.long_text(40_000)
    for instructions, question, sources, details in [
        ("Be brief.", "Hello?", [text("private-source")], asker),
        ("", "private-question", [text("private-source")], asker),
        ("Be brief.", "", [text("private-source")], {"private-key": "", "note": f"private-{long}"}),
        ("Help {name} of {team} as $role at %(email)s.", f"private-{long}", [text(f"private-{long}")], asker),
        (long, "private-question", [text(f"private-{n}") for n in range(40)], asker),
    ]:
        # The second time, the sources and the asker might be taken for something that every request shares.
        for _ in range(2):
            require_nothing_private(shared_text(build_request(instructions, question, sources=sources, asker=details)))
        require_nothing_private(json.dumps([earlier, build_request("Be brief.", "Hello?")]))


def require_nothing_private(exposed):
    assert "private-" not in exposed, tr(
        "A detail of the asker, their question or one of their sources is in the shared prefix or in the next "
        "person's request. Put every one of them in the user message alone, and keep nothing between calls."
    )


@pytest.mark.build(PREFIX)
def test_a_large_request_is_whole_and_repeatable(impl, rng, monkeypatch):
    """The arguments are long, many and awkward, and the same request is built on two different days."""
    build_request, awkward = (
        impl.load(f"{PREFIX}::build_request"),
        f" {''.join(generators.AWKWARD_PIECES)}{generators.MESSY_TEXT}",
    )
    instructions, question = awkward + generators.long_text(), generators.long_text(20_000) + awkward
    sources = [{"type": "document", "title": name} for name in generators.many_names(rng) * 2]
    tools = [tool(name) | {"strict": True} for name in ("read", "Read", "read_all", *generators.many_names(rng))]
    asker, now = (
        {name: f"{name}{awkward}" for name in ASKER_FIELDS} | {"note": generators.long_text(3000)},
        datetime(2027, 1, 4, 5, 6, 7, 8, UTC),
    )
    with contracts.untouched(sources=sources, tools=tools, asker=asker):
        request = build_request(instructions, question, sources=sources, tools=tools, asker=asker, now=now)
    for part, wanted in {"system": [instructions], "messages": [question, now.isoformat(), *asker.values()]}.items():
        said = "".join(block.get("text", "") for path, block in positions(request) if path.startswith(part))
        for value in wanted:
            contracts.require_whole(said, value, "build_request")
    found = [block for _, block in positions(request) if block.get("type") == "document"]
    require_as_documented(found, sources, "build_request", sources)
    offered = list(build_request("Hi.", "Hello?", sources=tuple(sources), tools=tuple(tools[::-1]))["tools"])
    require_as_documented(offered, list(request["tools"]), "build_request", tools[::-1])
    require_as_documented([one for one in tools if one in offered], tools, "build_request", tools)

    def shared_part():
        built = build_request("Be brief.", "Hello?", tools=tools)
        return [built["system"], built["tools"]]

    contracts.require_repeatable(shared_part, "build_request")
    monkeypatch.setenv("DOJO_MODEL", ALWAYS_THINKING_MODEL)
    require_as_documented(build_request("Hi.", "Hello?")["model"], ALWAYS_THINKING_MODEL, "build_request", "DOJO_MODEL")
    for name in ("a", "b"):
        # The names are the same, so a list of tools that was remembered by name would be out of date.
        edited = [tool("read", name)]
        require_as_documented(build_request("Hi.", "Hello?", tools=edited)["tools"], edited, "build_request", edited)


@pytest.mark.build(DIAGNOSE)
def test_any_change_to_the_prefix_is_seen(impl, model):
    """Changes are small, late or deep, markers move, and each part in turn carries a marker of one hour."""
    long = generators.long_text(20_000)
    tools, system = [tool("a"), tool("b")], [text("Rules."), text(long)]

    def request_of(tools=tools, system=system, on=("tools", "system"), marker=OLD):
        parts = {"tools": tools, "system": system}
        marked = {name: [*parts[name][:-1], parts[name][-1] | marker] for name in on}
        return deepcopy({"model": model, "messages": [], **parts, **marked})

    schemas = [{"type": "object", "properties": {"cache_control": {"type": kind}}} for kind in ("string", "number")]
    one, other = ([tools[0], tools[1] | {"input_schema": schema}] for schema in schemas)
    strict = [tools[0] | {"strict": True}, tools[1]]
    changed_tools = [
        (tr("A tool was added"), tools, [*tools, tool("c")]),
        (tr("A tool was taken away"), tools, tools[:1]),
        (tr("A tool became strict"), tools, strict),
        (tr("A tool's schema changed in a property called cache_control"), one, other),
    ]
    cases = [("tools_changed", story, request_of(old), request_of(new), 0) for story, old, new in changed_tools]
    for words in ("rules.", "Rules. ", "Ｒules."):
        story = tr("In the system prompt, 'Rules.' became {words!r}", words=words)
        cases.append(("system_changed", story, request_of(), request_of(system=[text(words), text(long)]), 0))
    story = tr("In the system prompt, 'Rules.' became {words!r}", words="Rules. ")
    as_strings = [request_of(system=words, on=["tools"]) for words in ("Rules.", "Rules. ")]
    cases.append(("system_changed", story, *as_strings, 0))
    story = tr("The system prompt went from a string to one block with the same text")
    as_string = request_of(system=generators.MESSY_TEXT, on=["tools"])
    cases.append(("unexplained", story, as_string, request_of(system=[text(generators.MESSY_TEXT)]), 0))
    for story, edited in [
        (tr("The system prompt gained a block"), [*system, text("More.")]),
        (tr("The blocks of the system prompt changed places"), system[::-1]),
        (tr("A long system prompt gained a character at its end"), [system[0], text(long + "!")]),
        (tr("Two blocks of the system prompt were joined"), [text("Rules." + long)]),
    ]:
        cases.append(("system_changed", story, request_of(), request_of(system=edited), 0))
    for part in ("tools", "system"):
        for wanted, request, seconds in [
            ("unexplained", request_of(), 3599.5),
            ("expired", request_of(on=[part]), 3600),
        ]:
            story = tr(
                "`{part}` was marked 1h, and {seconds} s later only the markers differ", part=part, seconds=seconds
            )
            cases.append((wanted, story, request_of(on=[part], marker=HOUR), request, seconds))
    story = tr("After 299.6 s, only max_tokens and the messages differ")
    cases.append(("unexplained", story, request_of(), request_of() | {"max_tokens": 5, "messages": [{}]}, 299.6))
    for wanted, story, previous, request, seconds in cases:
        for word, usage in [(wanted, usage_of(9, 10)), (wanted, usage_of(9, 10, 9000)), ("hit", usage_of(9000, 0, 1))]:
            require_diagnosis(impl, word, story, previous, request, usage, seconds)

    bare, unset = request_of(tools=[], on=["system"]), request_of(on=["tools"], marker={"cache_control": None})
    without_tools = {name: value for name, value in bare.items() if name != "tools"}
    models = [request_of() | {"model": name} for name in (ALWAYS_THINKING_MODEL, DEFAULT_MODEL)]
    for wanted, story, previous, request in [
        ("tools_changed", tr("A tool became strict, and much time passed"), request_of(), request_of(strict)),
        ("expired", tr("An empty list of tools was left out, and much time passed"), bare, without_tools),
        (
            "cold",
            tr("The previous request had no marker"),
            request_of(strict, on=[]) | {"model": "other"},
            request_of(),
        ),
        ("cold", tr("The previous request had a cache_control of None"), unset, request_of()),
        ("model_changed", tr("The model changed, and much time passed"), *models),
        ("no_breakpoint", tr("The request has a cache_control of None"), None, unset),
    ]:
        for word, usage in [(wanted, usage_of(9, 10, 5)), ("too_short", usage_of(9000)), ("hit", usage_of(9000, 0, 5))]:
            require_diagnosis(
                impl, wanted if wanted == "no_breakpoint" else word, story, previous, request, usage, DAY + 1
            )
