"""The contracts that need no API. A module that sends no request imports these, and so never waits for the SDK."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from datetime import UTC, datetime

import time_machine

from dojo.checking.differences import difference, plain
from dojo.language import tr

# They differ in every field, from the year to the microsecond.
_MOMENTS = (datetime(2027, 3, 4, 5, 6, 7, 8, UTC), datetime(2028, 11, 22, 19, 48, 51, 654321, UTC))


def require_whole(found: str, wanted: str, name: str) -> None:
    """`wanted` is somewhere in `found`, with nothing cut or changed. `name` is the function that handled it."""
    if wanted not in found:
        start = max(found.find(wanted[:20]), 0)
        kept = next(n for n, character in enumerate(wanted) if not found.startswith(character, start + n))
        raise AssertionError(
            tr(
                "A text of {size} characters went through {name}, and only the first {kept} came out intact. It "
                "should go on with {rest!r}. Nobody is told about such a loss, so do not cut, trim or tidy the text.",
                size=len(wanted),
                name=name,
                kept=kept,
                rest=wanted[kept : kept + 30],
            )
        )


@contextmanager
def untouched(**data: object) -> Iterator[None]:
    """The block leaves each named value as it was, at every depth."""
    before = deepcopy(data)
    yield
    for name, value in data.items():
        if found := difference(value, before[name], name):
            raise AssertionError(
                tr(
                    "The caller's data was changed: {found} The caller will use it again, so work on a copy.",
                    found=found,
                )
            )


def require_repeatable(action: Callable[[], object], name: str) -> None:
    """`action` returns the same data twice, although the clock has moved and the first call has been made."""
    results = []
    for moment in _MOMENTS:
        with time_machine.travel(moment.timestamp(), tick=False):
            results.append(plain(action()))
    if found := difference(results[1], results[0], name):
        raise AssertionError(
            tr(
                "The same call was made again on another day, and gave something else: {found} Look for the time, a "
                "random value, or state that is kept between calls, such as a list as a default argument.",
                found=found,
            )
        )


def require_error_passes(error: BaseException, action: Callable[[], object], name: str) -> None:
    """`action` meets `error`, and raises one of the same class."""
    require_raised(type(error), action, name)


def require_raised(kind: type[BaseException], action: Callable[[], object], name: str) -> None:
    try:
        got = type(action()).__name__
    except kind:
        return
    except NotImplementedError:
        raise
    except Exception as error:
        # A slip that came before the error is no failure to pass it on, and its traceback says where it is.
        if isinstance(error, TypeError | AttributeError | NameError | LookupError) and error.__context__ is None:
            raise
        got = type(error).__name__
    raise AssertionError(
        tr(
            "{kind} was raised inside {name}, but the caller got {got} instead. The caller needs the real error to "
            "decide what to do. Do not catch it, retry, or turn it into something else.",
            kind=kind.__name__,
            name=name,
            got=got,
        )
    )
