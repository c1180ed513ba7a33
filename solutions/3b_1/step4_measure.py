"""Stage 4: measure what a larger k buys, and what it costs. The checks run this on each way of chunking.

`query.answered_by(chunk)` says whether a chunk holds the answer to a `Query`. You will need your `VectorIndex`
and your `build_prompt`.
"""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from dojo.kit.documents import Chunk, Query
from dojo.kit.embedders import Embedder

from ..assistant.vector_index import VectorIndex
from .step1_baseline import build_prompt


class Measurement(NamedTuple):
    accuracy: float
    prompt_tokens: float


def measure_top_k(
    chunks: Sequence[Chunk],
    queries: Sequence[Query],
    embedder: Embedder,
    count_tokens: Callable[[str], int],
    ks: Sequence[int] = (1, 3, 5),
) -> dict[int, Measurement]:
    """A `Measurement` for each k in `ks`, from a `VectorIndex` that holds `chunks` in the order given.

    - `accuracy`: the share of queries, from 0 to 1, with an answering chunk among their top k hits
    - `prompt_tokens`: the mean, over the queries, of the tokens in `build_prompt(question, texts)`, where
      the texts are those of the top k hits, best first

    Round nothing. Embed each chunk once, however many values of k there are. Raise ValueError if there are no
    queries: 0 would look like a result.
    """
    # region solution
    if not queries:
        raise ValueError("A measurement needs at least one query.")
    index = VectorIndex(embedder)
    for chunk in chunks:
        index.add_document(chunk)
    by_id = {chunk.id: chunk for chunk in chunks}

    def measure(k: int) -> Measurement:
        results = [(query, [by_id[hit.id] for hit in index.search(query.text, k)]) for query in queries]
        answered = [any(map(query.answered_by, found)) for query, found in results]
        prompts = [build_prompt(query.text, [chunk.text for chunk in found]) for query, found in results]
        return Measurement(accuracy=fmean(answered), prompt_tokens=fmean(map(count_tokens, prompts)))

    return {k: measure(k) for k in ks}
    # endregion
