"""Stage 4: the learner's figures are recomputed from the requests that were made."""

import base64
import re
from copy import deepcopy

import pytest

from dojo.checking.contracts import require_no_retry
from dojo.checking.retrieval import chunks_of
from dojo.kit import sample
from dojo.kit.documents import Chunk
from dojo.language import tr
from dojo.sim import Cited, Reply, Thinking

from .inputs import QUESTION, blocks_of, citations_of, fixed_run, handbook, only_exchange

COMPARE = "3b_4/step4_measure.py::compare_citations"
PROMPTS = "3b_4/step4_measure.py::counting_prompts"
COUNT = "3b_4/step4_measure.py::count_in_image"
DOCUMENTS = "assistant/grounding.py::document_blocks"
IMAGE = "assistant/media.py::image_block"
TOMATOES = sample.FILES / "tomatoes.png"


def setting(exchange):
    enabled = any((block.get("citations") or {}).get("enabled") for block in blocks_of(exchange, "document"))
    return "on" if enabled else "off"


def without_citations(exchange):
    request = deepcopy(exchange.request)
    for message in request["messages"]:
        for block in message["content"]:
            if isinstance(block, dict):
                block.pop("citations", None)
    return request


@pytest.mark.measure(COMPARE, DOCUMENTS)
@pytest.mark.live("citations")
def test_citations_on_and_off(impl, reference, sim, client, api, clock, rng, save_table):
    """One question is asked with citations and without, and the figures are those of the two replies."""
    chunks = [*handbook(reference), *chunks_of(*[" Basil is green.\n"] * 25)]
    claims = [Cited("24 days. ", "24 days of paid leave", "fever or a cough", "fever or a cough")] * rng.randint(2, 3)
    cut_off = Reply("You get ", *claims, "\n", stop="max_tokens")
    sim.script(*[lambda request: cut_off if request.cites else "You get 24 days."] * 2)
    rows = impl.load(COMPARE)(client, chunks, QUESTION, clock)
    made = {setting(exchange): exchange for exchange in api.answered}
    assert len(api.answered) == len(made) == 2, tr(
        "Expected one request with citations on and one with them off, not {value}.",
        value=[setting(e) for e in api.answered],
    )
    assert without_citations(made["on"]) == without_citations(made["off"]), tr(
        "The two requests differ in more than `citations`, so a difference in the figures could come from anything."
    )
    sent = [block["source"].get("data") for block in blocks_of(made["on"], "document")]
    asked = any(QUESTION in block["text"] for block in blocks_of(made["on"], "text"))
    assert asked and sent == [chunk.text for chunk in chunks], tr("Send the question, and every chunk as a document.")
    for name, exchange in made.items():
        actual = {
            "text_blocks": sum(block["type"] == "text" for block in exchange.response["content"]),
            "citations": len(citations_of(exchange)),
            "input_tokens": exchange.usage["input_tokens"],
            "output_tokens": exchange.usage["output_tokens"],
            "seconds": exchange.seconds,
        }
        for figure, value in actual.items():
            reported = rows.get(name, {}).get(figure)
            # Only the simulator's clock is exact: a real one also counts retries and the SDK's own work.
            slack = 60 if figure == "seconds" and not sim.log else 1e-6
            assert reported == pytest.approx(value, abs=slack), tr(
                "With citations {name}, {figure} is {value:g}, but you report {reported}. Take each figure from "
                "that one request. Thinking is no text block, and a block may have several citations.",
                name=name,
                figure=figure,
                value=value,
                reported=reported,
            )
    title = tr("Citations on and off, with extra documents and (offline) staged replies: not for the memo")
    save_table(title, [{"setting": name, **rows[name]} for name in made], simulated=api.simulated)


@pytest.mark.measure(COMPARE, DOCUMENTS)
def test_the_switch_reaches_every_block(impl, sim, client, clock):
    """One chunk's id is too long for a title, so it is sent as a search result. Then a request fails."""
    compare, chunks = impl.load(COMPARE), [Chunk("a.md", "Mint spreads."), Chunk("b" * 500, "Basil is green.")]
    sim.script("Yes.", "Yes.")
    compare(client, chunks, QUESTION, clock)
    switches = []
    for exchange in sim.log:
        blocks = blocks_of(exchange, "document") + blocks_of(exchange, "search_result")
        switches.append([bool((block.get("citations") or {}).get("enabled")) for block in blocks])
    assert sorted(switches) == [[False, False], [True, True]], tr(
        "In your requests, citations are enabled on the two chunks like this: {switches}. One request needs them "
        "all on, and the other all off. Switch every block that document_blocks returns, whatever its type.",
        switches=switches,
    )
    require_no_retry(sim, client, lambda c: compare(c, chunks[:1], QUESTION, clock), "compare_citations", requests=2)


