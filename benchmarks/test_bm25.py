"""The reference BM25 beside bm25s and rank-bm25, on the same tokens."""

from functools import partial

import numpy as np
import pytest
from rank_bm25 import BM25Okapi

from dojo.bench.datasets import read_beir
from dojo.kit.documents import Chunk

bm25s = pytest.importorskip("bm25s")

K1, B = 1.2, 0.75
QUERIES = 300
# rank-bm25 answers about three queries a second at the largest size.
RANK_BM25_UP_TO = 10_000


def zipf_tokens(count, length, seed):
    """Words drawn by Zipf's law, so that queries hold common words as real ones do."""
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, 50_001)
    words = np.array([f"w{rank}" for rank in range(len(weights))], dtype=object)
    lengths = rng.integers(length // 2, length * 3 // 2, count)
    drawn = rng.choice(words, lengths.sum(), p=weights / weights.sum())
    return [part.tolist() for part in np.split(drawn, lengths.cumsum()[:-1])]


@pytest.fixture(scope="module", params=[1_000, 10_000, 100_000, "japanese"])
def data(request, solutions):
    if request.param != "japanese":
        return f"{request.param:,} chunks", zipf_tokens(request.param, 100, 1), zipf_tokens(QUERIES, 8, 2)
    dataset = read_beir(request.getfixturevalue("public_data") / "retrieval" / "jsquad-ja")
    tokenize = solutions.load("assistant/bm25.py::tokenize")
    queries = [tokenize(text) for text, _ in dataset.queries[:: len(dataset.queries) // QUERIES]]
    return "JSQuAD", [tokenize(chunk.text) for chunk in dataset.chunks], queries


def our_index(solutions, chunks):
    # Each chunk's text is its token list already, so tokenising is timed for nobody.
    index = solutions.load("assistant/bm25.py::BM25Index")(lambda tokens: tokens, K1, B)
    for chunk in chunks:
        index.add_document(chunk)
    index.search(chunks[0].text[:1])
    return index


def bm25s_index(corpus, backend="numpy"):
    index = bm25s.BM25(k1=K1, b=B, backend=backend)
    index.index(corpus, show_progress=False)
    return index


def as_chunks(corpus):
    return [Chunk("doc", tokens, number) for number, tokens in enumerate(corpus, 1)]


def test_indexing(race, solutions, data):
    name, corpus, _ = data
    peers = {"bm25s": partial(bm25s_index, corpus), "rank-bm25": partial(BM25Okapi, corpus)}
    race(f"BM25 indexing, {name}", partial(our_index, solutions, as_chunks(corpus)), peers, rounds=3)


def test_single_queries(race, solutions, data):
    name, corpus, queries = data
    ours, plain, compiled = our_index(solutions, as_chunks(corpus)), bm25s_index(corpus), bm25s_index(corpus, "numba")

    def ask(index):
        return [index.retrieve([query], k=10, show_progress=False).scores[0] for query in queries]

    ask(compiled)
    for query, theirs in zip(queries, ask(plain), strict=True):
        # bm25s leaves out the constant factor k1 + 1, and pads with zeros.
        assert [hit.score / (K1 + 1) for hit in ours.search(query, 10)] == pytest.approx(theirs[theirs > 0], rel=1e-4)

    peers = {"bm25s": partial(ask, plain), "bm25s with numba": partial(ask, compiled)}
    if len(corpus) <= RANK_BM25_UP_TO:
        okapi = BM25Okapi(corpus)
        peers["rank-bm25"] = lambda: [okapi.get_top_n(query, corpus, 10) for query in queries]
    race(f"BM25, {len(queries)} queries, {name}", lambda: [ours.search(q, 10) for q in queries], peers, rounds=3)
