"""Turning a reply's citations into places that a person can look up.

You will build these records from `dojo.kit.cited`:

- `Span(text, sources)` is a part of the answer, with the sources that support it.
- `TextSource(source, chunk, start, end, quote)` is a place in a text file. `chunk` is the
  chunk's number.
- `PageSource(source, first_page, last_page, quote)` is one or more pages of a PDF.

Nothing here judges whether a source really supports its claim.
"""

from collections.abc import Callable, Sequence

from anthropic.types import Message

from dojo.kit.cited import NO_SOURCES, PageSource, Span, TextSource, sentences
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
    raise NotImplementedError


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
    raise NotImplementedError
