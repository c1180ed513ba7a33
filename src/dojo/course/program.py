"""Running one file as `python FILE` would, but in this process, where the SDK is loaded and already rerouted.

A new interpreter would spend two seconds on importing the SDK for every run, and not every system can fork.
"""

import atexit
import contextlib
import gc
import importlib
import io
import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from dojo.course.implementation import Source
from dojo.patching import replace

# Marks the globals of a program, whose module has the same name as any other program's.
PROGRAM = "__dojo_program__"
_INTERRUPTED = 128 + signal.SIGINT


@dataclass(frozen=True)
class Finished:
    """`crash` is the traceback of an exception that the program did not catch, or else empty."""

    status: int
    stdout: str
    stderr: str
    crash: str


def run_program(
    source: Source, arguments: Sequence[str], folder: Path, stdin: str, environment: Mapping[str, str]
) -> Finished:
    """`folder` is the working directory, and `environment` is added to this process's."""
    code = _compile(source.text, str(source.path))
    main = ModuleType("__main__")
    vars(main).update({"__file__": str(source.path), PROGRAM: True})
    streams = {"stdin": _stream(stdin), "stdout": _stream(""), "stderr": _stream("")}
    status, crash = 0, ""
    with ExitStack() as undo:
        undo.enter_context(_as_a_process(main, folder, environment))
        for name, value in {**streams, "argv": [str(source.path), *arguments], "path": [*sys.path]}.items():
            replace(undo, sys, name, value)
        undo.enter_context(_exit_handlers(main))
        try:
            exec(code, vars(main))
        except SystemExit as leaving:
            status = _status(leaving.code)
        except (Exception, KeyboardInterrupt) as error:
            status, crash = _INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1, _own_traceback(error, source)
        except BaseException as error:
            # asyncio's cancellation is a crash too. Anything else of this kind is the course's, such as a time limit.
            if not type(error).__module__.startswith("asyncio") and not isinstance(error, BaseExceptionGroup):
                raise
            status, crash = 1, _own_traceback(error, source)
    return Finished(status, _written(streams["stdout"]), _written(streams["stderr"]), crash)


def press_ctrl_c() -> None:
    """Send SIGINT to the running program, from any thread."""
    if hasattr(signal, "pthread_kill"):
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        signal.raise_signal(signal.SIGINT)


@lru_cache(maxsize=16)
def _compile(text: str, filename: str) -> CodeType:
    return compile(text, filename, "exec", dont_inherit=True, optimize=0)


class _Buffer(io.BytesIO):
    def close(self) -> None:
        """A program may close its streams, and what it wrote must still be read."""


def _stream(text: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(_Buffer(text.encode()), "utf-8", "backslashreplace", newline="\n", write_through=True)


def _written(stream: Any) -> str:
    return str(stream.buffer.getvalue().decode(errors="replace"))


def _status(code: object) -> int:
    if code is None or isinstance(code, int):
        return int(code or 0)
    print(code, file=sys.stderr)
    return 1


def _own_traceback(error: BaseException, source: Source) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(source.path)]
    return "".join([*traceback.format_list(frames[-3:]), *traceback.format_exception_only(error)]).rstrip()


@contextlib.contextmanager
def _as_a_process(main: ModuleType, folder: Path, environment: Mapping[str, str]) -> Iterator[None]:
    """Start from the state of a new process, and leave nothing that the next run could notice."""

    def leave(status: int) -> NoReturn:
        raise SystemExit(status)

    with ExitStack() as undo:
        undo.enter_context(contextlib.chdir(folder))
        undo.callback(_restore_environment, dict(os.environ))
        os.environ.update(environment)
        undo.callback(_forget_modules, set(sys.modules), folder)
        undo.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        sys.modules["__main__"] = main
        for number, handler in ((signal.SIGINT, signal.default_int_handler), (signal.SIGTERM, signal.SIG_DFL)):
            undo.callback(signal.signal, number, signal.signal(number, handler) or handler)
        replace(undo, os, "_exit", leave)
        # What the SDK logs about the course's placeholder key is no output of the program's.
        logging.root.addHandler(silence := logging.NullHandler())
        undo.callback(logging.root.removeHandler, silence)
        # The program's loggers start without handlers, and their files are closed when it ends.
        root = logging.RootLogger(logging.WARNING)
        for owner in (logging, logging.Logger):
            replace(undo, owner, "root", root)
        replace(undo, logging.Logger, "manager", logging.Manager(root))
        undo.callback(_close_handlers, root, logging.Logger.manager)
        yield


@contextlib.contextmanager
def _exit_handlers(main: ModuleType) -> Iterator[None]:
    """At the end, call what the program gave to `atexit`, and flush the files that it left open."""
    with ExitStack() as at_exit:
        register = atexit.register

        def register_here(function: Callable[..., object], /, *arguments: object, **keywords: object) -> object:
            if PROGRAM not in sys._getframe(1).f_globals:
                return register(function, *arguments, **keywords)
            at_exit.callback(partial(function, *arguments, **keywords))
            return function

        # What is older than the run cannot be its garbage, and is far too much to search each time.
        gc.freeze()
        at_exit.callback(_flush_files, main)
        replace(at_exit, atexit, "register", register_here)
        yield


def _flush_files(main: ModuleType) -> None:
    for found in gc.get_objects():
        if type(found) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with contextlib.suppress(OSError, ValueError):
                found.flush()
    vars(main).clear()
    gc.collect()


def _close_handlers(root: logging.Logger, manager: logging.Manager) -> None:
    for logger in (root, *manager.loggerDict.values()):
        for handler in getattr(logger, "handlers", ()):
            handler.close()


def _restore_environment(before: dict[str, str]) -> None:
    for name in os.environ.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before)


def _forget_modules(before: set[str], folder: Path) -> None:
    for name in sys.modules.keys() - before:
        if (file := getattr(sys.modules[name], "__file__", None)) and Path(file).resolve().is_relative_to(folder):
            del sys.modules[name]
    # A finder remembers which folder a relative entry of `sys.path` stood for.
    importlib.invalidate_caches()
