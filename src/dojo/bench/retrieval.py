"""Running each retrieval system on a data set."""

import contextlib
import sys
import time
from collections.abc import Callable
from statistics import fmean
from typing import Any

from dojo.bench.baseline import RankBM25Index
from dojo.bench.datasets import Dataset, sample_dataset
from dojo.bench.metrics import ndcg, recall
from dojo.checking.retrieval import sample_chunks
from dojo.course.implementation import Implementation, reference
from dojo.course.tree import Tree
from dojo.errors import DojoError
from dojo.kit.documents import Index
from dojo.kit.embedders import Embedder, load_embedder

DEPTH = 10


def bench_retrieval(
    implementation: Implementation, dataset: Dataset | None, embedder_name: str | None
) -> dict[str, Any]:
    """`systems` maps each name to its figures, or to None where it needs an embedder and there is none."""
    if dataset and embedder_name == "builtin":
        raise DojoError("The builtin embedder knows only the sample corpus. Use --embedder local.")
    embedder = load_embedder(embedder_name or "builtin") if embedder_name or not dataset else None
    course = implementation.course
    # A learner's debugging prints must not end up inside the JSON.
    with Tree(implementation) as own, Tree(reference(course)) as model, contextlib.redirect_stdout(sys.stderr):
        dataset = dataset or sample_dataset(sample_chunks(model))
        systems = {"rank-bm25": lambda: RankBM25Index(model.load("assistant/bm25.py::tokenize"))}
        makers: dict[str, Callable[[], Index] | None] = {**systems, **_systems(own, embedder)}
        if implementation.folder != course.solutions:
            makers |= {f"reference-{name}": make for name, make in _systems(model, embedder).items()}
        figures = {name: make and _measure(name, make, dataset) for name, make in makers.items()}
    return {
        "format": 1,
        "dataset": dataset.name,
        "passages": len(dataset.chunks),
        "queries": len(dataset.queries),
        "embedder": embedder and embedder.name,
        "borrowed": sorted(own.borrowed),
        "systems": figures,
    }


def _systems(tree: Tree, embedder: Embedder | None) -> dict[str, Callable[[], Index] | None]:
    def bm25() -> Any:
        return tree.load("assistant/bm25.py::BM25Index")()

    def dense() -> Any:
        return tree.load("assistant/vector_index.py::VectorIndex")(embedder)

    def rrf() -> Any:
        return tree.load("assistant/retriever.py::Retriever")([dense(), bm25()])

    if embedder is None:
        return {"bm25": bm25, "dense": None, "rrf": None, "default": bm25}
    return {"bm25": bm25, "dense": dense, "rrf": rrf, "default": rrf}


def _measure(name: str, make: Callable[[], Index], dataset: Dataset) -> dict[str, float]:
    try:
        index = make()
        started = time.perf_counter()
        for chunk in dataset.chunks:
            index.add_document(chunk)
        # An index may put its work off until the first search, which therefore counts as indexing.
        index.search(dataset.queries[0][0], DEPTH)
        indexed = time.perf_counter()
        found = [index.search(text, DEPTH) for text, _ in dataset.queries]
        searched = time.perf_counter()
    except NotImplementedError:
        raise DojoError(f"The {name} system is only partly written. Finish it, or use --impl solutions.") from None
    pairs = [([hit.id for hit in hits], grades) for hits, (_, grades) in zip(found, dataset.queries, strict=True)]
    return {
        "ndcg@10": fmean(ndcg(ranking, grades, DEPTH) for ranking, grades in pairs),
        "recall@3": fmean(recall(ranking, grades, 3) for ranking, grades in pairs),
        "index_s": indexed - started,
        "queries_per_s": len(found) / (searched - indexed),
    }
