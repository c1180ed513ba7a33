"""Semantic search: exact cosine similarity over every chunk. Approximate search is left out.

An `Embedder` has one method. `embed(texts, input_type)` takes a list of texts, which must not be empty, and
either `"document"` or `"query"`. It returns a numpy array (`np`) with one row for each text.
"""

from collections.abc import Sequence

import numpy as np

from dojo.kit.documents import Chunk, Hit
from dojo.kit.embedders import Embedder, Vectors
from dojo.kit.embedders.base import unit_rows
from dojo.kit.ranking import best_hits


def cosine_similarity(a: Sequence[float], b: Sequence[float]) -> float:
    """The cosine of the angle between two vectors: 1 for the same direction, 0 at a right angle, -1 for opposites.

    Their magnitudes make no difference. A vector of zeros has no direction, and its similarity to anything is 0.
    Raise ValueError if they have different numbers of components, as vectors from two models may.

    >>> cosine_similarity([2, 0], [-5, 0])
    -1.0
    """
    # region solution
    if len(a) != len(b):
        raise ValueError(f"Vectors of {len(a)} and {len(b)} components cannot be compared.")
    magnitudes = np.linalg.norm(a) * np.linalg.norm(b)
    return float(np.dot(a, b) / magnitudes) if magnitudes else 0.0
    # endregion


def cosine_distance(a: Sequence[float], b: Sequence[float]) -> float:
    """1 minus the cosine similarity: from 0 for the same direction to 2 for opposites. Here, low is close."""
    # region solution
    return 1 - cosine_similarity(a, b)
    # endregion


class VectorIndex:
    """Finds the chunks whose meaning is closest to a query's.

    Embedding costs time or money, so each chunk's text is embedded once, as a `document`, however many searches
    follow. Whether that happens on adding or at the next search is up to you. A query is embedded as a `query`.
    """

    def __init__(self, embedder: Embedder) -> None:
        # region solution
        self._embedder = embedder
        self._ids: list[str] = []
        self._waiting: list[str] = []
        self._vectors: Vectors | None = None
        # endregion

    def add_document(self, chunk: Chunk) -> None:
        """Store a chunk. Chunks can be added at any time, also after a search. Two may have the same text."""
        # region solution
        self._ids.append(chunk.id)
        self._waiting.append(chunk.text)
        # endregion

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """The `k` nearest chunks as `Hit(chunk.id, cosine similarity)`, best first. Ties keep the order of adding.

        No chunk is too far away, so the list is short only when the index holds fewer than `k`. An empty index
        gives an empty list, and so does k = 0. Do not rely on unit vectors: a vector of zeros scores 0.
        """
        # region solution
        # Embedding waits until now, so that the chunks go to the embedder in one batch.
        if self._waiting:
            new = unit_rows(self._embedder.embed(self._waiting, "document"))
            self._vectors = new if self._vectors is None else np.vstack([self._vectors, new])
            self._waiting = []
        if self._vectors is None:
            return []
        # Between unit vectors the dot product is the cosine, so one product scores every chunk.
        direction = unit_rows(self._embedder.embed([query], "query"))[0]
        return best_hits(self._ids, self._vectors @ direction, k)
        # endregion
