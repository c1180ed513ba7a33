"""Running one module as `pytest exercises/ID` would, from warm processes that share its checks."""

import hashlib
import itertools
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from dojo.course.catalog import Course, Unit
from dojo.course.checks import Check
from dojo.course.implementation import RESULTS_FOLDER
from dojo.course.parts import changed_parts
from dojo.course.tree import compile_module
from dojo.course.untouched import is_untouched
from dojo.errors import DojoError
from dojo.files import MAX_BYTES
from dojo.running.parallel import in_parallel
from dojo.running.results import Result
from dojo.running.runner import OnResult
from dojo.running.warm import WarmRunner
from dojo.running.workers import Worker, can_fork, usable_cores

# Each share keeps a process with the SDK loaded, of about 150 MB.
_MOST_SHARES = 4
_LEAST_CHECKS_IN_A_SHARE = 8
_USUAL_SECONDS = 0.02
_NOT_ANSWERS = (".", "README", "messages.ja.po")
_RESULTS = Path(RESULTS_FOLDER).name

Contents = dict[str, bytes]


class Superseded(Exception):
    """A run was given up, because its verdict would be on code that has since changed."""


class _Share(WarmRunner):
    def __init__(self, course: Course, checks: Sequence[Check], is_superseded: Callable[[], bool]) -> None:
        super().__init__(course, checks, [], module_run=True)
        self._is_superseded = is_superseded
        self.late_options = {"likely_imports": []}

    def run_wanted(self, on_result: OnResult) -> None:
        """The process is ended only when the next is prepared, so that the verdict does not wait for that."""
        self.run(self.wanted, [], on_result)

    def _patrol(self, child: Worker | None) -> None:
        super()._patrol(child)
        if self._is_superseded():
            raise Superseded


class ModuleRunner:
    """A check runs again unless it passed, and no file or part of one that it used has changed since."""

    def __init__(self, course: Course, module: Unit, is_superseded: Callable[[], bool]) -> None:
        self._checks = checks = module.checks
        count = max(1, min(usable_cores(), _MOST_SHARES, len(checks) // _LEAST_CHECKS_IN_A_SHARE)) if can_fork() else 1
        self._shares = [_Share(course, checks, is_superseded) for _ in range(count)]
        self._seconds = dict.fromkeys((check.id for check in checks), _USUAL_SECONDS)
        for share in self._shares:
            share.seconds = self._seconds
        self._course = course
        self._passes: dict[str, Result] = {}
        self._contents: Contents = {}

    def forget(self) -> None:
        self._passes = {}

    def _drop_outdated_passes(self) -> None:
        """The files are read before the checks run, so a save during a run outdates what that run finds."""
        before, now = self._contents, _contents_of(self._course.exercises)
        self._contents = now
        # A file that comes or goes can change what an import finds, without having been opened.
        if before.keys() != now.keys():
            self.forget()
        changed = set()
        for path in now.keys() & before.keys():
            if before[path] != now[path]:
                changed.add(path)
                changed |= self._changed_parts(path, before[path], now[path]) if path.endswith(".py") else set()
        self._passes = {
            check: result
            for check, result in self._passes.items()
            if result.opened is not None and changed.isdisjoint(result.opened)
        }

    def _changed_parts(self, path: str, *contents: bytes) -> set[str]:
        """Every check that imports a file is affected if it stops compiling, or if some of it becomes a stub again."""
        file = Path(path).relative_to(self._course.exercises).as_posix()
        named = {file, *(target for check in self._checks for target in check.targets if target.startswith(file))}
        with suppress(DojoError, SyntaxError, ValueError, RecursionError):
            before, after = (content.decode("utf-8-sig") for content in contents)
            compile_module(after, path, file.count("/") + 1)
            if all(is_untouched(self._course, t, before) == is_untouched(self._course, t, after) for t in named):
                return changed_parts(path, before, after)
        return {f"{path}::"}

    def _deal(self, checks: Sequence[Check]) -> None:
        """The slowest check first, each to the share that has least to do, so that all end together."""
        loads, dealt = [0.0] * len(self._shares), {}
        for check in sorted((check.id for check in checks), key=self._seconds.__getitem__, reverse=True):
            dealt[check] = loads.index(min(loads))
            loads[dealt[check]] += self._seconds[check]
        for number, share in enumerate(self._shares):
            share.wanted = [check for check in checks if dealt[check.id] == number]

    @property
    def printed(self) -> dict[str, str]:
        return {check: text for share in self._shares for check, text in share.printed.copy().items()}

    def run(self, on_first_failure: Callable[[list[Result]], None]) -> list[Result]:
        """`on_first_failure` gets the results so far, if the first failure is known while checks are still running."""
        self._drop_outdated_passes()
        known = dict(self._passes)
        self._deal([check for check in self._checks if check.id not in known])
        announced = False
        with in_parallel(self._shares, _Share.run_wanted) as results:
            for result in results:
                known[result.id] = result
                if not announced and len(known) < len(self._checks) and self._knows_first_failure(known):
                    announced = True
                    on_first_failure(self._in_order(known))
        self._passes = {check: result for check, result in known.items() if result.passed}
        return self._in_order(known)

    def _knows_first_failure(self, known: dict[str, Result]) -> bool:
        leading = itertools.takewhile(lambda check: check.id in known, self._checks)
        return any(known[check.id].outcome == "failed" for check in leading)

    def _in_order(self, known: dict[str, Result]) -> list[Result]:
        return [known.get(check.id) or Result.of(check, "not_run") for check in self._checks]

    def stand_by(self) -> None:
        used = (part for result in self._passes.values() for part in result.opened or ())
        imports = sorted({part.removesuffix("::") for part in used if part.endswith("::")})
        for share in self._shares:
            share.late_options = {"likely_imports": imports}
            share.stand_by()

    def close(self) -> None:
        for share in self._shares:
            share.__exit__()


def _contents_of(folder: Path) -> Contents:
    """Each file is read, since its time may be too coarse to tell two saves apart."""
    contents: Contents = {}
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__")) and name != _RESULTS]
        for path in (f"{parent}{os.sep}{name}" for name in files if not name.startswith(_NOT_ANSWERS)):
            with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path costs more
                is_small = os.fstat(file.fileno()).st_size <= MAX_BYTES
                contents[path] = file.read() if is_small else hashlib.file_digest(file, "sha1").digest()
    return contents
