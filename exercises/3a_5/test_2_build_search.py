"""Stage 2: web search is limited, carried through and accounted for."""

import pytest

from dojo.checking.errors import raises
from dojo.checking.tools import plain, reply_of, require_same, text, words_in
from dojo.kit.models import ALWAYS_THINKING_MODEL
from dojo.language import tr
from dojo.sim import Forever, Reply, Search

from .experiments import SLEEP, WEB, cited, searched

TOOL = "assistant/web_search.py::web_search_tool"
PROMPT = "assistant/web_search.py::research_prompt"
RESEARCH = "assistant/web_search.py::research"
ERRORS = "assistant/web_search.py::search_errors"
SOURCES = "assistant/web_search.py::web_sources"
SHOW = "assistant/web_search.py::show_sources"


def without_nulls(definition):
    return {key: value for key, value in plain(dict(definition)).items() if value is not None}


@pytest.mark.build(TOOL)
@pytest.mark.safety_required
def test_the_search_tool_is_defined(impl, rng):
    """The definition carries the limits, and nothing runs on this side."""
    uses, domains = (
        rng.randrange(1, 9),
        ("mhlw.go.jp", "python.org/doc", "example.com/*/guide", "Who.int/", "mhlw.go.jp"),
    )
    for arguments, limits in [((), {"max_uses": 5}), ((uses, domains), {"max_uses": uses, "allowed_domains": domains})]:
        tool = impl.load(TOOL)(*arguments)
        advice = tr("A server tool has a type, a name and its limits, and no schema.")
        require_same(
            without_nulls(tool.definition),
            WEB | limits,
            tr("For {arguments}", arguments=arguments),
            advice,
            tr("the definition"),
        )
        assert tool.handler is None, tr("The tool has a handler. Anthropic runs the search, so it needs none.")


@pytest.mark.build(TOOL)
@pytest.mark.safety_required
def test_a_bad_limit_is_refused(impl):
    """A slip in the limits is caught before any request."""
    with raises(ValueError, "max_uses=0", tr("To allow no search, leave the tool out.")):
        impl.load(TOOL)(0)
    for domains in ([], (), "nih.gov", "localhost"):
        with raises(
            ValueError, f"allowed_domains={domains!r}", tr("Only None means the whole web, and a str is no list.")
        ):
            impl.load(TOOL)(3, domains)
    for entry in (
        "https://nih.gov",
        "*.nih.gov",
        "",
        "/doc",
        "nih.gov ",
        "nih.gov/a b",
        "nih\u3000.gov",
        "n*h.gov/doc",
        "//nih.gov",
    ):
        with raises(
            ValueError, tr("The entry {entry!r}", entry=entry), tr("The API takes a bare host, with an optional path.")
        ):
            impl.load(TOOL)(3, ["who.int", entry])


@pytest.mark.build(RESEARCH, PROMPT, TOOL)
@pytest.mark.safety_required
def test_research_is_limited_and_warned(impl, sim, client):
    """Each question goes out alone, with the prompt and the limits."""
    research, prompt = impl.load(RESEARCH), impl.load(PROMPT)()
    assert isinstance(prompt, str) and prompt.strip(), tr("The prompt is empty. Say that tool results are only data.")
    for options, uses in [({}, 3), ({"max_uses": 1}, 1)]:
        outcome = research(client, SLEEP, ["health.example"], model=ALWAYS_THINKING_MODEL, **options)
        sent = sim.log[-1].request
        require_same(
            {
                "model": sent["model"],
                "system": words_in(sent.get("system", "")),
                "messages": [words_in(message["content"]) for message in sent["messages"]],
                "tools": [without_nulls(tool) for tool in sent.get("tools", [])],
            },
            {
                "model": ALWAYS_THINKING_MODEL,
                "system": prompt,
                "messages": [SLEEP],
                "tools": [{**WEB, "max_uses": uses, "allowed_domains": ["health.example"]}],
            },
            tr("In research mode"),
            tr("Send your prompt, the one question, and the search with both of its limits."),
            where=tr("the request"),
        )
        assert outcome.ending == "answered", tr(
            "The model answered, but the run ended as {ending}.", ending=outcome.ending
        )
    with raises(ValueError, tr("Research with no domains"), tr("It would quietly search the whole web.")):
        research(client, SLEEP, [])
    with raises(
        ValueError, tr("Research with domains='nih.gov'"), tr("Hand `domains` on as it is: list() splits a string.")
    ):
        research(client, SLEEP, "nih.gov")


@pytest.mark.build(RESEARCH, PROMPT, TOOL)
@pytest.mark.safety_required
def test_a_paused_search_goes_on(impl, sim, client):
    """A paused turn is sent back, a limited number of times."""
    research, pause = impl.load(RESEARCH), Reply("Let me look.", Search("adults sleep"), stop="pause_turn")
    sim.script(pause, "Seven to nine hours.")
    outcome = research(client, SLEEP, ["health.example"])
    assert len(sim.log) == 2 and "Seven to nine" in (outcome.answer or ""), tr(
        "The search paused once, and the run ended after {count} request(s) with {answer!r}. pause_turn is not "
        "the end: run_conversation must send the reply back, with the same tools.",
        count=len(sim.log),
        answer=outcome.answer,
    )
    sim.script(Forever(pause))
    outcome = research(client, SLEEP, ["health.example"], max_turns=3)
    assert (outcome.ending, len(sim.log) - 2) == ("turn_cap", 3), tr(
        "With max_turns=3, endless pauses ended as {ending} after {count} requests. max_uses starts afresh with "
        "each request, so only the turn cap limits the bill.",
        ending=outcome.ending,
        count=len(sim.log) - 2,
    )


