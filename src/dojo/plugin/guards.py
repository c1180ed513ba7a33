"""Keeping learner code from ending the run, hanging it, or leaning on the reference."""

import faulthandler
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import filterfalse, takewhile
from operator import methodcaller
from pathlib import Path
from types import FrameType
from typing import NoReturn

import pytest

from dojo.course.tree import PREFIX
from dojo.errors import DojoError
from dojo.language import tr
from dojo.running.time_limit import WALL_FACTOR, TimeLimit

_BACKSTOP_GRACE = 3
_BACKSTOP_SLACK = 1


class _Backstop:
    """A long call into C hears no signal. This ends the process, after printing where it was.

    Arming it starts a thread, which takes longer than many a check. So it is set a little late, and is left as it is
    from one check to the next for as long as that moment will do.
    """

    def __init__(self) -> None:
        self._due: float | None = None

    def arm(self, seconds: float, terminal: int) -> None:
        earliest = time.monotonic() + seconds + _BACKSTOP_GRACE
        if self._due is None or not earliest <= self._due <= earliest + _BACKSTOP_SLACK:
            self._due = earliest + _BACKSTOP_SLACK
            faulthandler.dump_traceback_later(seconds + _BACKSTOP_GRACE + _BACKSTOP_SLACK, exit=True, file=terminal)

    def cancel(self) -> None:
        if self._due is not None:
            self._due = None
            faulthandler.cancel_dump_traceback_later()


_backstop = _Backstop()


class _CheckLimit(TimeLimit):
    """A limit with a backstop, that stands still while the time is not the learner's. Threads may share pauses."""

    def __init__(self, seconds: float, terminal: int | None) -> None:
        super().__init__(seconds)
        self.is_debugged = False
        self._terminal = terminal
        self._lock = threading.RLock()
        self._pauses = 0
        self._paused_at = (0.0, 0.0)

    def arm_backstop(self, used: float = 0) -> None:
        if self._terminal is not None and not self.is_debugged and self in _running:
            _backstop.arm(max(self.seconds * WALL_FACTOR - used, 0), self._terminal)

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            self._pauses += 1
            if self._pauses == 1:
                self._paused_at = time.process_time(), time.monotonic()
                _backstop.cancel()
        try:
            yield
        finally:
            with self._lock:
                if self._pauses == 1:
                    self._cpu += time.process_time() - self._paused_at[0]
                    self._wall += time.monotonic() - self._paused_at[1]
                    self.arm_backstop(time.monotonic() - self._wall)
                self._pauses -= 1

    def _inspect(self, frames: list[FrameType]) -> None:
        if not self._pauses:
            super()._inspect(frames)


_running: list[_CheckLimit] = []


def off_the_clock() -> AbstractContextManager[None]:
    """Time spent in this block does not count against the running check."""
    return _running[-1].paused() if _running else nullcontext()


def remove_backstop() -> None:
    """For a debugger, and for when no further check follows."""
    for limit in _running:
        limit.is_debugged = True
    _backstop.cancel()


@contextmanager
def guarded(seconds: float, solutions: Path, terminal: int | None) -> Iterator[None]:
    """`terminal` is a file descriptor that pytest's capture does not cover. Without one there is no backstop.

    The backstop outlasts the block, until the next block or `remove_backstop`.
    """
    newest = _newest_lasting_module()
    limit = _CheckLimit(seconds, terminal)
    # In an editor's debugger, as in pdb, a person takes as long as they like.
    limit.is_debugged = "pydevd" in sys.modules
    _running.append(limit)
    limit.arm_backstop()
    try:
        with _no_hard_exit(), nullcontext() if limit.is_debugged else limit:
            yield
    except pytest.exit.Exception as error:
        if error.msg == "Quitting debugger" and limit.is_debugged:
            raise
        raise SystemExit("pytest.exit() was called").with_traceback(error.__traceback__) from None
    finally:
        _running.pop()
        copied = _forget_reference_modules(_modules_after(newest), solutions)
    if copied:
        raise DojoError(
            tr("The code imported {copied}, the reference solution. Only your own code counts.", copied=copied[0])
        )


@contextmanager
def _no_hard_exit() -> Iterator[None]:
    real_exit, process = os._exit, os.getpid()

    def exit_as_exception(status: int) -> NoReturn:
        if os.getpid() != process:
            real_exit(status)
        raise SystemExit(f"os._exit({status}) was called")

    os._exit = exit_as_exception
    try:
        yield
    finally:
        os._exit = real_exit


def _newest_lasting_module() -> str:
    return next(filterfalse(methodcaller("startswith", PREFIX), reversed(sys.modules)))


def _modules_after(name: str) -> list[str]:
    """The SDK brings thousands, so only the end is read. No Python code runs meanwhile, so no thread can import."""
    return list(takewhile(name.__ne__, reversed(sys.modules)))


def _forget_reference_modules(names: list[str], solutions: Path) -> list[str]:
    """Unload what came from `solutions/` by any route but a tree, so that the next check is judged alike."""
    files = {name: getattr(sys.modules[name], "__file__", None) for name in names if not name.startswith(PREFIX)}
    copied = {n: f for n, f in files.items() if f and "solutions" in f and Path(f).resolve().is_relative_to(solutions)}
    for name in copied:
        del sys.modules[name]
    return sorted(copied.values())
