"""How slow work reports its progress, without knowing where that is shown."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Track(Protocol):
    def __call__(self, items: Sequence[T], label: str, /) -> Iterable[T]:
        """Yield the items, and show how many are done. `label` is the English name of the work."""
        ...


def silently(items: Sequence[T], label: str, /) -> Iterable[T]:
    return items
