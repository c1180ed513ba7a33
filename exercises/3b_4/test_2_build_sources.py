"""Stage 2: every source points at the exact text in the file."""

import re

import pytest

from dojo.checking.citations import ask_about, random_file, reply_of, require_sources, sources_of
from dojo.checking.errors import raises
from dojo.kit import sample
from dojo.kit.cited import PageSource, Span, TextSource
from dojo.kit.documents import Chunk
from dojo.language import tr
from dojo.sim import Cited

READ = "assistant/citations.py::read_answer"
FORMAT = "assistant/citations.py::format_answer"


def require_true_offsets(read_answer, rng, cite, advice):
    """Cites random runs of sentences in random files. `cite` words one citation as the API would."""
    for lang in ["en", "ja"] * 5:
        chunks, blocks, wanted = {}, [], []
        for source in (f"{lang}/a.md", f"{lang}/c#/b.md"):
            document, pieces, places = random_file(rng, lang, source)
            chunks |= {chunk.id: chunk for chunk in pieces}
            for chunk, said in rng.sample(list(zip(pieces, places, strict=True)), 2):
                first, after = sorted(rng.sample(range(len(said) + 1), 2))
                start, end = said[first].start, said[after - 1].end
                wanted.append(TextSource(source, chunk.number, start, end, document.text[start:end]))
                citation = cite(chunk, wanted[-1], first, after, rng.randrange(20))
                blocks.append({"type": "text", "text": "A claim.", "citations": [citation]})
        require_sources(read_answer(reply_of(*blocks), chunks.__getitem__), wanted, advice)


@pytest.mark.build(READ)
def test_character_offsets_point_into_the_file(impl, rng):
    """Random sentences of random English and Japanese files are cited as documents."""

    def cite(chunk, place, first, after, index):
        return {
            "type": "char_location",
            "cited_text": place.quote,
            "document_index": index,
            "document_title": chunk.id,
            "start_char_index": place.start - chunk.start,
            "end_char_index": place.end - chunk.start,
        }

    advice = tr("Find the chunk by the title. The API counts from the chunk's start, and its end is already excluded.")
    require_true_offsets(impl.load(READ), rng, cite, advice)


@pytest.mark.build(READ)
def test_search_result_offsets_point_into_the_file(impl, rng):
    """Random sentences of random English and Japanese files are cited as search results."""

    def cite(chunk, place, first, after, index):
        return {
            "type": "search_result_location",
            "cited_text": place.quote,
            "search_result_index": index,
            "source": chunk.id,
            "title": chunk.source,
            "start_block_index": first,
            "end_block_index": after,
        }

    advice = tr(
        "The indexes count blocks, with the end excluded. Add up the lengths of the sentences before "
        "them, and the chunk's start. Searching for the quote fails when a sentence occurs twice."
    )
    require_true_offsets(impl.load(READ), rng, cite, advice)


@pytest.mark.build(READ)
def test_pages_are_those_that_a_person_would_turn_to(impl, reference, sim, client):
    """One citation lies on the PDF's second page, and another runs over both."""
    sim.script([Cited("Less power.", "New lamps"), Cited(" Lettuce, then energy.", "the harvest. Energy and")])
    reply = ask_about(client, [reference.load("assistant/media.py::pdf_block")(sample.FILES / "annual-report.pdf")])
    quotes = [block.citations[0].cited_text for block in reply.content if block.type == "text"]
    wanted = [PageSource("annual-report.pdf", 2, 2, quotes[0]), PageSource("annual-report.pdf", 1, 2, quotes[1])]
    advice = tr("The API counts pages from 1, and its end_page_number is one past the last page.")
    require_sources(impl.load(READ)(reply, {}.__getitem__), wanted, advice)