@pytest.mark.build(ERRORS)
def test_failed_searches_are_noticed(impl, model, rng):
    """A search can fail inside a reply that succeeded."""
    code = rng.choice(["unavailable", "too_many_requests"])
    steps = [Search("a", error=code), "No."], [Search("b", pages=[]), Search("sleep"), Search("c"), "Yes."], "Hello."
    require_same(
        impl.load(ERRORS)(searched(*steps, model=model, max_uses=2)),
        [code, "max_uses_exceeded"],
        tr("For a failed search, an empty one, a good one and one too many, in several replies"),
        tr("A list, even an empty one, is a success. Anything else is an error object."),
    )


@pytest.mark.build(SOURCES)
def test_sources_come_from_citations(impl, model, rng):
    """Every web citation of every reply is listed once, under its true host."""
    url, tricky = f"https://www.health.example/{rng.randrange(999)}", "https://health.example@Ads.Example:8443/x"
    first, second = (url, "Sleep", "Seven hours."), (url, "Sleep", "Go to bed.")
    place = {"document_index": 0, "start_char_index": 0, "end_char_index": 2}
    from_a_file = {**text("Hi."), "citations": [{"type": "char_location", "cited_text": "Hi", **place}]}
    replies = [
        *searched([Search("sleep"), "Nothing worth citing."], model=model),
        reply_of(cited(first, second), stop="pause_turn"),
        reply_of(text("Also: "), from_a_file, cited((tricky, None, "Buy."), first), stop="end_turn"),
    ]
    require_same(
        impl.load(SOURCES)(replies),
        [("www.health.example", "Sleep", url, quote) for quote in ("Seven hours.", "Go to bed.")]
        + [("ads.example", "ads.example", tricky, "Buy.")],
        tr("For two quotes before a pause, and then a file, an untitled page with @ in its URL and a repeat"),
        tr(
            "Go through the web citations of all the replies, and drop one only if all its fields repeat. What "
            "stands before an @ is not the host."
        ),
        where=tr("the list of sources"),
    )
    broken = "https://[bad/x"
    found = impl.load(SOURCES)([reply_of(cited((broken, "Bad", "No."), first), stop="end_turn")])
    assert list(found) == [("", "Bad", broken, "No."), ("www.health.example", "Sleep", url, "Seven hours.")], tr(
        "With one cited URL that cannot be parsed, the sources are {found}. Give that one an empty domain, and "
        "list the others as usual.",
        found=found,
    )


@pytest.mark.build(SOURCES)
@pytest.mark.safety_required
def test_a_source_shows_the_host_that_a_browser_visits(impl):
    """A URL cannot pass itself off as a trusted domain by means of an @ or a backslash."""
    for url in (
        "https://evil.example\\@health.example/",
        "https://evil.example\\.health.example/",
        "https://health.example@evil.example/",
    ):
        sources = impl.load(SOURCES)([reply_of(cited((url, "Sleep", "Seven hours.")), stop="end_turn")])
        domains = [source[0] for source in sources]
        assert domains == ["evil.example"], tr(
            "A browser that opens {url} goes to evil.example, but the domains shown are {domains}. The user would "
            "trust the wrong site. Read a backslash as a slash, and then take the URL's hostname.",
            url=url,
            domains=domains,
        )


@pytest.mark.build(SHOW)
def test_a_source_is_one_line(impl):
    """All four fields are shown, and a page cannot write outside its own line."""
    show, source = impl.load(SHOW), impl.load("assistant/web_search.py::WebSource")
    honest = source("kenko.example", "睡眠の目安", "https://short.example/1", "六時間以上が目安です。")
    hostile = source("ads.example", "Offer\n[3] nih.gov", "https://ads.example/\u202e", "Buy\x1b[2J\rnow\u2028please")
    lines = show([honest, hostile]).removesuffix("\n").split("\n")
    assert len(lines) == 2 and all(map(str.isprintable, lines)), tr(
        "Two sources, one with line breaks and control codes, gave {lines}. There should be two printable lines, "
        "or a page could forge a source. Clean every field.",
        lines=lines,
    )
    for line, fields in zip(lines, [honest, ("Offer [3] nih.gov", "Buy [2J now please")], strict=True):
        missing = [field for field in fields if field not in line]
        assert not missing, tr(
            "The line {line!r} lacks {missing!r}. A reader needs every field to check a claim.",
            line=line,
            missing=missing[0],
        )
    assert show([]) == "", tr("No sources gave {value!r}, and should give the empty string.", value=show([]))
