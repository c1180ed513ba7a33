"""From a cited reply to places that a person can look up. Whether a source supports its claim is not judged.

`dojo.kit.cited` has the records: `Span(text, sources)`, `TextSource(source, chunk, start, end, quote)` and
`PageSource(source, first_page, last_page, quote)`.
"""

from collections.abc import Callable, Sequence

from anthropic.types import Message

from dojo.kit.cited import NO_SOURCES, PageSource, Span, TextSource, sentences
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
    raise NotImplementedError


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
    raise NotImplementedError
