"""Stage 4: how much sooner can you use a value, and does the whole call finish any sooner?"""

from collections.abc import Sequence
from typing import Any

from dojo.kit.streams import Arrival

from .step1_baseline import intervals


def first_usable(arrivals: Sequence[Arrival], path: Sequence[str]) -> int | None:
    """The index of the first arrival whose snapshot holds, at `path`, the value that the last snapshot holds there.

    The path ("article", "title") means `snapshot["article"]["title"]`. Being present is not enough: 12 may be the
    start of 1250. None if there are no arrivals, or the last snapshot has nothing at `path`. 0, "" and null are values.
    """
    raise NotImplementedError


def summarise(arrivals: Sequence[Arrival], path: Sequence[str], pause: float = 0.01) -> dict[str, Any]:
    """One call's figures, unrounded. Raise ValueError if there are no arrivals.

    - `bursts`: 1, and one more for each of the `intervals` that is longer than `pause`
    - `longest_silence`: the longest wait for a fragment. The wait from the request to the first one counts too
    - `usable_seconds`: the `seconds` of the `first_usable` arrival, or None if there is none
    - `last_seconds`: the `seconds` of the last arrival
    """
    raise NotImplementedError
