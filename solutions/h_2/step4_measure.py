"""Stage 4: measure what each guard is worth.

A guard takes a change, and returns a list of problems. It stops the change if that list is not empty. `guards` maps
names to guards, in the order in which a change meets them.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

Guard = Callable[[Any], Sequence[object]]


def stopped_by(changes: Sequence[Any], guards: Mapping[str, Guard]) -> dict[str, int]:
    """For every guard, how many changes it is the first to stop, 0 included. Under "live", how many none stops."""
    # region solution
    counts = dict.fromkeys([*guards, "live"], 0)
    for change in changes:
        counts[next((name for name, guard in guards.items() if guard(change)), "live")] += 1
    return counts
    # endregion


def only_stopped_by(changes: Sequence[Any], guards: Mapping[str, Guard]) -> dict[str, int]:
    """For every guard, how many changes it stops and no other guard does: what dropping it would let through."""
    # region solution
    stoppers = [[name for name, guard in guards.items() if guard(change)] for change in changes]
    return {name: stoppers.count([name]) for name in guards}
    # endregion
