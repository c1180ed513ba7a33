"""Stage 2: contextual chunks, and an index that reranks."""

import pytest
from hypothesis import strategies as st

from dojo.checking.contracts import untouched
from dojo.checking.generators import MESSY_TEXT, awkward_text, for_all, long_text
from dojo.checking.retrieval import FixedIndex, chunks_of, filled, ids
from dojo.kit.documents import Chunk
from dojo.language import tr

CONTEXT = "assistant/reranking.py::add_context"
RERANKED = "assistant/reranking.py::RerankedIndex"


@pytest.mark.build(CONTEXT)
def test_context_goes_in_front_of_each_chunk(impl, rng):
    """Chunks are given contexts that are short, long and blank."""
    add_context = impl.load(CONTEXT)
    always = [([("Corsay", "Adult: £9.80"), ("Corsay", "Child: £4.90")],), ([("", "a"), (" \n", "b"), (" c ", " d ")],)]
    always += [([("Corsay", "Corsay\nFares")] * 2,), ([(MESSY_TEXT, MESSY_TEXT)],)]
    always += [([(long_text(3000), long_text(30_000))],), ([(f"Title {n}", "Same text") for n in range(300)],)]

    @for_all(rng, st.lists(st.tuples(awkward_text(), awkward_text()), max_size=3), always=always)
    def holds(pairs):
        chunks = [Chunk("案内.md", text, number, 7 * number) for number, (_, text) in enumerate(pairs, 1)]
        asked = []
        with untouched(chunks=chunks):
            copies = add_context(chunks, lambda chunk: asked.append(chunk) or pairs[chunk.number - 1][0])
        assert len(copies) == len(asked) == len(chunks), tr(
            "{count} chunks gave {copies} copies and {calls} calls of context_of. Each chunk needs one of both.",
            count=len(chunks),
            copies=len(copies),
            calls=len(asked),
        )
        for copy, chunk, (context, text) in zip(copies, chunks, pairs, strict=True):
            wanted = Chunk(chunk.source, f"{context}\n{text}" if context.strip() else text, chunk.number, chunk.start)
            assert copy == wanted, tr(
                "With the context {context!r:.80}, the copy should be {wanted!r:.200}, but it is {copy!r:.200}. "
                "Change only the text, so that a hit still leads back to the original chunk.",
                context=context,
                wanted=wanted,
                copy=copy,
            )


def require_reranked(impl, scores, k, **options):
    """The first search ranks the chunks backwards, and the reranker gives them `scores` in that order."""
    # Some of the chunks that have the same score have the same text too.
    chunks = chunks_of(*(f" Passage {n % 2}, {score}: {long_text(600)} " for n, score in enumerate(scores[::-1])))
    ranked, calls = chunks[::-1], []
    by_text = {chunk.text: score for chunk, score in zip(ranked, scores, strict=True)}
    inner = FixedIndex([chunk.id for chunk in ranked])

    def score(query, texts):
        calls.append((query, sorted(texts)))
        return [by_text.get(text, 0) for text in texts]

    hits = filled(impl.load(RERANKED)(inner, score, **options), chunks).search("Which Ferry?", k)
    assert inner.added == chunks and set(inner.queries) == {"Which Ferry?"}, tr(
        "The index inside should get each chunk once, and the query unchanged. Pass both on to it."
    )
    candidates = ranked[: max(k, options.get("depth", 20))]
    assert calls == [("Which Ferry?", sorted(chunk.text for chunk in candidates))] * bool(candidates), tr(
        "With k={k} and depth={depth} there are {count} candidates. Calls of score: {calls}, with {texts} texts in "
        "all. Pass the query and every candidate's text, unchanged, in one call. With no candidates, make no call.",
        k=k,
        depth=options.get("depth", 20),
        count=len(candidates),
        calls=len(calls),
        texts=sum(len(texts) for _, texts in calls),
    )
    wanted = sorted(((chunk.id, by_text[chunk.text]) for chunk in candidates), key=lambda hit: -hit[1])[:k]
    found = list(zip(ids(hits), (hit.score for hit in hits), strict=True))
    assert found == wanted, tr(
        "The hits should be {wanted!r:.200}, but they are {found!r:.200}. Sort by the new score alone, highest "
        "first, keep the first search's order in a tie, and only then cut to k.",
        wanted=wanted,
        found=found,
    )


@pytest.mark.build(RERANKED)
def test_the_reranker_looks_deeper_than_k(impl):
    """The best chunk is far down the first search's ranking."""
    require_reranked(impl, [1, 2, 3, 9, 4], 1, depth=4)
    require_reranked(impl, list(range(30)), 3)
    require_reranked(impl, list(range(300)), 150, depth=2)


@pytest.mark.build(RERANKED)
def test_any_scores_are_put_in_order(impl, rng):
    """Scores tie, are zero or are negative, and there may be no candidates."""
    scores = st.lists(st.sampled_from([-2.5, 0, 0.1234567, 3]), max_size=7)

    @for_all(rng, scores, st.integers(1, 5), st.integers(1, 5), always=[([], 3, 5), ([0, -1, 0, 0], 4, 4)])
    def holds(given, k, depth):
        require_reranked(impl, given, k, depth=depth)
