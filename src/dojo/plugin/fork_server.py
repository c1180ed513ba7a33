"""A process that warms up once, and then forks a fresh `dojo.plugin.worker` whenever it is asked.

Its input is a socket, whose first line holds two jobs. It runs the first, on the reference. It takes the second as
far as collection, and forks from there, so a worker has nothing left to do but run checks. A byte with a file
descriptor asks for a worker that speaks on it, and the next byte ends that worker and all that it started.
"""

import contextlib
import gc
import json
import os
import signal
import socket

import pytest

from dojo.plugin.exam.nursery import open_nursery
from dojo.plugin.worker import Events, run_pytest
from dojo.running.confinement import cell
from dojo.running.confinement.processes import adopt_orphans, reap_descendants
from dojo.running.workers import EXAMINES, take_streams


class _ForkingEvents(Events):
    _is_forked = False

    def _wait_to_go(self) -> set[str]:
        # The server gets here only if pytest has refused the job. A plain worker will say why.
        if not self._is_forked:
            os._exit(1)
        return super()._wait_to_go()

    def _take_job(self, session: pytest.Session) -> None:
        if self.error or not session.items:
            return
        # A collection in a worker would otherwise touch, and so copy, every page that it shares with this process.
        gc.collect()
        gc.freeze()
        with self.orders, socket.socket(fileno=os.dup(self.orders.fileno())) as control:
            channel = _serve(control)
        self._is_forked = True
        self.orders, self.pipe = os.fdopen(channel), os.fdopen(os.dup(channel), "w")
        self.job = json.loads(self.orders.readline())
        super()._take_job(session)


def _serve(control: socket.socket) -> int:
    """Returns only in a worker, with the file descriptor to speak on."""
    while True:
        control.sendall(b"r")
        _, channels, _, _ = socket.recv_fds(control, 1, 1)
        if not channels:
            os._exit(0)
        if (child := os.fork()) == 0:
            os.setsid()
            os.set_inheritable(channels[0], False)
            return channels[0]
        os.close(channels[0])
        # This also ends when the parent dies, so no worker outlives it.
        with contextlib.suppress(OSError):
            control.recv(1)
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        reap_descendants()


def main() -> None:
    orders, pipe = take_streams()
    if EXAMINES in os.environ:
        open_nursery(orders, pipe)
    # The server ends all of its descendants after each worker, so the nursery must be its sibling and not its child.
    if server := os.fork():
        orders.close()
        os.waitpid(server, 0)
        return
    rehearsal, job = json.loads(orders.readline())
    adopt_orphans()
    cell.preload()
    run_pytest(rehearsal)
    _ForkingEvents(job, orders, pipe).run()


if __name__ == "__main__":
    try:
        main()
    finally:
        # A worker must not wait for a learner's threads, nor run their exit handlers.
        os._exit(0)
