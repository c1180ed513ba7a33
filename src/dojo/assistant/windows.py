"""Semantic search with a model that reads only the start of a text: a chunk scores as its best window does."""

import math
from collections.abc import Sequence

from dojo.kit.documents import Chunk, Hit, Index
from dojo.kit.embedders import Embedder
from dojo.kit.embedders.base import reach_of

# The most that one window is ahead of the last, as a share of its size.
STEP = 0.75
# Several of the best windows may belong to one chunk.
WINDOWS_PER_HIT = 4


def windows(chunks: Sequence[Chunk], embedder: Embedder) -> list[Chunk]:
    """What to embed so that the model sees all of every chunk. A window's `source` is the id of its chunk."""
    reach = reach_of(embedder)
    return [Chunk(chunk.id, text, n) for chunk in chunks for n, text in enumerate(_texts(chunk.text, reach), 1)]


def best_windows(index: Index, query: str, k: int) -> list[Hit]:
    """The best `k` chunks in an index of windows."""
    best: dict[str, float] = {}
    for hit in index.search(query, k * WINDOWS_PER_HIT):
        best.setdefault(hit.id.rpartition("#")[0], hit.score)
    return [Hit(*item) for item in best.items()][:k]


def _texts(text: str, reach: int | None) -> list[str]:
    if reach is None or not text:
        return [text]
    size = reach * len(text) // len(text.encode(errors="replace"))
    unread = len(text) - size
    # The reach is an estimate, so a few more characters are not worth a second vector.
    if unread <= size // 10:
        return [text]
    count = math.ceil(unread / (STEP * size))
    starts = (unread * n // count for n in range(1, count + 1))
    # The model cuts the first window itself, at exactly the right place.
    return [text, *(text[start : start + size] for start in starts)]
