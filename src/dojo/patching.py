"""Replacing parts of other libraries. This is the only file that names a private one.

The SDK has no public way to skip its wait before a retry, so that one method is replaced.
"""

import inspect
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any, TypeVar

from dojo.errors import DojoError
from dojo.language import tr

RETRY_WAIT = "_sleep_for_retry"

Client = TypeVar("Client")
Pause = Callable[[], AbstractContextManager[object]]


class MissingName(DojoError):
    """A library no longer has something that dojo replaces."""


def original(owner: Any, name: str) -> Any:
    if not hasattr(owner, name):
        message = tr(
            "dojo has stopped because the installed {library} has no {name}, "
            "so upgrade dojo or install an earlier {library}.",
            library=getattr(owner, "__module__", owner.__name__).partition(".")[0],
            name=f"{owner.__name__}.{name}",
        )
        raise MissingName(message)
    return getattr(owner, name)


def replace(undo: ExitStack, owner: Any, name: str, value: object) -> None:
    """`unittest.mock` would do this, but it imports asyncio, which every run would wait for."""
    if name in vars(owner):
        undo.callback(setattr, owner, name, vars(owner)[name])
    else:
        undo.callback(delattr, owner, name)
    setattr(owner, name, value)


def retry_wait(client_class: type, is_live: Callable[[], bool], pause: Pause) -> Callable[..., object]:
    """A stand-in for the class's `RETRY_WAIT` that waits only when live, and then inside `pause`."""
    sleep = original(client_class, RETRY_WAIT)

    def wait(*arguments: object, **options: object) -> None:
        if is_live():
            with pause():
                sleep(*arguments, **options)

    async def wait_async(*arguments: object, **options: object) -> None:
        if is_live():
            with pause():
                await sleep(*arguments, **options)

    return wait_async if inspect.iscoroutinefunction(sleep) else wait


def without_retry_waits(client_class: type[Client]) -> type[Client]:
    """A subclass of one of the SDK's clients that retries at once."""
    never_wait = retry_wait(client_class, lambda: False, nullcontext)
    return type(client_class.__name__, (client_class,), {RETRY_WAIT: never_wait})


def without_local_constants() -> ExitStack:
    """Hypothesis draws constants from whatever source files are loaded, so the same seed would give other inputs."""
    from hypothesis.internal.conjecture import providers

    undo = ExitStack()
    original(providers, "_get_local_constants")
    replace(undo, providers, "_get_local_constants", original(providers, "Constants"))
    return undo


def wrap_rich_text_after(word: re.Pattern[str]) -> None:
    """rich breaks lines only at spaces, which Japanese does not have."""
    from rich import _wrap

    _wrap.re_word = word
