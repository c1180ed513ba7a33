"""Keeping learner code from ending the run, hanging it, or leaning on the reference."""

import faulthandler
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import pytest

from dojo.course.time_limit import WALL_FACTOR, TimeLimit
from dojo.course.tree import PREFIX
from dojo.errors import DojoError

_BACKSTOP_GRACE = 3


@contextmanager
def guarded(seconds: float, solutions: Path, terminal: int) -> Iterator[None]:
    """`terminal` is a file descriptor that pytest's capture does not cover."""
    loaded = set(sys.modules)
    # A long call into C hears no signal. This ends the process, after printing where it was.
    faulthandler.dump_traceback_later(seconds * WALL_FACTOR + _BACKSTOP_GRACE, exit=True, file=terminal)
    try:
        with _no_hard_exit(), TimeLimit(seconds):
            yield
    except pytest.exit.Exception as error:
        raise SystemExit("pytest.exit() was called").with_traceback(error.__traceback__) from None
    finally:
        faulthandler.cancel_dump_traceback_later()
        copied = _forget_reference_modules(sys.modules.keys() - loaded, solutions)
    if copied:
        raise DojoError(f"The code imported {copied[0]}, the reference solution. Only your own code counts.")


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


def _forget_reference_modules(names: set[str], solutions: Path) -> list[str]:
    """Unload what came from `solutions/` by any route but a tree, so that the next check is judged alike."""
    files = {name: getattr(sys.modules[name], "__file__", None) for name in names if not name.startswith(PREFIX)}
    copied = {n: f for n, f in files.items() if f and "solutions" in f and Path(f).resolve().is_relative_to(solutions)}
    for name in copied:
        del sys.modules[name]
    return sorted(copied.values())
