"""Stage 1: plant an identifier in the corpus, and watch semantic search miss it.

A `VectorIndex(embedder)` has `add_document(chunk)`, and `search(query, k)`, which returns `Hit(id, score)`
records, best first. A hit's `id` is the `id` of its `Chunk`.
"""

from collections.abc import Sequence

from dojo.kit.documents import Chunk
from dojo.kit.embedders import Embedder

from ..assistant.vector_index import VectorIndex


def rank_of_planted(chunks: Sequence[Chunk], planted: Chunk, query: str, embedder: Embedder) -> int:
    """Index `chunks` and then `planted`, search for `query`, and return the rank of `planted`.

    The best hit has rank 1. Leave `chunks` as it is.
    """
    # region solution
    index = VectorIndex(embedder)
    for chunk in [*chunks, planted]:
        index.add_document(chunk)
    ranking = [hit.id for hit in index.search(query, k=len(chunks) + 1)]
    return ranking.index(planted.id) + 1
    # endregion


def missed_identifiers(
    chunks: Sequence[Chunk], identifiers: Sequence[str], embedder: Embedder, k: int = 3
) -> list[str]:
    """The identifiers that semantic search misses, in the order given.

    Search for the identifier alone. It is missed when none of the top `k` chunks has it in its text.
    """
    # region solution
    index = VectorIndex(embedder)
    for chunk in chunks:
        index.add_document(chunk)
    texts = {chunk.id: chunk.text for chunk in chunks}
    return [
        identifier
        for identifier in identifiers
        if not any(identifier in texts[hit.id] for hit in index.search(identifier, k))
    ]
    # endregion
