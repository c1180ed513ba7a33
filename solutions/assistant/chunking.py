"""Three ways to cut a document into chunks. Chunking by meaning is left out.

In all three, chunks come in order, are numbered from 1, and carry the document's `source` and a true offset:
`document.text[chunk.start:chunk.end] == chunk.text`. No chunk is blank, and nothing but white space is lost.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from dojo.kit.documents import Chunk, Document

# region solution
# An English stop needs a space after it, so `v1.2` stays whole. A Japanese one does not.
_SENTENCE_END = re.compile(r"""[.!?]["')\]”’]*(?=\s)|[。！？]+[」』）]*|\n\s*\n""")
_HEADING_OR_FENCE = re.compile(r"^(?:(?P<fence>```)|#{1,6}[ \t])", re.MULTILINE)
# endregion


def chunk_by_size(document: Document, size: int = 500, overlap: int = 150) -> list[Chunk]:
    """Windows of `size` characters, each starting `overlap` characters before the last one ended.

    Stop as soon as a window reaches the end of the text. Raise ValueError unless 0 <= overlap < size.
    """
    # region solution
    if not 0 <= overlap < size:
        raise ValueError(f"Need 0 <= overlap < size, but overlap is {overlap} and size is {size}.")
    starts = range(0, max(len(document.text) - overlap, 1), size - overlap)
    return _numbered(document, ((start, start + size) for start in starts))
    # endregion


def chunk_by_sentence(document: Document, sentences: int = 5) -> list[Chunk]:
    """Chunks of `sentences` sentences each, in English or Japanese, without white space at either end.

    Raise ValueError if `sentences` is below 1.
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

    A heading with nothing under it joins the next section. A `#` line inside a code fence is no heading.
    """
    # region solution
    text = document.text
    cuts = []
    fenced, body_starts = False, 0
    for mark in _HEADING_OR_FENCE.finditer(text):
        if mark["fence"]:
            fenced = not fenced
        elif not fenced:
            if text[body_starts : mark.start()].strip():
                cuts.append(mark.start())
            body_starts = text.find("\n", mark.start()) + 1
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
