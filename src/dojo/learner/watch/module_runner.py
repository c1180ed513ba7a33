"""Running one module as `pytest exercises/ID` would, from warm processes that share its checks."""

import itertools
import os
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from dojo.course.catalog import Course, Unit
from dojo.course.checks import Check
from dojo.course.implementation import RESULTS_FOLDER
from dojo.running.parallel import in_parallel
from dojo.running.results import Result
from dojo.running.warm import WarmRunner
from dojo.running.workers import Worker, can_fork, usable_cores

# Each share keeps a process with the SDK loaded, of about 150 MB.
_MOST_SHARES = 4
_LEAST_CHECKS_IN_A_SHARE = 8
_USUAL_SECONDS = 0.02
_RESULTS = Path(RESULTS_FOLDER).name

Stamps = dict[str, int]


class Superseded(Exception):
    """A run was given up, because its verdict would be on code that has since changed."""


class _Share(WarmRunner):
    def __init__(self, course: Course, checks: Sequence[Check], is_superseded: Callable[[], bool]) -> None:
        super().__init__(course, checks, [], module_run=True)
        self._is_superseded = is_superseded
        self.late_options = {"note_opened": True}

    def _patrol(self, child: Worker | None) -> None:
        super()._patrol(child)
        if self._is_superseded():
            raise Superseded


class ModuleRunner:
    """A check runs again unless it passed, and no file that it opened has changed since."""

    def __init__(self, course: Course, module: Unit, is_superseded: Callable[[], bool]) -> None:
        self._checks = checks = module.checks
        count = max(1, min(usable_cores(), _MOST_SHARES, len(checks) // _LEAST_CHECKS_IN_A_SHARE)) if can_fork() else 1
        self._shares = [_Share(course, checks, is_superseded) for _ in range(count)]
        self._seconds = dict.fromkeys((check.id for check in checks), _USUAL_SECONDS)
        for share in self._shares:
            share.seconds = self._seconds
        self._folder = course.exercises
        self._passes: dict[str, Result] = {}
        self._stamps: Stamps = {}

    def forget(self) -> None:
        self._passes = {}

    def _drop_outdated_passes(self) -> None:
        """The stamps are taken before the checks run, so a save during a run outdates what that run finds."""
        before, now = self._stamps, _stamps_in(self._folder)
        self._stamps = now
        # A file that comes or goes can change what an import finds, without having been opened.
        if before.keys() != now.keys():
            self.forget()
        changed = {path for path in now if before.get(path) != now[path]}
        self._passes = {
            check: result
            for check, result in self._passes.items()
            if result.opened is not None and changed.isdisjoint(result.opened)
        }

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
        with in_parallel(self._shares, _Share.run_afresh) as results:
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
        for share in self._shares:
            share.stand_by()

    def close(self) -> None:
        for share in self._shares:
            share.__exit__()


def _stamps_in(folder: Path) -> Stamps:
    """A checksum of each file, since its time may be too coarse to tell two saves apart."""
    stamps: Stamps = {}
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__")) and name != _RESULTS]
        for path in (f"{parent}{os.sep}{name}" for name in files if not name.startswith((".", "README"))):
            with suppress(OSError):
                stamps[path] = zlib.crc32(Path(path).read_bytes())
    return stamps
