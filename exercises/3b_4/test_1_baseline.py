"""Stage 1: the PDF reaches the model, and the learner reports what really came back."""

import base64

import pytest

from dojo.kit import sample
from dojo.language import tr
from dojo.sim import Cited, Reply

from .inputs import blocks_of, citations_of, only_exchange

PDF = sample.FILES / "annual-report.pdf"


def sent_pdf(exchange):
    documents = blocks_of(exchange, "document")
    assert [block["source"].get("data") for block in documents] == [base64.b64encode(PDF.read_bytes()).decode()], tr(
        "The request should have one `document` block with the PDF's bytes as base64. Claude cannot open a path, "
        "and extracted text would lose the pages and pictures."
    )
    return documents[0]


@pytest.mark.baseline("3b_4/step1_baseline.py::summarize_pdf")
@pytest.mark.live("citations")
def test_a_pdf_is_summarized(impl, sim, client, api, rng, save_table):
    """The PDF is sent without citations, and the reply's text is returned."""
    sim.script([f"Kestrel Greens Ltd. reports on its {rng.choice(['harvest', 'lamps', 'plans'])} ", "and its year."])
    summary = impl.load("3b_4/step1_baseline.py::summarize_pdf")(client, PDF)
    exchange = only_exchange(api)
    assert not (sent_pdf(exchange).get("citations") or {}).get("enabled"), tr(
        "Citations are on. This request is the baseline that the next is compared with, so leave them off."
    )
    assert blocks_of(exchange, "text") or exchange.request.get("system"), tr(
        "Nothing in the request asks for a summary."
    )
    said = "".join(block["text"] for block in exchange.response["content"] if block["type"] == "text")
    assert isinstance(summary, str) and summary.split() == said.split(), tr(
        "The reply says {said!r:.100}, but you return {summary!r:.100}. A reply may open with thinking, so use "
        "text_from_message.",
        said=said,
        summary=summary,
    )
    save_table(tr("A PDF in one sentence"), [{"summary": summary}], simulated=api.simulated)


@pytest.mark.baseline("3b_4/step1_baseline.py::page_citations")
@pytest.mark.live("citations")
def test_page_citations_are_saved(impl, sim, client, api, save_table):
    """Two questions are asked about the PDF: one that it answers, and one that it does not."""
    page_citations = impl.load("3b_4/step1_baseline.py::page_citations")
    harvest, lamps = Cited("118 tonnes", "118 tonnes", "Lettuce", "118 tonnes"), Cited("14%", "New lamps")
    sim.script(Reply("It says ", lamps, " and ", harvest, ", and ", lamps, ", but", stop="max_tokens"))
    sim.script("The report does not say.")
    rows, fields = (
        [],
        ("type", "document_title", "start_page_number", "end_page_number", "cited_text"),
    )
    for number, question in enumerate(["What was harvested, and what did the lamps save?", "Who founded it?"]):
        reported = page_citations(client, PDF, question)
        exchange = only_exchange(api, after=number)
        document = sent_pdf(exchange)
        assert (document.get("citations") or {}).get("enabled") and document.get("title") == PDF.name, tr(
            "The document needs citations enabled and the title {name!r}. Without them nothing is cited, or a "
            "citation cannot say which file it means.",
            name=PDF.name,
        )
        assert any(question in block["text"] for block in blocks_of(exchange, "text")), tr("The question was not sent.")
        actual = [{name: citation.get(name) for name in fields} for citation in citations_of(exchange)]
        assert isinstance(reported, list) and all(isinstance(one, dict) for one in reported), tr(
            "Expected a list of dicts, but got {reported!r:.100}. Call model_dump() on each citation.",
            reported=reported,
        )
        whole = all("document_index" in one for one in reported)
        assert whole and [{name: one.get(name) for name in fields} for one in reported] == actual, tr(
            "Your {count} citations are not the reply's {count2}. Any text block may have several, or None. "
            "Collect them all, in order and unchanged.",
            count=len(reported),
            count2=len(actual),
        )
        rows += {row["cited_text"]: row for row in actual}.values()
    save_table(tr("Citations of a PDF (the end page is excluded)"), rows, simulated=api.simulated)
