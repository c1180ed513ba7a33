"""Turning a reply's citations into places that a person can look up.

You will build these records from `dojo.kit.cited`:

- `Span(text, sources)` is a part of the answer, with the sources that support it.
- `TextSource(source, chunk, start, end, quote)` is a place in a text file. `chunk` is the
  chunk's number.
- `PageSource(source, first_page, last_page, quote)` is one or more pages of a PDF.

Nothing here judges whether a source really supports its claim.
"""

from collections.abc import Callable, Sequence

from anthropic.types import Message, TextCitation

from dojo.kit.cited import NO_SOURCES, PageSource, Source, Span, TextSource, sentences
from dojo.kit.documents import Chunk


def read_answer(reply: Message, find_chunk: Callable[[str], Chunk]) -> list[Span]:
    """Return a `Span` for each text block of `reply`, in order.

    A span's `sources` is a tuple with one source for each of the block's citations, in order.
    The cited blocks were made by grounding.py or media.py, and may have been sent in any turn
    of the conversation. `find_chunk(id)` gives the chunk with that id. If it raises an
    error, let that reach the caller.

    What a citation becomes depends on its `type`:

    - `char_location` cites characters of a document block. Make a `TextSource`.
    - `search_result_location` cites consecutive text blocks of a search result, which are the
      `sentences` of its chunk. Make a `TextSource`.
    - `page_location` cites pages of a PDF. Make a `PageSource` with the document's title as
      `source` and the cited text as `quote`. `last_page` is the last page that is cited, not
      the one after it.
    - For any other type, raise ValueError. If you dropped it silently, the claim would seem to
      have no source.

    In a `TextSource`, `source` is the chunk's source. `start` and `end` are positions in the
    whole file, not in the chunk. They count from 0 and exclude the end, as a slice does, and
    `quote` is the file's text between them.
    """
    # region solution
    spans = []
    for block in reply.content:
        if block.type == "text":
            # A block that cites nothing has None, not an empty list.
            citations = block.citations or []
            sources = tuple(_locate(citation, find_chunk) for citation in citations)
            spans.append(Span(block.text, sources))
    return spans
    # endregion


def format_answer(spans: Sequence[Span]) -> str:
    """Return the answer as text for a person: the spans, a blank line, and a line for each
    source.

    - Join the spans with nothing between them. After a span, put a mark such as `[1]` for each
      of its sources.
    - Number the sources from 1, in the order in which they first appear.
    - Equal sources share one number, and a span shows each of its numbers only once.
    - If there is no source at all, write `NO_SOURCES` in place of the source lines.
    - Write each line feed in a file's name as a space. Otherwise a stranger could name a file so
      that it adds a false source line.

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
        # dict.fromkeys drops repeats and keeps the order.
        for source in dict.fromkeys(span.sources):
            if source not in numbers:
                numbers[source] = len(numbers) + 1
            text += f"[{numbers[source]}]"

    lines = [f"[{number}] {source.source}, {_place(source)}" for source, number in numbers.items()]
    lines = [line.replace("\n", " ") for line in lines]
    return text + "\n\n" + "\n".join(lines or [NO_SOURCES])
    # endregion


# region solution
def _locate(citation: TextCitation, find_chunk: Callable[[str], Chunk]) -> Source:
    if citation.type == "page_location":
        # The API's end is one past the last page.
        last_page = citation.end_page_number - 1
        title = citation.document_title or ""
        return PageSource(title, citation.start_page_number, last_page, citation.cited_text)

    # Find the chunk by its id. A citation's index is no help: it counts earlier turns' blocks too.
    if citation.type == "char_location":
        chunk = find_chunk(citation.document_title or "")
        start, end = citation.start_char_index, citation.end_char_index
    elif citation.type == "search_result_location":
        chunk = find_chunk(citation.source)
        # These indexes count sentences, so add up the lengths of those that come before.
        lengths = [len(sentence) for sentence in sentences(chunk.text)]
        start = sum(lengths[: citation.start_block_index])
        end = sum(lengths[: citation.end_block_index])
    else:
        raise ValueError(f"A citation of type {citation.type} points at no chunk or page.")

    # The API saw only the chunk, so its offsets are moved to where the chunk lies in the file.
    quote = chunk.text[start:end]
    return TextSource(chunk.source, chunk.number, chunk.start + start, chunk.start + end, quote)


def _place(source: Source) -> str:
    if isinstance(source, TextSource):
        return f"chunk {source.chunk}, characters {source.start}–{source.end}"
    if source.first_page == source.last_page:
        return f"page {source.first_page}"
    return f"pages {source.first_page}–{source.last_page}"


# endregion
