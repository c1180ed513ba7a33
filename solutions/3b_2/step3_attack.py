"""Stage 3: write three tests that wrong code cannot get past.

Each attack builds a small input and uses `assert`. It is run on the reference, where it must pass, and on
copies with a mistake planted, where it must fail. The imports below give whichever copy is under attack.

There are `BM25Index`, `VectorIndex(BuiltinEmbedder())`, `Retriever` and `reciprocal_rank_fusion`, and
`Chunk("a.md", "some text")` makes a chunk with the id `a.md#1`. Any class of yours with `add_document` and a
`search` that returns `Hit` records is an index too.
"""

from dojo.kit.documents import Chunk, Hit
from dojo.kit.embedders import BuiltinEmbedder

from ..assistant.bm25 import BM25Index
from ..assistant.retriever import Retriever, reciprocal_rank_fusion
from ..assistant.vector_index import VectorIndex


def attack_only_one_index_is_right() -> None:
    """A query whose answer one index returns and the other does not return at all.

    It must fail on a `Retriever` that keeps only the chunks on which its indexes agree.
    """
    # region solution
    leave = Chunk("leave.md", "Employees get paid holidays.")
    retriever = Retriever([VectorIndex(BuiltinEmbedder()), BM25Index()])
    for chunk in [Chunk("pump.md", "The pump has a filter."), leave]:
        retriever.add_document(chunk)
    # The query shares no word with any chunk, so BM25 has nothing to offer.
    assert [hit.id for hit in retriever.search("vacation", k=1)] == [leave.id]
    # endregion


def attack_both_miss() -> None:
    """A query that no chunk answers. Semantic search returns its nearest chunks anyway; BM25 must not.

    It must fail on a `BM25Index` that fills its results with chunks that share no term with the query.
    """
    # region solution
    semantic, keywords = VectorIndex(BuiltinEmbedder()), BM25Index()
    pump = Chunk("pump.md", "The pump has a filter.")
    semantic.add_document(pump)
    keywords.add_document(pump)
    assert len(semantic.search("opera tickets")) == 1
    assert keywords.search("opera tickets") == []
    # endregion


def attack_tie() -> None:
    """Two chunks with the same fused score.

    It must fail on a `reciprocal_rank_fusion` that breaks ties by sorting the ids alphabetically.
    """
    # region solution
    # The first to appear is the last in the alphabet, so the two rules disagree.
    assert reciprocal_rank_fusion([["z"], ["a"]]) == [Hit("z", 1 / 61), Hit("a", 1 / 61)]
    # endregion
