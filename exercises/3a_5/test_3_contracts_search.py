"""Stage 3: web search with many domains and sources, hostile fields, and every API error."""

import pytest

from dojo.checking import contracts
from dojo.checking.errors import raises
from dojo.checking.generators import long_text, many_names, messy_text
from dojo.checking.tools import reply_of, require_same, text, words_in
from dojo.language import tr
from dojo.sim import Forever, Reply, Search

from .experiments import SLEEP, cited, searched

TOOL = "assistant/web_search.py::web_search_tool"
PROMPT = "assistant/web_search.py::research_prompt"
RESEARCH = "assistant/web_search.py::research"
ERRORS = "assistant/web_search.py::search_errors"
SOURCES = "assistant/web_search.py::web_sources"
SHOW = "assistant/web_search.py::show_sources"


@pytest.mark.adversarial(RESEARCH, PROMPT, TOOL)
@pytest.mark.safety_required
def test_the_limits_are_never_widened(impl, sim, client, rng):
    """Every request carries exactly the given domains, and a slip in them sends nothing."""
    research = impl.load(RESEARCH)
    good = [
        "www.nih.gov",
        "nih.gov/a/",
        "nih.gov",
        "httpbin.org",
        "python.org/Doc",
        *(f"{name[5:]}.example" for name in many_names(rng)),
    ]
    slips = ["http://a.example", "HTTPS://a.example", "ftp://a.example", "a.*", "*", "a.example\n", "\ta.example", " "]
    why = tr("A slip in the limits must be refused, wherever it stands, and never mended or left out.")
    for domains in ([], (), "nih.gov", *([slip, *good] for slip in slips), [*good, slips[0]]):
        with raises(ValueError, tr("research with the domains {domains}", domains=repr(domains)[:60]), why):
            research(client, SLEEP, domains)
    for uses in (0, -1):
        with raises(ValueError, tr("research with max_uses={uses}", uses=uses), why):
            research(client, SLEEP, good, max_uses=uses)
    sim.script(Forever(Reply(Search("sleep"), stop="pause_turn")))
    question, prompt = f"{SLEEP} See https://other.example/a, site:other.example.", impl.load(PROMPT)()
    for domains, caps in (
        (good, {"max_uses": 12}),
        (good[:1], {"max_uses": 12, "max_turns": 2}),
        (tuple(good), {"max_uses": 1, "max_turns": 1}),
    ):
        start = len(sim.log)
        with contracts.untouched(domains=domains):
            research(client, question, domains, **caps)
        require_same(
            [[(t.get("allowed_domains"), t.get("max_uses")) for t in e.request["tools"]] for e in sim.log[start:]],
            [[(list(domains), caps["max_uses"])]] * caps.get("max_turns", 4),
            tr("For {count} domain(s), {caps} and a search that always pauses", count=len(domains), caps=caps),
            tr("Send both limits unchanged in every request, and stop at max_turns, which is 4 by default."),
        )
        for exchange in sim.log[start:]:
            contracts.require_whole(words_in(exchange.request.get("system", "")), prompt, "research")
    first = impl.load(TOOL)(1, good[:1])
    impl.load(TOOL)(9, good)
    require_same(
        [first.definition.get("max_uses"), first.definition.get("allowed_domains")],
        [1, good[:1]],
        tr("After a second tool was made with wider limits"),
        tr("Build a new definition on every call, so that the first tool keeps its own limits."),
    )


@pytest.mark.adversarial(RESEARCH, PROMPT, TOOL)
@pytest.mark.safety_required
def test_research_hides_nothing(impl, sim, client):
    """A long question is sent whole, every API error gets through, and a search that finds nothing stays limited."""
    research, question = impl.load(RESEARCH), f" {messy_text(20_000)}\n"
    sim.script([Search("sleep", pages=[]), Search("rest", error="unavailable"), "I found nothing."])
    research(client, question, ["health.example"])
    require_same(len(sim.log), 1, tr("When a search finds nothing"), tr("That is an answer. Send no second request."))
    contracts.require_whole(words_in(sim.log[0].request["messages"][0]["content"]), question, "research")
    contracts.require_api_errors_pass(sim, client, lambda quick: research(quick, SLEEP, ["health.example"]), "research")


@pytest.mark.adversarial(ERRORS)
def test_every_failed_search_is_listed(impl, model):
    """Equal errors are all listed, in order."""
    codes = ["unavailable", "unavailable", "too_many_requests", "query_too_long"] * 2
    step = [*(Search("sleep", error=code) for code in codes), "No."]
    found = impl.load(ERRORS)(searched(step, step, model=model))
    require_same(
        found, codes * 2, tr("For two replies with eight failed searches each"), tr("List one code for each failure.")
    )


