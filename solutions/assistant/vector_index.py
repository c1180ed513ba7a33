"""Semantic search: exact cosine similarity over every chunk. Approximate search is left out."""

import numpy as np

from dojo.kit.documents import Chunk, Hit
from dojo.kit.embedders import Embedder, Vectors
from dojo.kit.embedders.base import unit_rows
from dojo.kit.ranking import best_hits


class VectorIndex:
    """Finds the chunks whose meaning is closest to a query's."""

    def __init__(self, embedder: Embedder) -> None:
        # region solution
        self._embedder = embedder
        self._ids: list[str] = []
        self._waiting: list[str] = []
        self._vectors: Vectors | None = None
        # endregion

    def add_document(self, chunk: Chunk) -> None:
        """Store a chunk. Each chunk is embedded once, as a `document`."""
        # region solution
        self._ids.append(chunk.id)
        self._waiting.append(chunk.text)
        # endregion

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """The `k` nearest chunks, scored by cosine similarity. Ties keep the order of adding."""
        # region solution
        # Embedding waits until now, so that the chunks go to the embedder in one batch.
        if self._waiting:
            new = unit_rows(self._embedder.embed(self._waiting, "document"))
            self._vectors = new if self._vectors is None else np.vstack([self._vectors, new])
            self._waiting = []
        if self._vectors is None:
            return []
        # Between unit vectors, the dot product is the cosine.
        direction = unit_rows(self._embedder.embed([query], "query"))[0]
        return best_hits(self._ids, self._vectors @ direction, k)
        # endregion
