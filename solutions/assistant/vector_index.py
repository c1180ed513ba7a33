"""Semantic search: find the chunks whose meaning is closest to a query's.

An embedding is a vector (a list of numbers) that stands for the meaning of a text. Texts with
similar meanings get vectors that point in similar directions.

An `Embedder` makes them with its one method, `embed(texts, input_type)`:

- `texts` is a list of strings. The list must not be empty.
- `input_type` is `"document"` for texts to be found, or `"query"` for a search.
- It returns a numpy array (`np`) with one row for each text.

The query is compared with every chunk. Approximate search is left out.
"""

from collections.abc import Sequence

import numpy as np

from dojo.kit.documents import Chunk, Hit
from dojo.kit.embedders import Embedder, Vectors
from dojo.kit.embedders.base import unit_rows
from dojo.kit.ranking import best_hits


def cosine_similarity(a: Sequence[float], b: Sequence[float]) -> float:
    """Return the cosine of the angle between the vectors `a` and `b`.

    - It is 1 for the same direction, 0 for a right angle and -1 for opposite directions. The
      magnitudes of the vectors make no difference.
    - A vector of zeros has no direction. Its similarity to anything is 0.
    - Raise ValueError if the vectors have different numbers of components, which can happen
      when they come from different models.
    - A vector may be a list or a row from an embedder. Do not change it.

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
    """Return 1 minus the cosine similarity.

    It runs from 0 for the same direction to 2 for opposite directions, so a lower value means
    closer.
    """
    # region solution
    return 1 - cosine_similarity(a, b)
    # endregion


class VectorIndex:
    """An index that finds the chunks whose meaning is closest to a query's.

    Embedding costs time or money, so embed each chunk's text only once, however many searches
    follow. You may do that when the chunk is added, or at the next search. Call `embedder` with
    the input type `"document"` for chunks, and `"query"` for queries. Give it each text whole
    and unchanged.

    If the embedder raises an error, let it reach the caller. The same call must then work when it
    is tried again, and no chunk may be lost. The same holds after Ctrl-C.
    """

    def __init__(self, embedder: Embedder) -> None:
        # region solution
        self._embedder = embedder
        self._ids: list[str] = []
        self._known_ids: set[str] = set()
        # The texts that have not been embedded yet, and one row for each text that has.
        self._waiting: list[str] = []
        self._vectors: Vectors | None = None
        # endregion

    def add_document(self, chunk: Chunk) -> None:
        """Store a chunk.

        Chunks can be added at any time, also after a search, and two chunks may have the same
        text. If a chunk with the same id was added before, raise ValueError and add nothing.
        """
        # region solution
        if chunk.id in self._known_ids:
            raise ValueError(f"The chunk {chunk.id} has been added already.")
        self._known_ids.add(chunk.id)
        self._ids.append(chunk.id)
        self._waiting.append(chunk.text)
        # endregion

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """Return the `k` chunks nearest to `query` as `Hit(chunk.id, score)`, best first.

        - The score is the cosine similarity. Do not assume that the embedder's vectors have a
          magnitude of 1. A vector of zeros scores 0.
        - Chunks with equal scores stay in the order in which they were added.
        - No chunk is too far away to be returned, so there are fewer than `k` hits only when
          the index holds fewer than `k` chunks. An empty index gives an empty list, and so does
          k = 0.
        """
        # region solution
        # Embedding waits until now, so that the chunks go to the embedder in one batch.
        if self._waiting:
            new = unit_rows(self._embedder.embed(self._waiting, "document"))
            self._vectors = new if self._vectors is None else np.vstack([self._vectors, new])
            self._waiting = []
        if self._vectors is None:
            return []
        # unit_rows scales each vector to a magnitude of 1. The dot product of two such vectors
        # is their cosine, so one matrix product scores every chunk.
        direction = unit_rows(self._embedder.embed([query], "query"))[0]
        return best_hits(self._ids, self._vectors @ direction, k)
        # endregion