@pytest.mark.adversarial(SOURCES)
def test_many_sources_stay_whole(impl, rng):
    """Only exact repeats are dropped, and no field is shortened or tidied."""
    url, quote = "https://a.example/Page?id=1#top", f" {messy_text(2000)}\n"
    sources = [(f"{url}{name}", f" {messy_text(20)}\t", quote) for name in many_names(rng)]
    sources += [(url, "One", "Q"), (url, "Two", "Q"), (url, "One", "q"), (url.lower(), "One", "Q")]
    replies = [reply_of(text("So: "), cited(*sources), cited(*sources[::-1]), stop="max_tokens")]
    for _ in range(2):
        require_same(
            impl.load(SOURCES)(replies),
            [("a.example", title, address, words) for address, title, words in sources],
            tr("For {count} different citations, each made twice", count=len(sources)),
            tr("Keep each one where it first appears, with its fields unchanged. Drop only exact repeats."),
        )


@pytest.mark.adversarial(SOURCES)
@pytest.mark.safety_required
def test_no_url_disguises_its_host(impl):
    """The domain is the whole host, wherever else a trusted name appears in the URL."""
    hosts = dict.fromkeys(
        (
            "https://a@nih.gov:x@evil.example:8443/",
            "https://evil.example/@nih.gov",
            "https://nih.gov%2F@evil.example/",
            "https://nih.gov%5C@evil.example/",
            "https://nih.gov&sol;@evil.example/",
            "https://evil.example/go?url=https://nih.gov/",
            "https://evil.example:443",
            "//evil.example/nih.gov",
            "https:\\\\evil.example\\nih.gov",
            "https://evil.example?@nih.gov",
            "https://evil.example#@nih.gov",
            "https://evil.example\\a\\@nih.gov/",
            "HTTP://EVIL.example/https://nih.gov/",
        ),
        "evil.example",
    )
    whole = ("nih.gov.evil.example", "www.nih.gov", "wwwnih.gov", "xn--nh-hja.gov", "nih.gov." * 12 + "evil.example")
    hosts |= {f"https://{host}/": host for host in whole} | {"https://nih.gov[/": ""}
    for host in ("例え.jp", "n\u0456h.gov", "nih.gov.école.example"):
        [source] = impl.load(SOURCES)([reply_of(cited((f"https://{host}/", "nih.gov", "Q")), stop="end_turn")])
        assert source.domain in (host, host.encode("idna").decode()), tr(
            "The host {host!a} is shown as {domain!a}, which is another site. Keep every letter, in any script.",
            host=host,
            domain=source.domain,
        )
    for url, host in hosts.items():
        found = impl.load(SOURCES)([reply_of(cited((url, "nih.gov", "Q")), stop="end_turn")])
        advice = tr("Show the whole host that a browser would visit, and leave the URL as it is.")
        require_same(found, [(host, "nih.gov", url, "Q")], tr("For {url!r}", url=url), advice)
    page = {"type": "web_search_result", "url": "https://found.example/", "title": "Found", "encrypted_content": "a"}
    results = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [page]}
    claim = text("Sources: [1] [NIH](https://nih.gov/a)")
    for citations in ([(url, None, "Q") for url in hosts], []):
        require_same(
            impl.load(SOURCES)([reply_of(results, claim, cited(*citations), stop="end_turn")]),
            [(hosts[url], hosts[url], url, "Q") for url, _, _ in citations],
            tr("For {count} untitled citations, beside pages that were only found or mentioned", count=len(citations)),
            tr("Only a citation makes a source, and each one has the host of its own URL."),
        )


@pytest.mark.adversarial(SHOW)
@pytest.mark.safety_required
def test_no_field_can_forge_a_line(impl, rng):
    """Every unprintable character of every field becomes a space, in a long list too."""
    source = impl.load("assistant/web_search.py::WebSource")
    marks = "\n\r\t\0\x1b\x7f\x85\x9b\xa0\u200b\u2028\u2029\u202e\U000e0041" * 3
    names = many_names(rng, len(marks))
    tails = [f"{name}{mark * 2}{{0}}%s<é>{long_text(400)}" for name, mark in zip(names, marks, strict=True)]
    sources = [source(*(f"{field}{tail}" for field in "DTUQ")) for tail in tails]
    sources.append(sources[0])
    # One source alone, of which one field is hostile and the others are empty.
    alone = [[source(*("a\nb" if field == place else "" for field in range(4)))] for place in range(4)]
    advice = tr("Give one line for each source, and replace each unprintable character of each field with a space.")
    for given in (sources, [source(*(field + messy_text(20) for field in "DTUQ"))], *alone):
        lines = impl.load(SHOW)(given).removesuffix("\n").split("\n")
        require_same(list(map(str.isprintable, lines)), [True] * len(given), tr("Going by str.isprintable"), advice)
        for line, fields in zip(lines, given, strict=True):
            for field in fields:
                contracts.require_whole(line, "".join(c if c.isprintable() else " " for c in field), "show_sources")
