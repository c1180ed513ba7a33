"""A process that warms up once, and then forks a fresh `dojo.plugin.worker` whenever it is asked.

Its input is a socket. The first line is the job to warm up with. After that, a byte with two file descriptors
asks for a worker that speaks on them, and the next byte ends that worker and all that it started.
"""

import contextlib
import gc
import json
import os
import signal
import socket
from typing import NoReturn

from dojo.confinement import cell
from dojo.confinement.processes import adopt_orphans, reap_descendants
from dojo.plugin import worker


def _become_worker(control: socket.socket, channel: int, errors: int) -> NoReturn:
    try:
        control.close()
        os.setsid()
        for descriptor, stream in enumerate((channel, channel, errors)):
            os.dup2(stream, descriptor)
        os.close(channel)
        os.close(errors)
        worker.main()
    finally:
        os._exit(0)


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with control.makefile("rb") as lines:
        job = json.loads(lines.readline())
    adopt_orphans()
    gc.set_threshold(100_000, 50, 100)
    cell.preload()
    worker.run_pytest(job)
    # A collection in a worker would otherwise touch, and so copy, every page that it shares with this process.
    gc.collect()
    gc.freeze()

    while True:
        control.sendall(b"r")
        _, descriptors, _, _ = socket.recv_fds(control, 1, 2)
        if not descriptors:
            return
        if (child := os.fork()) == 0:
            _become_worker(control, *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        try:
            # This also returns when the parent dies, so no worker outlives it.
            control.recv(1)
        finally:
            with contextlib.suppress(OSError):
                os.killpg(child, signal.SIGKILL)
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            reap_descendants()


if __name__ == "__main__":
    main()
