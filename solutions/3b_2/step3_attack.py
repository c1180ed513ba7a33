"""Stage 3: write three tests that catch wrong code.

An attack is a test that you write: a function that builds a small input and uses `assert`. The
checks run it on the reference solution, where it must pass, and on copies of the reference with
a mistake planted, where it must fail. An exception that you do not catch also counts as
failing. The imports below give you whichever copy is being tested.

- You can use `BM25Index`, `VectorIndex(BuiltinEmbedder())`, `Retriever` and
  `reciprocal_rank_fusion`.
- `Chunk("a.md", "some text")` makes a chunk with the id `a.md#1`.
- You can also write an index of your own: any class with `add_document`, and a `search` that
  returns `Hit` records.
- The built-in embedder knows few words. It does link `vacation` to `holidays`, and `値段` to `料金`.
- In Japanese, one shared character such as `の` is enough for the reference's BM25 to find a chunk.
"""

from dojo.kit.documents import Chunk, Hit
from dojo.kit.embedders import BuiltinEmbedder

from ..assistant.bm25 import BM25Index
from ..assistant.retriever import Retriever, reciprocal_rank_fusion
from ..assistant.vector_index import VectorIndex


def attack_only_one_index_is_right() -> None:
    """Test a query whose answer one index returns and the other does not return at all.

    Your test must fail on a `Retriever` that keeps only the chunks that all its indexes return.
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
    """Test a query that no chunk answers.

    Semantic search returns its nearest chunks anyway, but BM25 must not. Your test must fail on
    a `BM25Index` that fills its results with chunks that share no term with the query.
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
    """Test two chunks that get the same score from the fusion.

    Your test must fail on a `reciprocal_rank_fusion` that breaks ties by sorting the ids
    alphabetically.
    """
    # region solution
    # The first to appear is the last in the alphabet, so the two rules disagree.
    assert reciprocal_rank_fusion([["z"], ["a"]]) == [Hit("z", 1 / 61), Hit("a", 1 / 61)]
    # endregion
