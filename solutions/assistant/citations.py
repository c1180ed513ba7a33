"""From a cited reply to places that a person can look up. Whether a source supports its claim is not judged.

`dojo.kit.cited` has the records: `Span(text, sources)`, `TextSource(source, chunk, start, end, quote)` and
`PageSource(source, first_page, last_page, quote)`.
"""

from collections.abc import Callable, Sequence

from anthropic.types import Message, TextCitation

from dojo.kit.cited import NO_SOURCES, PageSource, Source, Span, TextSource, sentences
from dojo.kit.documents import Chunk


def read_answer(reply: Message, find_chunk: Callable[[str], Chunk]) -> list[Span]:
    """One `Span` for each text block, in order, with a tuple of one source for each of its citations, in order.

    `find_chunk` gives the chunk with an id. The blocks came from grounding.py or media.py, in any turn.

    - `char_location` and `search_result_location` give a `TextSource`. Its `source` is the chunk's. Its offsets
      are into the whole file, from 0, with the end excluded, and `quote` is the file's text between them.
      A search result is cited by a run of blocks, which are the `sentences` of its chunk.
    - `page_location` gives a `PageSource` with the document's title and the cited text. `last_page` is included.
    - Any other kind raises ValueError: a source that is dropped in silence looks like no source.
    """
    # region solution
    return [
        Span(block.text, tuple(_locate(citation, find_chunk) for citation in block.citations or ()))
        for block in reply.content
        if block.type == "text"
    ]
    # endregion


def format_answer(spans: Sequence[Span]) -> str:
    """The answer with a mark after each cited span, a blank line, and then a line for each source.

    Spans run on with nothing between them. Sources are numbered from 1 as they first appear. Equal sources share
    a number, and a span shows each of its numbers once. With no source at all, the one line is `NO_SOURCES`.

    >>> leave = TextSource("handbook.md", 2, 130, 165, "…")
    >>> report, plan = PageSource("report.pdf", 2, 2, "…"), PageSource("plan.pdf", 3, 4, "…")
    >>> print(format_answer([Span("You get "), Span("24 days", (leave, report, plan)), Span(".")]))
    You get 24 days[1][2][3].
    <BLANKLINE>
    [1] handbook.md, chunk 2, characters 130–165
    [2] report.pdf, page 2
    [3] plan.pdf, pages 3–4
    """
    # region solution
    numbers: dict[Source, int] = {}
    text = ""
    for span in spans:
        text += span.text
        for source in dict.fromkeys(span.sources):
            text += f"[{numbers.setdefault(source, len(numbers) + 1)}]"
    lines = [f"[{number}] {source.source}, {_place(source)}" for source, number in numbers.items()]
    return text + "\n\n" + "\n".join(lines or [NO_SOURCES])
    # endregion


# region solution
def _locate(citation: TextCitation, find_chunk: Callable[[str], Chunk]) -> Source:
    # Ids are used and the index fields are not, because those count every block of every earlier turn.
    if citation.type == "page_location":
        last_page = citation.end_page_number - 1
        return PageSource(citation.document_title or "", citation.start_page_number, last_page, citation.cited_text)
    if citation.type == "char_location":
        chunk = find_chunk(citation.document_title or "")
        start, end = citation.start_char_index, citation.end_char_index
    elif citation.type == "search_result_location":
        chunk = find_chunk(citation.source)
        lengths = [len(sentence) for sentence in sentences(chunk.text)]
        start, end = sum(lengths[: citation.start_block_index]), sum(lengths[: citation.end_block_index])
    else:
        raise ValueError(f"A citation of type {citation.type} points at no chunk or page.")
    # The API saw only the chunk, so its offsets are moved to where the chunk lies in the file.
    return TextSource(chunk.source, chunk.number, chunk.start + start, chunk.start + end, chunk.text[start:end])


def _place(source: Source) -> str:
    if isinstance(source, TextSource):
        return f"chunk {source.chunk}, characters {source.start}–{source.end}"
    if source.first_page == source.last_page:
        return f"page {source.first_page}"
    return f"pages {source.first_page}–{source.last_page}"


# endregion
