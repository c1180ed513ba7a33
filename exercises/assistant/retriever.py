"""Hybrid search: ask several indexes, and merge their results by rank.

Reranking the results with a model is left out.
"""

import math
from collections.abc import Sequence

from dojo.kit.documents import Chunk, Hit, Index


def reciprocal_rank_fusion(rankings: Sequence[Sequence[str]], k: int = 60) -> list[Hit]:
    """Merge several rankings into one list of `Hit(id, score)`, with the highest score first.

    Each of `rankings` is a list of chunk ids, best first, and lists no id twice. A chunk gains
    1 / (k + rank) from each ranking that holds it, where the first place has rank 1. It gains
    nothing from the others. `k` is a constant that softens the lead of the top ranks; it is not
    a number of hits.

    Chunks with equal scores stay in the order in which they first appear, when you read the
    first ranking to its end, then the second, and so on. Add up with `math.fsum`, or in another
    exact way. With `+`, the same three numbers in another order can round to another total.

    >>> [hit.id for hit in reciprocal_rank_fusion([["a", "z"], ["b", "z"]])]
    ['z', 'a', 'b']
    """
    raise NotImplementedError


class Retriever:
    """Combines any number of indexes, so that they can be used as one.

    - `indexes` are objects with the methods `add_document` and `search`, which is all that
      `Index` promises. Use nothing else of them. A `Retriever` is an `Index` too.
    - `depth` is the number of candidates to ask each index for. See `search`.

    If an index raises an error, let it reach the caller.
    """

    def __init__(self, indexes: Sequence[Index], depth: int = 20) -> None:
        raise NotImplementedError

    def add_document(self, chunk: Chunk) -> None:
        """Add the chunk to every index.

        If a chunk with the same id was added before, raise ValueError and add nothing. A chunk
        counts as added only once every index has taken it. If an index raises an error, you
        need not take the chunk back from the indexes before it.
        """
        raise NotImplementedError

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """Search every index for `query`, and return the best `k` hits of the merged ranking.

        1. Ask each index, in order, for `depth` hits, or for `k` if that is more. Looking
           deeper than `k` lets a chunk that every index ranks fourth beat a chunk that only one
           index ranks first.
        2. Merge the rankings with `reciprocal_rank_fusion`, leaving its constant at the
           default.
        3. Return the first `k` hits, with the scores from the fusion.
        """
        raise NotImplementedError

    def chunk(self, chunk_id: str) -> Chunk:
        """Return the chunk with this id. Raise KeyError if it was never added."""
        raise NotImplementedError
