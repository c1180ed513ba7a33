"""Semantic search: exact cosine similarity over every chunk. Approximate search is left out."""

from dojo.kit.documents import Chunk, Hit
from dojo.kit.embedders import Embedder


class VectorIndex:
    """Finds the chunks whose meaning is closest to a query's."""

    def __init__(self, embedder: Embedder) -> None:
        raise NotImplementedError

    def add_document(self, chunk: Chunk) -> None:
        """Store a chunk. Each chunk is embedded once, as a `document`."""
        raise NotImplementedError

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """The `k` nearest chunks, scored by cosine similarity. Ties keep the order of adding."""
        raise NotImplementedError
