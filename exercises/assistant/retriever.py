"""Hybrid search: several indexes behind one, merged by rank. Reranking is left out."""

from collections.abc import Sequence

from dojo.kit.documents import Chunk, Hit, Index


def reciprocal_rank_fusion(rankings: Sequence[Sequence[str]], k: int = 60) -> list[Hit]:
    """Merge rankings of chunk ids into one, best first. No ranking lists an id twice.

    A chunk scores 1 / (k + rank) in each ranking that holds it, with ranks from 1, and nothing in the others.
    Ties keep the order of first appearance, reading the first ranking to its end, then the second, and so on.

    >>> [hit.id for hit in reciprocal_rank_fusion([["a", "z"], ["b", "z"]])]
    ['z', 'a', 'b']
    """
    raise NotImplementedError


class Retriever:
    """Any number of indexes, used as one. It is an `Index` itself, and knows the others only as that."""

    def __init__(self, indexes: Sequence[Index], depth: int = 20) -> None:
        raise NotImplementedError

    def add_document(self, chunk: Chunk) -> None:
        """Add the chunk to every index. Raise ValueError, and add nothing, if its id was added before."""
        raise NotImplementedError

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """The best `k` hits of `reciprocal_rank_fusion` at its default constant, with their fused scores.

        Ask each index, in order, for `depth` candidates, or for `k` if that is more: a chunk that every index
        ranks fourth should be able to beat one that a single index ranks first.
        """
        raise NotImplementedError

    def chunk(self, chunk_id: str) -> Chunk:
        """The chunk that a hit stands for. Raise KeyError for an id that was never added."""
        raise NotImplementedError
