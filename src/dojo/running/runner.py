"""Running checks in a child process that is trusted with nothing.

The parent believes only an explicit result for the check that it knows is running. It never reads an exit
status or printed output, and when the child dies or hangs it starts another on the remaining checks.
"""

import re
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, get_args

from dojo.course.catalog import Course
from dojo.course.checks import Check
from dojo.errors import DojoError
from dojo.language import tr
from dojo.running.results import Outcome, Result
from dojo.running.time_limit import WALL_FACTOR
from dojo.running.workers import EXAMINES, Event, SpawnedWorker, Worker, can_fork
from dojo.waiting import waiting_for

_START_UP_SECONDS = 120
_GRACE_SECONDS = 10
_PATROL_SECONDS = 0.05

OnResult = Callable[[Result], None]
Job = dict[str, Any]


class Halted(Exception):
    """The run is no longer wanted."""


class Runner:
    """One child at a time, kept between calls of `run`. `granted` is added to the child's environment.

    `printed` holds the end of what each check of the last run printed, if the job asked for that. `seconds` holds how
    long each check took when it last passed, since a failure can end early or hang. Another thread may set `halted`.
    """

    def __init__(self, course: Course, granted: Mapping[str, str] | None = None) -> None:
        self.halted = False
        self.printed: dict[str, str] = {}
        self.seconds: dict[str, float] = {}
        self._course = course
        self._granted = granted or {}
        self._examines = False
        self._child: Worker | None = None
        self._prepared: Job | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kill()

    @property
    def _environment(self) -> dict[str, str]:
        return {**self._granted, **({EXAMINES: "1"} if self._examines and can_fork() else {})}

    def _start(self) -> Worker:
        return SpawnedWorker(self._course.root, self._environment)

    def _job(self, check_ids: Iterable[str], options: Sequence[str]) -> Job:
        """What `dojo.plugin.worker` is asked to do."""
        return {"root": str(self._course.root), "checks": list(check_ids), "arguments": list(options)}

    def _patrol(self, child: Worker | None) -> str | None:
        """Called often during a run. A reason fails the running check; an exception ends the run."""
        if self.halted:
            raise Halted
        return None

    def _kill(self) -> str:
        child, self._child, self._prepared = self._child, None, None
        return child.kill() if child else ""

    def prepare(self, check_ids: Iterable[str], options: Sequence[str]) -> Worker:
        """Have a child collect the checks now. It reads no learner's file until `run` is called with the same."""
        job = self._job(check_ids, options)
        if self._prepared not in (None, job):
            self._kill()
        child = self._child = self._child or self._start()
        if self._prepared is None:
            child.send(job)
            self._prepared = job
        return child

    def run(self, checks: Sequence[Check], options: Sequence[str], on_result: OnResult | None = None) -> list[Result]:
        """One result for each check. `options` are pytest's and the plugin's, such as `--impl=DIR`."""
        remaining = {check.id: check for check in checks}
        results = {}
        self._examines |= any(check.sealed for check in checks)
        self.printed = {}

        def finish(result: Result) -> None:
            results[result.id] = result
            del remaining[result.id]
            if on_result:
                on_result(result)

        while remaining and not self._attempt(remaining, options, finish):
            pass
        return [results.get(check.id) or Result.of(check, "not_run") for check in checks]

    def _attempt(self, remaining: dict[str, Check], options: Sequence[str], finish: OnResult) -> bool:
        """Run until the child finishes, and return True, or until it is lost."""
        child = self.prepare(remaining, options)
        child.send(list(remaining))
        self._prepared = None
        running = None
        progressed = has_run_learner_code = False
        while True:
            seconds = running.time_limit * WALL_FACTOR + _GRACE_SECONDS if running else _START_UP_SECONDS
            waiting_since = time.monotonic()
            with waiting_for(running.name if running else tr("the checks to start")):
                event, reason = self._receive(child, seconds)
            if running is None and str(event.get("started")) in remaining:
                # Sealed checks come first. After any other, the child's word is the learner's.
                if has_run_learner_code and remaining[event["started"]].sealed:
                    break
                running, progressed = remaining[event["started"]], True
                has_run_learner_code = not running.sealed
            elif running and (result := _believed(event.get("result"), running)):
                self.printed[result.id] = str(event.get("printed", ""))
                if result.passed:
                    self.seconds[result.id] = time.monotonic() - waiting_since
                finish(result)
                running = None
            elif running is None and event.get("finished"):
                return True
            else:
                break
        last_words = self._kill()
        if running:
            finish(Result.of(running, "failed", reason) if reason else self._lost(running, last_words))
        elif not progressed:
            raise DojoError(
                tr("The checks could not be started: {value}", value=reason or event.get("error") or last_words[-2000:])
            )
        return False

    def _receive(self, child: Worker, seconds: float) -> tuple[Event, str | None]:
        """The next event. An empty one means that the child is lost, perhaps for the reason given."""
        deadline = time.monotonic() + seconds
        while not (reason := self._patrol(child)) and time.monotonic() < deadline:
            if (event := child.receive(_PATROL_SECONDS)) is not None:
                return event, None
        return {}, reason

    def _lost(self, check: Check, last_words: str) -> Result:
        frames = re.findall(r'File "(.+)", line (\d+) in (\S+)', last_words)
        library = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]), "<")
        own = (f"{self._course.shown(Path(f))}:{n}, {name}" for f, n, name in frames if not f.startswith(library))
        if "Timeout" in last_words:
            message = tr("The code was still running at the time limit, and had to be stopped by force.")
        else:
            message = tr("The process ended in the middle of this check. Look for an exit call or a crash.")
        return Result.of(check, "failed", message, next(own, None))


def _believed(reported: Any, check: Check) -> Result | None:
    """The child's result, if it is one and is for this check."""
    try:
        result = Result(**reported)
    except TypeError:
        return None
    lists = (result.details, result.transcript)
    if not all(isinstance(lines, list) and all(isinstance(line, str) for line in lines) for lines in lists):
        return None
    texts = (result.message, result.location)
    if result.id == check.id and result.outcome in get_args(Outcome) and all(isinstance(t, str | None) for t in texts):
        return replace(
            result, module=check.unit, stage=check.stage, safety_required=check.safety_required, contradicted=False
        )
    return None
