"""Running checks again and again without paying for start-up, and never twice in one process."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO

from dojo.course.catalog import Course
from dojo.course.checks import Check
from dojo.running.confinement.processes import kill_descendants
from dojo.running.results import Result
from dojo.running.runner import Job, OnResult, Runner
from dojo.running.workers import LONGEST_EVENT, SpawnedWorker, Worker, can_fork, kill_group, start_python

_SWEEP_SECONDS = 30


class ForkServer:
    """A process that runs `rehearsal`, collects the checks of `job`, and then forks one worker at a time."""

    def __init__(self, cwd: Path, granted: Mapping[str, str], rehearsal: Job, job: Job) -> None:
        self._control, theirs = socket.socketpair()
        self._errors = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        with theirs:
            streams = (theirs.fileno(), subprocess.DEVNULL, self._errors)
            self._process = start_python("dojo.plugin.fork_server", cwd, granted, *streams)
        with contextlib.suppress(OSError):
            self._control.sendall(json.dumps([rehearsal, job]).encode() + b"\n")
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
            ours, theirs = socket.socketpair()
            with ours, theirs:
                socket.send_fds(self._control, [b"f"], [theirs.fileno()])
                errors = os.fdopen(os.dup(self._errors.fileno()), "r+b", buffering=0)
                return ForkedWorker(self._process.pid, ours, errors, self._sweep)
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
        self._errors.close()
        if self.alive:
            kill_descendants(self._process.pid)
            kill_group(self._process)


class ForkedWorker(Worker):
    def __init__(
        self,
        server: int,
        channel: socket.socket,
        errors: IO[bytes],
        sweep: Callable[[], None],
        longest: int = LONGEST_EVENT,
    ) -> None:
        self._sweep = sweep
        super().__init__(server, channel.makefile("wb"), channel.makefile("rb"), errors, longest)

    def _end(self) -> None:
        self._sweep()


class WarmRunner(Runner):
    """Runs the same `checks` with the same `options` many times, each in a fresh process that is already warm.

    A fork server warms up by running them on the reference, so it never holds a learner's code. Where there is
    no fork, the next process is started while this one works. `extras` are added to every job.
    `wanted` can be narrowed to some of the checks at no cost in warmth, and so can the
    `late_options` change, which the plugin reads only when a check runs.
    """

    def __init__(self, course: Course, checks: Sequence[Check], options: Sequence[str], **extras: object) -> None:
        super().__init__(course)
        self._checks: list[Check] = []
        self._options = options
        self._extras = extras
        self.late_options: dict[str, object] = {}
        self._server: ForkServer | None = None
        self._spare: Worker | None = None
        self._forks = can_fork()
        self.include(checks)
        self.wanted = checks

    def __exit__(self, *_: object) -> None:
        self._cool_down()

    def _cool_down(self) -> None:
        self._kill()
        if self._server:
            self._server.close()
        if self._spare:
            self._spare.kill()
        self._server = self._spare = None

    def include(self, checks: Sequence[Check]) -> None:
        """Let these be wanted too. If any is new, the next run has to warm up again."""
        known = {check.id for check in self._checks}
        if new := [check for check in checks if check.id not in known]:
            self._cool_down()
            self._checks += new
            self._examines |= any(check.sealed for check in new)

    def stand_by(self) -> None:
        """Have the next run's process waiting."""
        # Given no check, pytest would collect the whole course.
        if self._checks:
            self.prepare([], self._options)

    def prepare(self, check_ids: Iterable[str], options: Sequence[str]) -> Worker:
        if self._prepared is None:
            self._kill()
        return super().prepare(check_ids, options)

    def run_afresh(self, on_result: OnResult | None = None) -> list[Result]:
        try:
            return self.run(self.wanted, self._options, on_result)
        finally:
            self._kill()

    def _job(self, check_ids: Iterable[str], options: Sequence[str]) -> Job:
        """Always of every check, so that a process which is standing by can run whichever are wanted."""
        return (
            super()._job([check.id for check in self._checks], options) | self._extras | {"options": self.late_options}
        )

    def _whole_job(self, *options: str) -> Job:
        return self._job([], [*self._options, *options])

    def _start(self) -> Worker:
        if self._forks:
            if self._server and not self._server.alive:
                self._server.close()
                self._server = None
            rehearsal = self._whole_job("--impl=solutions")
            self._server = self._server or ForkServer(
                self._course.root, self._environment, rehearsal, self._whole_job()
            )
            if worker := self._server.fork(lambda: self._patrol(None)):
                return worker
            # A server that cannot warm up would only fail again. A plain worker can say why, if it fails too.
            self._server.close()
            self._forks = False
        worker, self._spare = self._spare or self._start_spare(), self._start_spare()
        return worker

    def _start_spare(self) -> Worker:
        worker = SpawnedWorker(self._course.root, self._environment)
        # A spare serves one run, so it sets the checks up but does not run them.
        worker.send(self._whole_job("--impl=solutions", "--setup-only") | {"rehearsal": True})
        return worker
