"""Running checks in a child process that is trusted with nothing.

The parent believes only an explicit result for the check that it knows is running. It never reads an exit
status or printed output, and when the child dies or hangs it starts another on the remaining checks.
"""

import contextlib
import json
import os
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, Self

from dojo.course.catalog import Course
from dojo.course.checks import Check
from dojo.course.time_limit import WALL_FACTOR
from dojo.errors import DojoError
from dojo.grading.results import Result

# No key, proxy, PYTEST_* or PYTHON* setting reaches the child.
_INHERITED = re.compile("PATH|HOME|LANG|LC_.*|TZ|TMPDIR|TEMP|TMP|SYSTEMROOT|USERPROFILE|USERNAME|DOJO_.*")
_START_UP_SECONDS = 120
_GRACE_SECONDS = 10

OnResult = Callable[[Result], None]


class _Child:
    def __init__(self, course: Course, granted: Mapping[str, str]) -> None:
        environment = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "dojo.plugin.worker"],
            cwd=course.root,
            env=environment | {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0", **granted},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,
        )
        self._events: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(self._process.stdout,), daemon=True).start()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, contextlib.suppress(ValueError):
            for line in pipe:
                self._events.put(dict(json.loads(line)))
        self._events.put({})

    def send(self, arguments: list[str]) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.write(json.dumps(arguments).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, seconds: float) -> dict[str, Any]:
        """The next event, or an empty one when the child is dead or silent."""
        try:
            return self._events.get(timeout=seconds)
        except queue.Empty:
            return {}

    def kill(self) -> str:
        """End the child and whatever it started. Returns what it wrote as it died."""
        with contextlib.suppress(OSError):
            if hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
        with self._errors as errors:
            errors.seek(0)
            return errors.read(20_000).decode(errors="replace")


class Runner:
    """One child at a time, kept between calls of `run`. `granted` is added to the child's environment."""

    def __init__(self, course: Course, granted: Mapping[str, str] | None = None) -> None:
        self._course = course
        self._granted = granted or {}
        self._child: _Child | None = None
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._kill()

    def _kill(self) -> str:
        child, self._child = self._child, None
        return child.kill() if child else ""

    def run(self, checks: Sequence[Check], options: Sequence[str], on_result: OnResult | None = None) -> list[Result]:
        """One result for each check. `options` are pytest's and the plugin's, such as `--impl=DIR`."""
        remaining = {check.id: check for check in checks}
        results = {}

        def finish(result: Result) -> None:
            results[result.id] = result
            del remaining[result.id]
            if on_result:
                on_result(result)

        while remaining and not self._closed and not self._attempt(remaining, options, finish):
            pass
        return [results.get(check.id) or Result.of(check, "not_run") for check in checks]

    def _attempt(self, remaining: dict[str, Check], options: Sequence[str], finish: OnResult) -> bool:
        """Run until the child finishes, and return True, or until it is lost."""
        child = self._child = self._child or _Child(self._course, self._granted)
        child.send([*options, *remaining])
        running = None
        progressed = False
        while True:
            seconds = running.time_limit * WALL_FACTOR + _GRACE_SECONDS if running else _START_UP_SECONDS
            event = child.receive(seconds)
            if running is None and event.get("started") in remaining:
                running, progressed = remaining[event["started"]], True
            elif running and event.get("result", {}).get("id") == running.id:
                finish(Result(**event["result"]))
                running = None
            elif running is None and event.get("finished"):
                return True
            else:
                break
        last_words = self._kill()
        if running:
            finish(self._lost(running, last_words))
        elif not progressed:
            raise DojoError(f"The checks could not be started: {event.get('error') or last_words[-2000:]}")
        return False

    def _lost(self, check: Check, last_words: str) -> Result:
        frames = re.findall(r'File "(.+)", line (\d+) in (\S+)', last_words)
        library = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]), "<")
        own = (f"{self._course.shown(Path(f))}:{n}, {name}" for f, n, name in frames if not f.startswith(library))
        if "Timeout" in last_words:
            message = "The code was still running at the time limit, and had to be stopped by force."
        else:
            message = "The process ended in the middle of this check. Look for an exit call or a crash."
        return Result.of(check, "failed", message, next(own, None))


def run_checks(
    course: Course, checks: Sequence[Check], options: Sequence[str], jobs: int = 1, on_result: OnResult | None = None
) -> list[Result]:
    """Share the checks out among `jobs` children. The results come in the order of `checks`."""
    # The runners close first, so that Ctrl-C ends the children instead of waiting for them.
    with ThreadPoolExecutor(jobs) as pool, contextlib.ExitStack() as stack:
        runners = [stack.enter_context(Runner(course)) for _ in range(jobs)]
        shares = [pool.submit(r.run, checks[n::jobs], options, on_result) for n, r in enumerate(runners)]
        results = {result.id: result for share in shares for result in share.result()}
    return [results[check.id] for check in checks]
