"""Picking the best few of many scores without sorting them all."""

import math
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from dojo.kit.documents import Hit


def best_hits(ids: Sequence[str], scores: NDArray[Any], k: int, above: float = -math.inf) -> list[Hit]:
    """The `k` highest scores that exceed `above`, best first. Ties keep the order of `ids`."""
    if k <= 0:
        return []
    # The k-th best of a sample is a floor under the k-th best of all, and few scores clear it.
    sample = scores[:: max(1, math.isqrt(len(scores) // (8 * k)))].copy()
    floor = above
    if len(sample) > k:
        sample.sort()
        floor = sample[-k]
    rows = (scores >= floor if floor > above else scores > above).nonzero()[0]
    rows = rows[(-scores[rows]).argsort(kind="stable")[:k]]
    return [Hit(ids[row], score) for row, score in zip(rows.tolist(), scores[rows].tolist(), strict=True)]
