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
    # region solution
    values = [_value_at(arrival.snapshot, path) for arrival in arrivals]
    return values.index(values[-1]) if values and values[-1] is not _ABSENT else None
    # endregion


def summarise(arrivals: Sequence[Arrival], path: Sequence[str], pause: float = 0.01) -> dict[str, Any]:
    """One call's figures, unrounded. Raise ValueError if there are no arrivals.

    - `bursts`: 1, and one more for each of the `intervals` that is longer than `pause`
    - `longest_silence`: the longest wait for a fragment. The wait from the request to the first one counts too
    - `usable_seconds`: the `seconds` of the `first_usable` arrival, or None if there is none
    - `last_seconds`: the `seconds` of the last arrival
    """
    # region solution
    if not arrivals:
        raise ValueError("No fragment arrived. Did the model call the tool?")
    gaps, usable = intervals(arrivals), first_usable(arrivals, path)
    return {
        "bursts": 1 + sum(gap > pause for gap in gaps),
        "longest_silence": max([arrivals[0].seconds, *gaps]),
        "usable_seconds": None if usable is None else arrivals[usable].seconds,
        "last_seconds": arrivals[-1].seconds,
    }
    # endregion


# region solution
_ABSENT = object()


def _value_at(value: object, path: Sequence[str]) -> object:
    for key in path:
        value = value.get(key, _ABSENT) if isinstance(value, dict) else _ABSENT
    return value


# endregion
