"""Expecting an exception, with a message that teaches when it does not come."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def raises(kind: type[Exception], action: str, why: str) -> Iterator[None]:
    try:
        yield
    except kind:
        return
    raise AssertionError(f"{action} should raise {kind.__name__}, but nothing was raised. {why}")
