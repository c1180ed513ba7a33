"""Running checks again and again without paying for start-up, and never twice in one process."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from dojo.confinement.processes import kill_descendants
from dojo.course.catalog import Course
from dojo.course.checks import Check
from dojo.grading.results import Result
from dojo.grading.runner import OnResult, Runner
from dojo.grading.workers import SpawnedWorker, Worker, kill_group, start_python

_SWEEP_SECONDS = 30


def can_fork() -> bool:
    """macOS has `fork`, but its system libraries crash after one."""
    return sys.platform == "linux" and hasattr(os, "fork")


class ForkServer:
    """A process that has done `warm_up`, a worker's job, and then forks one worker at a time."""

    def __init__(self, cwd: Path, warm_up: dict[str, object]) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            null = subprocess.DEVNULL
            self._process = start_python("dojo.plugin.fork_server", cwd, {}, theirs.fileno(), null, null)
        self._control.sendall(json.dumps(warm_up).encode() + b"\n")
        self._ready = False

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def fork(self, while_waiting: Callable[[], object]) -> Worker | None:
        """A new worker, or None if the server is lost."""
        try:
            self._control.settimeout(0.1)
            while not self._ready:
                while_waiting()
                with contextlib.suppress(TimeoutError):
                    self._ready = self._control.recv(1) is not None
            self._control.settimeout(_SWEEP_SECONDS)
            return _ForkedWorker(self._process.pid, self._control, self._sweep)
        except OSError:
            return None

    def _sweep(self) -> None:
        """End the worker, and wait until nothing that it started is left."""
        with contextlib.suppress(OSError):
            self._control.sendall(b"k")
            if self._control.recv(1):
                return
        self.close()

    def close(self) -> None:
        self._control.close()
        if self.alive:
            kill_descendants(self._process.pid)
            kill_group(self._process)


class _ForkedWorker(Worker):
    def __init__(self, server: int, control: socket.socket, sweep: Callable[[], None]) -> None:
        self._sweep = sweep
        ours, theirs = socket.socketpair()
        with ours, theirs, contextlib.ExitStack() as on_failure:
            errors = on_failure.enter_context(tempfile.TemporaryFile())
            socket.send_fds(control, [b"f"], [theirs.fileno(), errors.fileno()])
            super().__init__(server, ours.makefile("wb"), ours.makefile("rb"), errors)
            on_failure.pop_all()

    def _end(self) -> None:
        self._sweep()


class _SpareWorker(SpawnedWorker):
    def _end(self) -> None:
        # Windows has no process groups.
        if self._process.poll() is None:
            kill_descendants(self.family)
        super()._end()


class WarmRunner(Runner):
    """A runner whose every run has a fresh process, with all that `checks` need already imported.

    A fork server gets there by running them on the reference, so it never holds a learner's code. Where there is
    no fork, the next process is started while this one works.
    """

    def __init__(self, course: Course, checks: Sequence[Check], options: Sequence[str] = ()) -> None:
        super().__init__(course)
        self._warm_up = super()._job([check.id for check in checks], [*options, "--impl=solutions"])
        self._server: ForkServer | None = None
        self._spare: Worker | None = None
        self._forks = can_fork()

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self._server:
            self._server.close()
        if self._spare:
            self._spare.kill()

    def run(self, checks: Sequence[Check], options: Sequence[str], on_result: OnResult | None = None) -> list[Result]:
        try:
            return super().run(checks, options, on_result)
        finally:
            self._kill()

    def _start(self) -> Worker:
        if self._forks:
            if not (self._server and self._server.alive):
                self._server = ForkServer(self._course.root, self._warm_up)
            if worker := self._server.fork(lambda: self._patrol(None)):
                return worker
            # A server that cannot warm up would only fail again. A plain worker can say why, if it fails too.
            self._server.close()
            self._forks = False
        worker, self._spare = self._spare or self._start_spare(), self._start_spare()
        return worker

    def _start_spare(self) -> Worker:
        worker = _SpareWorker(self._course.root, self._granted)
        # A spare serves one run, so it sets the checks up but does not run them.
        worker.send(self._warm_up | {"arguments": [*self._warm_up["arguments"], "--setup-only"], "rehearsal": True})
        return worker