@pytest.mark.build(READ)
def test_a_cited_answer_is_many_blocks(impl, reference, sim, client):
    """One sentence comes as three text blocks: with no citation, with two, and with none."""
    chunk = Chunk("farm.md", "Basil is green. Mint spreads.")
    sim.script(["We grow ", Cited("basil and mint", "Mint", "Basil"), " here."])
    reply = ask_about(client, reference.load("assistant/grounding.py::document_blocks")([chunk]))
    spans = impl.load(READ)(reply, {chunk.id: chunk}.__getitem__)
    quotes = [source.quote for source in sources_of(spans)]
    found = [(span.text, len(span.sources)) for span in spans]
    assert found == [("We grow ", 0), ("basil and mint", 2), (" here.", 0)], tr(
        "The three text blocks have 0, 2 and 0 citations, but your spans and their counts are {found}. Part of "
        "the answer or its backing is lost. Keep every text block as it is, with all its citations.",
        found=found,
    )
    assert quotes == ["Mint spreads.", "Basil is green. "], tr(
        "The sources are {quotes}. Keep the reply's order.", quotes=quotes
    )


@pytest.mark.build(READ)
def test_replies_with_nothing_to_locate(impl):
    """A reply is empty, or has thinking and a call beside its text, or cites a web page."""
    read_answer = impl.load(READ)
    others = [
        {"type": "thinking", "thinking": "Hmm.", "signature": "x"},
        {"type": "redacted_thinking", "data": "x"},
        {"type": "text", "text": "Let me look.", "citations": []},
        {"type": "tool_use", "id": "toolu_1", "name": "search", "input": {}},
    ]
    for blocks, wanted in [([], []), (others, [Span("Let me look.")])]:
        found = read_answer(reply_of(*blocks), {}.__getitem__)
        assert found == wanted, tr(
            "Expected {wanted}, not {found!r:.200}. Only text makes a span; `sources` is a tuple.",
            wanted=wanted,
            found=found,
        )
    web = {"type": "web_search_result_location", "cited_text": "Hi", "url": "https://example.com", "title": "Hi"}
    with raises(ValueError, tr("A citation of a web page"), tr("It has no place in a file, and must not just vanish.")):
        read_answer(reply_of({"type": "text", "text": "Hi", "citations": [web]}), {}.__getitem__)


def with_sorted_marks(line):
    """The marks of one span may stand in any order."""
    return re.sub(r"(?:\[\d+\])+", lambda run: "".join(sorted(re.findall(r"\[\d+\]", run[0]))), line)


@pytest.mark.build(FORMAT)
def test_sources_are_printed_beside_their_claims(impl, rng):
    """Marks follow their spans, and each source is listed once."""
    number, start, page = rng.randint(1, 9), rng.randint(0, 900), rng.randint(1, 30)
    text, nearby = (TextSource("ja/棚.md", number, start, start + size, "x" * size) for size in (12, 30))
    one, two = PageSource("a.pdf", page, page, "y"), PageSource("a.pdf", page, page + 1, "z")
    spans = [
        Span("棚は"),
        Span("三段", (text, one, text)),
        Span("で、"),
        Span("木製", (two, text, nearby)),
        Span("です。"),
    ]
    wanted = [
        "棚は三段[1][2]で、木製[3][1][4]です。",
        "",
        f"[1] ja/棚.md, chunk {number}, characters {start}–{start + 12}",
        f"[2] a.pdf, page {page}",
        f"[3] a.pdf, pages {page}–{page + 1}",
        f"[4] ja/棚.md, chunk {number}, characters {start}–{start + 30}",
    ]
    lines = impl.load(FORMAT)(spans).splitlines()
    for row, (line, right) in enumerate(zip(lines, wanted, strict=False), 1):
        assert with_sorted_marks(line) == with_sorted_marks(right), tr(
            "Line {row} should be {right!r}, not {line!r}. A reader follows each mark to its line. Compare with "
            "the docstring's rules and example; the dash in a range is – (U+2013).",
            row=row,
            right=right,
            line=line,
        )
    assert len(lines) == len(wanted), tr(
        "Expected {count} lines, with each source once, but got {count2}.", count=len(wanted), count2=len(lines)
    )
