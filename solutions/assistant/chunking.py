"""Three ways to cut a document into chunks. Chunking by meaning is left out.

All three return a list of `Chunk(source, text, number, start)`, and keep these promises:

- Chunks come in order, are numbered 1, 2, 3 without gaps, and carry the document's `source`.
- Offsets are true, even where a passage occurs twice: `document.text[chunk.start:chunk.end] == chunk.text`.
- Nothing but white space is lost. No chunk is blank, so a blank document gives no chunks.
- A line may end in LF or in CRLF.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from dojo.kit.documents import Chunk, Document

# region solution
# An English stop needs a space after it, so `v1.2` stays whole. A Japanese one does not.
_SENTENCE_END = re.compile(r"""[.!?]["')\]”’]*(?=\s)|[。！？]+[」』）]*|\n\s*\n""")
_HEADING_OR_FENCE = re.compile(r"^(?:(?P<fence>`{3,}|~{3,})|#{1,6}[ \t].*)", re.MULTILINE)
# endregion


def chunk_by_size(document: Document, size: int = 500, overlap: int = 150) -> list[Chunk]:
    """Windows of `size` characters, each starting `overlap` characters before the last one ended.

    The first starts at 0. Stop as soon as a window reaches the end of the text; that one may be shorter.
    Windows keep their white space, but a blank one is left out. Raise ValueError unless 0 <= overlap < size.

    >>> [chunk.text for chunk in chunk_by_size(Document("a.md", "abcdefgh"), size=4, overlap=1)]
    ['abcd', 'defg', 'gh']
    """
    # region solution
    if not 0 <= overlap < size:
        raise ValueError(f"Need 0 <= overlap < size, but overlap is {overlap} and size is {size}.")
    # A window that started within the last `overlap` characters would lie wholly inside the one before it.
    starts = range(0, max(len(document.text) - overlap, 1), size - overlap)
    return _numbered(document, ((start, start + size) for start in starts))
    # endregion


def chunk_by_sentence(document: Document, sentences: int = 5) -> list[Chunk]:
    """Chunks of `sentences` sentences each, in English or Japanese, without white space at either end.

    The last chunk may have fewer. Raise ValueError if `sentences` is below 1. A sentence ends in four places:

    - after one or more of `.!?` and any closing marks `"')]”’`, if white space follows: `v1.2` stays whole
    - after one or more of `。！？` and any closing marks `」』）`, whatever follows
    - at a blank line, which may hold spaces, but not at a single line break
    - at the end of the text

    What becomes of an abbreviation such as `Dr.` is up to you.

    >>> [chunk.text for chunk in chunk_by_sentence(Document("a.md", "Use v1.2 now! 晴れです。雨です。"), 1)]
    ['Use v1.2 now!', '晴れです。', '雨です。']
    """
    # region solution
    if sentences < 1:
        raise ValueError(f"A chunk needs at least one sentence, not {sentences}.")
    spans = _between(document.text, [stop.end() for stop in _SENTENCE_END.finditer(document.text)])
    groups = (spans[first : first + sentences] for first in range(0, len(spans), sentences))
    return _numbered(document, ((group[0][0], group[-1][1]) for group in groups))
    # endregion


def chunk_by_section(document: Document) -> list[Chunk]:
    """One chunk for each Markdown heading with the text under it, without white space at either end.

    - A heading is a line that starts with one to six `#` and then a space or a tab. Every level cuts alike.
    - Text before the first heading is a chunk of its own, so a document without headings is one chunk.
    - A heading with nothing under it joins the next section. If there is none, it is a chunk as it stands.
    - Nothing in a code fence is a heading. A fence opens at a line that starts with three or more backticks or
      tildes. It closes at the next line that starts with at least as many of the same, or else at the end.

    >>> [chunk.text for chunk in chunk_by_section(Document("a.md", "# Farm\\n## Light\\nLEDs\\n\\n## Water\\nPumps"))]
    ['# Farm\\n## Light\\nLEDs', '## Water\\nPumps']
    """
    # region solution
    text = document.text
    cuts = []
    open_fence, body_starts = "", 0
    for mark in _HEADING_OR_FENCE.finditer(text):
        if open_fence:
            if mark[0].startswith(open_fence):
                open_fence = ""
        elif mark["fence"]:
            open_fence = mark["fence"]
        else:
            if text[body_starts : mark.start()].strip():
                cuts.append(mark.start())
            body_starts = mark.end()
    return _numbered(document, _between(text, cuts))
    # endregion


# region solution
def _between(text: str, cuts: list[int]) -> list[tuple[int, int]]:
    """The spans between the cuts, trimmed of white space, and without the empty ones."""
    spans = []
    for start, end in pairwise([0, *cuts, len(text)]):
        if piece := text[start:end].lstrip():
            spans.append((end - len(piece), end - len(piece) + len(piece.rstrip())))
    return spans


def _numbered(document: Document, spans: Iterable[tuple[int, int]]) -> list[Chunk]:
    pieces = [(start, text) for start, end in spans if (text := document.text[start:end]).strip()]
    return [Chunk(document.source, text, number, start) for number, (start, text) in enumerate(pieces, 1)]


# endregion