@pytest.mark.measure(COMPARE, DOCUMENTS)
def test_the_table_for_your_memo(impl, reference, monkeypatch, save_table):
    """The comparison is run on the fixed data and model that the memo quotes."""
    rows = fixed_run(impl, reference, monkeypatch)
    assert set(rows) == {"on", "off"}, tr("The result should have the keys on and off, not {rows}.", rows=list(rows))
    save_table(
        tr("For the memo: citations on and off, with the handbook alone"),
        [{"setting": name, **row} for name, row in rows.items()],
        simulated=True,
    )


@pytest.mark.measure(COUNT, IMAGE)
def test_the_count_is_read_from_the_reply(impl, sim, client, api, rng):
    """Replies give a count in several ways, or none."""
    n = rng.randint(10, 40)
    for said, wanted in [
        (f"<count>{n}</count>", n),
        (f"Row 1 has 3. <count>{n + 1}</count> No, one came twice: <count>\n{n} </count> in 4 rows.", n),
        ("<count>0</count>", 0),
        (Reply(f"<count>{n}</count> Once more: <count>1", stop="max_tokens"), n),
        ("I see 3 rows, but cannot count them.", None),
        ("<count>many</count>", None),
        ("It is 12.", None),
        ("<count>about 12</count> <count>1,2</count>", None),
        (f"<count>{n}</count> or <count>many</count>", n),
        (f"<count>{n}</count> <count>{n + 1}</count> <count>{n}</count>", n),
        (f"<count>{n}</count> <count>0</count>", 0),
        ("<count>\t12345\r\n</count>", 12345),
        ("<count>2.5</count> <count>3 or 4</count> <count></count> <count>7", None),
        (["<count>1</count> No: <count>", f"{n}</count>"], n),
        ([Thinking("<count>3</count>"), "I cannot tell."], None),
    ]:
        sim.script(said)
        earlier = len(api.answered)
        reported = impl.load(COUNT)(client, TOMATOES, "How many?")
        only_exchange(api, after=earlier)
        assert reported == wanted, tr(
            "The reply {said!r} means {wanted}, but you report {reported!r}. A fault in reading would be blamed "
            "on the prompt. Take the last tag that holds a whole number, or None.",
            said=getattr(said, "parts", said),
            wanted=wanted,
            reported=reported,
        )
    require_no_retry(sim, client, lambda c: impl.load(COUNT)(c, TOMATOES, "How many?"), "count_in_image")


@pytest.mark.measure(PROMPTS, COUNT, IMAGE)
@pytest.mark.live("images")
def test_plain_and_stepwise_counting(impl, client, api, save_table):
    """Both prompts are sent with a picture of 12 tomatoes. Whether the model counts well decides nothing."""
    for things in ("books", "tomatoes"):
        prompts = impl.load(PROMPTS)(things)
        assert set(prompts) == {"plain", "stepwise"} and prompts["plain"] != prompts["stepwise"], tr(
            "Return two different prompts, under the keys plain and stepwise. Otherwise nothing is compared."
        )
        for name, prompt in prompts.items():
            assert things in prompt and "<count>" in prompt, tr(
                "The {name} prompt needs the word {things!r} and the tag <count>, or its reply cannot be read.",
                name=name,
                things=things,
            )
    rows = []
    for number, (name, prompt) in enumerate(prompts.items()):
        count = impl.load(COUNT)(client, TOMATOES, prompt)
        exchange = only_exchange(api, after=number)
        images = [block["source"].get("data") for block in blocks_of(exchange, "image")]
        asked = any(prompt in block["text"] for block in blocks_of(exchange, "text"))
        assert asked and images == [base64.b64encode(TOMATOES.read_bytes()).decode()], tr(
            "The request should hold the image once, and the prompt as it was given."
        )
        said = "".join(block.get("text", "") for block in exchange.response["content"])
        assert count is None or count in map(int, re.findall(r"\d+", said)), tr(
            "The reply never says {count}.", count=count
        )
        rows.append({"prompt": name, "count": count, "true": 12, "output_tokens": exchange.usage["output_tokens"]})
    save_table(tr("Counting tomatoes (only --live can see the image)"), rows, simulated=api.simulated)
