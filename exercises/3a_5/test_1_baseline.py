"""Stage 1: one search is made, and the outline is true to the reply."""

import pytest

from dojo.checking import contracts
from dojo.checking.generators import long_text
from dojo.checking.tools import another_model, require_same, words_in
from dojo.kit.chat import chat
from dojo.language import tr
from dojo.sim import Cited, Page, Read, Reply, Search, Thinking

from .experiments import SLEEP, WEB, asking, searched

SEARCH = "3a_5/step1_baseline.py::search_once"
OUTLINE = "3a_5/step1_baseline.py::outline"


@pytest.mark.baseline(SEARCH)
@pytest.mark.live("server tools", requests=1, searches=2)
def test_one_request_searches_the_web(impl, api, client, model):
    """The search needs a definition, and no handler or second request."""
    question = f"Search the web. {SLEEP}"
    reply = impl.load(SEARCH)(client, question, model)
    sent = [exchange.request for exchange in api.answered]
    require_same(
        [{"model": r["model"], "tools": r.get("tools"), "asked": words_in(r["messages"][0]["content"])} for r in sent],
        [{"model": model, "tools": [{**WEB, "max_uses": 5}], "asked": question}],
        tr("For one question"),
        tr("Send one request, whose tool has a type, a name and max_uses."),
        where=tr("what you sent"),
    )
    assert getattr(reply, "id", None) == api.answered[0].response["id"], tr(
        "Return the whole reply, not only its text."
    )


@pytest.mark.baseline(SEARCH)
def test_the_given_model_searches(impl, api, client):
    """The request names the model that was given."""
    model = another_model()
    impl.load(SEARCH)(client, SLEEP, model)
    asked = [exchange.request["model"] for exchange in api.answered]
    assert asked == [model], tr(
        "Given {model}, you asked {asked}. Pass the model on, or chat uses the default.", model=model, asked=asked
    )


@pytest.mark.baseline(OUTLINE)
def test_every_part_is_outlined(impl, model, rng):
    """Results, no results and a failed search, between plain and cited text."""
    urls = [f"https://site{rng.randrange(999)}.example/{n}" for n in range(2)]
    pages = [Page(urls[0], "A", "Sleep well."), Page(urls[1], "B", "Rest often.")]
    steps = [
        "Looking.",
        Search("a", pages=pages),
        Search("b", pages=[]),
        Search("c"),
        Cited("Yes.", "Sleep well.", "Rest often.", "Sleep well."),
        Thinking("Hm."),
        Cited("Yes.", "Sleep well.", "Sleep well."),
    ]
    wanted = [("text", "Looking."), ("search", "a"), ("results", "2"), *(("result", url) for url in urls)]
    wanted += [("search", "b"), ("results", "0"), ("search", "c"), ("error", "max_uses_exceeded")]
    wanted += [("text", "Yes."), *(("citation", url) for url in [*urls, urls[0]])]
    wanted += [("text", "Yes."), ("citation", urls[0]), ("citation", urls[0])]
    require_same(
        impl.load(OUTLINE)(*searched(steps, model=model, max_uses=2)),
        wanted,
        tr("For three searches with max_uses 2"),
        tr("A result block holds a list, perhaps empty, or one error object. Citations are inside text blocks."),
        where=tr("the outline"),
    )


@pytest.mark.baseline(OUTLINE)
@pytest.mark.vcr
def test_a_recorded_search_is_outlined(impl, reference, sim, api, client, model, save_table):
    """The structure of a recorded reply is saved."""
    sim.script(["I will look that up.", Search("adults sleep hours"), Read()])
    reply = chat(client, asking(SLEEP), model=model, tools=[{**WEB, "max_uses": 5}])
    parts = impl.load(OUTLINE)(reply)
    require_same(
        parts, reference.load(OUTLINE)(reply), tr("For the recorded reply"), tr("Keep the parts in their order.")
    )
    rows = [{"kind": kind, "detail": detail} for kind, detail in parts]
    save_table(tr("The parts of a searched reply"), rows, simulated=api.simulated)


@pytest.mark.baseline(SEARCH, OUTLINE)
def test_a_long_reply_is_outlined_whole(impl, sim, client, model):
    """A long question is sent whole and once. The repeated pages and long texts of a paused reply are all listed."""
    pages = [Page(f"https://site.example/A/?p={number % 4}#top", "A", "Sleep well.") for number in range(12)]
    long = f" {long_text(3000)}\n"
    sim.script(Reply(*[Search(" A b ", pages=pages)] * 2, long, long, "\n", stop="pause_turn"), "One too many.")
    reply = impl.load(SEARCH)(client, long, model)
    contracts.require_whole(words_in(sim.log[0].request["messages"][0]["content"]), long, "search_once")
    search = [("search", " A b "), ("results", "12"), *(("result", page.url) for page in pages)]
    advice = tr("Keep the parts in their order.")
    require_same(
        impl.load(OUTLINE)(reply), search * 2 + [("text", long)] * 2 + [("text", "\n")], tr("For one question"), advice
    )
