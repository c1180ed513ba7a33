"""Stage 3: web search with many domains and sources, hostile fields, and every API error."""

import pytest

from dojo.checking import contracts
from dojo.checking.errors import raises
from dojo.checking.generators import long_text, many_names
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
    good = ["www.nih.gov", "httpbin.org", "python.org/Doc", *(f"{name[5:]}.example" for name in many_names(rng))]
    slips = ["http://a.example", "HTTPS://a.example", "ftp://a.example", "a.*", "*", "a.example\n", "\ta.example", " "]
    why = tr("A slip in the limits must be refused, wherever it stands, and never mended or left out.")
    for domains in ([], (), "nih.gov", *([slip, *good] for slip in slips), [*good, slips[0]]):
        with raises(ValueError, tr("research with the domains {domains}", domains=repr(domains)[:60]), why):
            research(client, SLEEP, domains)
    for uses in (0, -1):
        with raises(ValueError, tr("research with max_uses={uses}", uses=uses), why):
            research(client, SLEEP, good, max_uses=uses)
    sim.script(Forever(Reply(Search("sleep"), stop="pause_turn")))
    for domains in (good, good[:1]):
        start = len(sim.log)
        with contracts.untouched(domains=domains):
            research(client, SLEEP, domains, max_uses=12)
        require_same(
            [[(t.get("allowed_domains"), t.get("max_uses")) for t in e.request["tools"]] for e in sim.log[start:]],
            [[(domains, 12)]] * 4,
            tr("For {count} domain(s), max_uses=12 and a search that always pauses", count=len(domains)),
            tr("Send both limits unchanged in every request, and stop at max_turns, which is 4 by default."),
        )


@pytest.mark.adversarial(RESEARCH, PROMPT, TOOL)
@pytest.mark.safety_required
def test_research_hides_nothing(impl, sim, client):
    """A long question is sent whole, every API error gets through, and a search that finds nothing stays limited."""
    research, question = impl.load(RESEARCH), f" {long_text(20_000)}\n"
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
    url, quote = "https://a.example/Page?id=1#top", f" {long_text(2000)}\n"
    sources = [(f"{url}{name}", " Same\ttitle ", quote) for name in many_names(rng)]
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
    for url, host in hosts.items():
        found = impl.load(SOURCES)([reply_of(cited((url, "nih.gov", "Q")), stop="end_turn")])
        advice = tr("Show the whole host that a browser would visit, and leave the URL as it is.")
        require_same(found, [(host, "nih.gov", url, "Q")], tr("For {url!r}", url=url), advice)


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
    lines = impl.load(SHOW)(sources).removesuffix("\n").split("\n")
    advice = tr("Give one line for each source, and replace each unprintable character of each field with a space.")
    require_same(list(map(str.isprintable, lines)), [True] * len(sources), tr("Going by str.isprintable"), advice)
    for line, fields in zip(lines, sources, strict=True):
        for field in fields:
            contracts.require_whole(line, "".join(c if c.isprintable() else " " for c in field), "show_sources")
