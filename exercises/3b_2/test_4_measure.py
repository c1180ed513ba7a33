"""Stage 4: the learner's figures are recomputed from their own indexes."""

from contextlib import suppress
from dataclasses import replace

import pytest

from dojo.assistant.bench.baseline import RankBM25Index
from dojo.checking.errors import raises
from dojo.checking.retrieval import (
    FixedIndex,
    chunks_of,
    compare_systems,
    filled,
    ids,
    require_as_documented,
    sample_chunks,
)
from dojo.kit import sample
from dojo.kit.documents import Query
from dojo.kit.embedders import BuiltinEmbedder
from dojo.language import tr
from dojo.running.time_limit import TimeLimit, TimeLimitExceeded

ACCURACY = "3b_2/step4_measure.py::top_k_accuracy"
COMPARE = "3b_2/step4_measure.py::compare"
TOKENIZE = "assistant/bm25.py::tokenize"
BM25 = "assistant/bm25.py::BM25Index"
RETRIEVER = "assistant/retriever.py::Retriever"


@pytest.mark.measure(ACCURACY)
def test_top_k_accuracy(impl):
    """Accuracy is measured on an index with a fixed ranking, so the right figure is known."""
    top_k_accuracy = impl.load(ACCURACY)
    chunks = chunks_of("red", "green", "blue red", "pink", "grey")
    queries = [Query("a colour", answer) for answer in ("red", "green", "blue", "pink", "grey", "teal", "teal")]
    for k in (1, 2, 3, 5):
        reported = top_k_accuracy(FixedIndex([chunk.id for chunk in chunks]), chunks, queries, k)
        assert reported == pytest.approx(k / 7), tr(
            "With k={k}, {k} of 7 queries have an answer in their top k, which is {k2:.4f}, but you report "
            "{reported}. Count each query once, however many of its hits answer it, and pass k to the index.",
            k=k,
            k2=k / 7,
            reported=reported,
        )
    with raises(ValueError, tr("top_k_accuracy with no queries"), tr("A figure from no data would be believed.")):
        top_k_accuracy(FixedIndex([]), chunks, [], 3)

    names, queries = (
        [chunk.id for chunk in chunks],
        [Query(" A colour\n", a) for a in ("blue", "pink", "RED", "green blue")],
    )
    for ranking, wanted in [(names, 0.25), (names[3:], 0.25), (names[2:], 0.5), ([], 0)]:
        index = FixedIndex(ranking, scale=-1)
        found = {
            "accuracy": top_k_accuracy(index, chunks, queries * 40),
            "queries": set(index.queries),
            "added": index.added,
        }
        require_as_documented(found, {"accuracy": wanted, "queries": {" A colour\n"}, "added": []}, ACCURACY, ranking)

    chunks, index = chunks_of("red fox", "red fox"), FixedIndex(["doc#1", "doc#2"])
    split = [Query("red fox", f"fox{gap}red") for gap in ("", " ", "\n", "\n\n")]
    reported = top_k_accuracy(index, chunks, split)
    assert reported == 0, tr(
        "Each answer starts in one hit and ends in the next, so no chunk holds it, but you report an accuracy of "
        "{reported}. That hides a bad cut. Ask query.answered_by about each chunk by itself.",
        reported=reported,
    )
    search = index.search
    index.search = lambda query, k=3: [] if query == "zebra" else search(query, k)
    reported = top_k_accuracy(index, chunks, [Query("zebra", "red"), Query("fox", "red")])
    assert reported == pytest.approx(0.5), tr(
        "Of two queries, one is answered and the other has no hit, which is 0.5, but you report {reported}. A query "
        "that finds nothing is a miss, so divide by the number of all queries.",
        reported=reported,
    )


@pytest.mark.measure(COMPARE, RETRIEVER, BM25, TOKENIZE)
@pytest.mark.time_limit(30)
def test_semantic_bm25_and_hybrid_are_compared(impl, reference, rng, save_table):
    """The three systems are compared in both languages, and again on a part of the queries."""
    compare = impl.load(COMPARE)

    def measured(lang, queries, k):
        chunks = sample_chunks(reference, lang)
        actual, reported = compare_systems(impl, chunks, queries, k), compare(chunks, queries, BuiltinEmbedder(), k)
        shape = {system: sorted(kinds) for system, kinds in actual.items()}
        assert {system: sorted(kinds) for system, kinds in reported.items()} == shape, tr(
            "For these queries the result should have the keys {shape}, but it is {reported}. List only the "
            "kinds of query that occur.",
            shape=shape,
            reported=reported,
        )
        for system, kinds in actual.items():
            for kind, accuracy in kinds.items():
                assert reported[system][kind] == pytest.approx(accuracy), tr(
                    "With k={k}, your own {system} search scores {accuracy:.3f} on the {kind} queries ({lang}), "
                    "but compare reports {reported:.3f}. Check that k is passed on, that each kind is measured "
                    "on its own queries, and that no chunk is added twice: a Retriever fills its indexes.",
                    k=k,
                    system=system,
                    accuracy=accuracy,
                    kind=kind,
                    lang=lang,
                    reported=reported[system][kind],
                )
        return [{"lang": lang, "system": system, **kinds} for system, kinds in actual.items()]

    rows = measured("en", sample.queries("en"), 3) + measured("ja", sample.queries("ja"), 3)
    measured("en", rng.sample(sample.queries("en"), 13), 1)
    measured("en", rng.sample([query for query in sample.queries("en") if query.kind == "meaning"], 7), 6)
    save_table(tr("Top-3 accuracy by kind of query (builtin embedder)"), rows, simulated=False)

    chunks = chunks_of("red fox", "red fox", "red hen", "red cow", "", "blue van")
    queries = [Query("red", answer, kind="meaning") for answer in ("hen", "cow", "cow", "van", "fox")]
    queries.insert(2, Query("blue", "van", kind="identifier"))
    require_as_documented(
        compare(chunks, queries, BuiltinEmbedder()), compare_systems(impl, chunks, queries), COMPARE, chunks
    )


def time_search(benchmark, make_index, chunks):
    """Checks a small index, then times a larger one for as long as is reasonable. Time decides nothing."""
    hits = filled(make_index(), chunks).search("INC-4471", 1)
    wanted = [chunk.id for chunk in chunks if "INC-4471" in chunk.text]
    assert ids(hits) == wanted, tr(
        "INC-4471 should find {wanted}, but found {hits}. A wrong answer is not worth timing; see stage 2.",
        wanted=wanted,
        hits=ids(hits),
    )
    copies = [replace(chunk, source=f"{n}/{chunk.source}") for n in range(10) for chunk in chunks]
    queries = [query.text for query in sample.queries()]
    benchmark.group = tr("{queries} searches of {chunks} chunks", queries=len(queries), chunks=len(copies))
    if benchmark.disabled:
        benchmark(lambda: None)
        return
    with suppress(TimeLimitExceeded), TimeLimit(4):
        index = filled(make_index(), copies)
        benchmark.pedantic(lambda: [index.search(query, 10) for query in queries], rounds=3, warmup_rounds=1)


@pytest.mark.measure(BM25, TOKENIZE)
def test_speed_of_your_bm25(impl, reference, benchmark):
    """The learner's index is timed on the sample corpus."""
    time_search(benchmark, impl.load(BM25), sample_chunks(reference))


@pytest.mark.measure(TOKENIZE)
def test_speed_of_rank_bm25(impl, reference, benchmark):
    """The rank-bm25 package is timed on the same corpus, with the learner's tokenizer."""
    time_search(benchmark, lambda: RankBM25Index(impl.load(TOKENIZE)), sample_chunks(reference))
