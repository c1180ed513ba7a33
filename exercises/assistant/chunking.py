"""Three ways to cut a document into chunks. Chunking by meaning is left out.

In all three, chunks come in order, are numbered from 1, and carry the document's `source` and a true offset:
`document.text[chunk.start:chunk.end] == chunk.text`. No chunk is blank, and nothing but white space is lost.
"""

from dojo.kit.documents import Chunk, Document


def chunk_by_size(document: Document, size: int = 500, overlap: int = 150) -> list[Chunk]:
    """Windows of `size` characters, each starting `overlap` characters before the last one ended.

    Stop as soon as a window reaches the end of the text. Raise ValueError unless 0 <= overlap < size.
    """
    raise NotImplementedError


def chunk_by_sentence(document: Document, sentences: int = 5) -> list[Chunk]:
    """Chunks of `sentences` sentences each, in English or Japanese, without white space at either end.

    Raise ValueError if `sentences` is below 1.
    """
    raise NotImplementedError


def chunk_by_section(document: Document) -> list[Chunk]:
    """One chunk for each Markdown heading with the text under it, without white space at either end.

    A heading with nothing under it joins the next section. A `#` line inside a code fence is no heading.
    """
    raise NotImplementedError
