"""Stage 4: measure which kind of search answers which kind of question.

A `Query` has a `text` to search for, a `kind` (`meaning` or `identifier`), and `answered_by(chunk)`, which says
whether that chunk holds the answer.
"""

from collections.abc import Sequence

from dojo.kit.documents import Chunk, Index, Query
from dojo.kit.embedders import Embedder

from ..assistant.bm25 import BM25Index
from ..assistant.retriever import Retriever
from ..assistant.vector_index import VectorIndex


def top_k_accuracy(index: Index, chunks: Sequence[Chunk], queries: Sequence[Query], k: int = 3) -> float:
    """The share of `queries`, from 0 to 1 and not rounded, with an answering chunk among their top `k` hits.

    `index` holds `chunks` already. Raise ValueError if there are no queries: 0 would look like a result.
    """
    # region solution
    if not queries:
        raise ValueError("Accuracy needs at least one query.")
    by_id = {chunk.id: chunk for chunk in chunks}
    answered = [any(query.answered_by(by_id[hit.id]) for hit in index.search(query.text, k)) for query in queries]
    return sum(answered) / len(queries)
    # endregion


def compare(
    chunks: Sequence[Chunk], queries: Sequence[Query], embedder: Embedder, k: int = 3
) -> dict[str, dict[str, float]]:
    """Top-`k` accuracy by system, then by each kind of query that occurs: `result["bm25"]["meaning"]`.

    The systems hold `chunks` once each, in the order given, and have their default settings:

    - `semantic`: a `VectorIndex`
    - `bm25`: a `BM25Index`
    - `hybrid`: a `Retriever` over a `VectorIndex` and a `BM25Index`, in that order
    """
    # region solution
    semantic, keywords = VectorIndex(embedder), BM25Index()
    hybrid = Retriever([semantic, keywords])
    # Adding to the retriever fills both indexes, so each chunk is embedded once.
    for chunk in chunks:
        hybrid.add_document(chunk)

    systems: dict[str, Index] = {"semantic": semantic, "bm25": keywords, "hybrid": hybrid}
    by_kind: dict[str, list[Query]] = {}
    for query in queries:
        by_kind.setdefault(query.kind, []).append(query)
    return {
        name: {kind: top_k_accuracy(index, chunks, group, k) for kind, group in by_kind.items()}
        for name, index in systems.items()
    }
    # endregion
