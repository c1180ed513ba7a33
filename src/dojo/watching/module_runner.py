"""Running one module as `pytest exercises/ID` would, from warm processes that share its checks."""

import contextlib
import itertools
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from dojo.course.catalog import Course, Unit
from dojo.course.checks import Check
from dojo.grading.results import Result
from dojo.grading.warm import WarmRunner, can_fork
from dojo.grading.workers import Worker, usable_cores

# Each share keeps a process with the SDK loaded, of about 150 MB.
_MOST_SHARES = 4
_LEAST_CHECKS_IN_A_SHARE = 8
_USUAL_SECONDS = 0.02


class Superseded(Exception):
    """A run was given up, because its verdict would be on code that has since changed."""


class _Share(WarmRunner):
    def __init__(self, course: Course, checks: Sequence[Check], is_superseded: Callable[[], bool]) -> None:
        super().__init__(course, checks, [], module_run=True)
        self._is_superseded = is_superseded

    def _patrol(self, child: Worker | None) -> None:
        if self._is_superseded():
            raise Superseded


def _until_none(arrivals: "queue.SimpleQueue[Result | None]") -> Iterator[Result]:
    """In short waits, which Ctrl-C can break on Windows too."""
    while True:
        with contextlib.suppress(queue.Empty):
            if (result := arrivals.get(timeout=0.5)) is None:
                return
            yield result


class ModuleRunner:
    """Every check runs after every save, so no result is ever an old one."""

    def __init__(self, course: Course, module: Unit, is_superseded: Callable[[], bool]) -> None:
        self._checks = checks = module.checks
        self._abandoned = False
        count = max(1, min(usable_cores(), _MOST_SHARES, len(checks) // _LEAST_CHECKS_IN_A_SHARE)) if can_fork() else 1
        self._shares = [_Share(course, checks, lambda: self._abandoned or is_superseded()) for _ in range(count)]
        self._seconds = dict.fromkeys((check.id for check in checks), _USUAL_SECONDS)
        for share in self._shares:
            share.seconds = self._seconds
        self._deal()

    def _deal(self) -> None:
        """The slowest check first, each to the share that has least to do, so that all end together."""
        loads, dealt = [0.0] * len(self._shares), {}
        for check in sorted(self._seconds, key=self._seconds.__getitem__, reverse=True):
            dealt[check] = loads.index(min(loads))
            loads[dealt[check]] += self._seconds[check]
        for number, share in enumerate(self._shares):
            share.wanted = [check for check in self._checks if dealt[check.id] == number]

    @property
    def printed(self) -> dict[str, str]:
        return {check: text for share in self._shares for check, text in share.printed.copy().items()}

    def run(self, on_first_failure: Callable[[list[Result]], None]) -> list[Result]:
        """`on_first_failure` gets the results so far, if the first failure is known while checks are still running."""
        arrivals: queue.SimpleQueue[Result | None] = queue.SimpleQueue()
        known: dict[str, Result] = {}
        self._abandoned = announced = False
        with ThreadPoolExecutor(len(self._shares)) as pool:
            try:
                runs = [pool.submit(share.run_afresh, arrivals.put) for share in self._shares]
                for run in runs:
                    run.add_done_callback(lambda _: arrivals.put(None))
                for result in (result for _ in runs for result in _until_none(arrivals)):
                    known[result.id] = result
                    if not announced and len(known) < len(self._checks) and self._knows_first_failure(known):
                        announced = True
                        on_first_failure(self._in_order(known))
            finally:
                # After Ctrl-C, the pool must not wait for a check that hangs.
                self._abandoned = True
        self._abandoned = False
        for run in runs:
            run.result()
        return self._in_order(known)

    def _knows_first_failure(self, known: dict[str, Result]) -> bool:
        leading = itertools.takewhile(lambda check: check.id in known, self._checks)
        return any(known[check.id].outcome == "failed" for check in leading)

    def _in_order(self, known: dict[str, Result]) -> list[Result]:
        return [known.get(check.id) or Result.of(check, "not_run") for check in self._checks]

    def stand_by(self) -> None:
        self._deal()
        for share in self._shares:
            share.stand_by()

    def close(self) -> None:
        for share in self._shares:
            share.__exit__()
