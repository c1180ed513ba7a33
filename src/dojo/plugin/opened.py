"""Noting which of the learner's files a check opens, so that the watch can tell what a save may affect."""

import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

from dojo.course.implementation import Implementation
from dojo.course.tree import Tree, compile_module, note_entered
from dojo.course.untouched import is_untouched
from dojo.errors import DojoError

_STARTS_A_PROCESS = {"subprocess.Popen", "os.fork", "os.system", "os.posix_spawn", "os.spawn", "os.exec"}
_FILE_READERS = ("pathlib", "dojo.files", Implementation.__module__)
_IMPORTERS = (Tree.load.__code__, Tree.find_spec.__code__, Implementation.is_todo.__code__)


class OpenedFiles:
    """Python's audit events report every way of opening a file. A hook cannot be removed, so make one a process.

    A file that is opened only to be imported is noted by its parts, as `dojo.course.parts` names them.
    """

    def __init__(self, implementation: Implementation) -> None:
        self._implementation = implementation
        self._prefix = f"{implementation.folder}{os.sep}"
        self._paths: set[str] = set()
        self._started_a_process = False
        note_entered(self._prefix, self._paths)
        # Python looks for an attribute of the hook at every event, even id(). On a bound method, that is slow to fail.
        sys.addaudithook(partial(OpenedFiles._hear, self))

    def compile_ahead(self, paths: list[str]) -> None:
        """While the process waits for a save. All that is kept is kept by its text, so nothing can go stale."""
        for path in paths:
            file = Path(path).relative_to(self._prefix).as_posix()
            with suppress(DojoError, SyntaxError, ValueError, RecursionError):
                text = self._implementation.source(file).text
                compile_module(text, path, file.count("/") + 1)
                is_untouched(self._implementation.course, file, text)
        self.take()

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100 - resolve() would call the disk
            if path.startswith(self._prefix):
                self._paths.add(f"{path}::" if path.endswith(".py") and _is_import(sys._getframe(1)) else path)
        elif event in _STARTS_A_PROCESS and not _is_throwaway_git(sys._getframe(1)):
            self._started_a_process = True

    def take(self) -> list[str] | None:
        """What was used since the last call. None if another process was started, which may have opened anything."""
        paths = None if self._started_a_process else sorted(self._paths)
        self._paths.clear()
        self._started_a_process = False
        return paths


def _is_import(frame: FrameType | None) -> bool:
    while frame and frame.f_code not in _IMPORTERS and _module(frame).startswith(_FILE_READERS):
        frame = frame.f_back
    return frame is not None and frame.f_code in _IMPORTERS


def _is_throwaway_git(frame: FrameType | None) -> bool:
    """The kit's git works in a repository that it made itself, in an empty folder."""
    while frame and _module(frame) == "subprocess":
        frame = frame.f_back
    return frame is not None and _module(frame) == "dojo.kit.harness.git"


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
