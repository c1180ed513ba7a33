"""A process that forks candidates, so that they start at once.

It is itself forked before its parent has read a job. So it has never held a seed, a check or the reference, and a
candidate that searches its own memory finds none of them.
"""

import contextlib
import gc
import os
import signal
import socket
import tempfile
from typing import IO

from dojo.running.confinement import cell
from dojo.running.confinement.processes import adopt_orphans, reap_descendants
from dojo.running.warm import ForkedWorker
from dojo.running.workers import Worker, collect_garbage_rarely

_control: list[socket.socket] = []


def open_nursery(*streams: IO[str]) -> None:
    """`streams` are the caller's own, which no candidate may inherit."""
    collect_garbage_rarely()
    from dojo.plugin.exam import candidate

    cell.preload()
    ours, theirs = socket.socketpair()
    if os.fork():
        theirs.close()
        _control.append(ours)
        return
    try:
        ours.close()
        null = os.open(os.devnull, os.O_RDWR)
        for stream in streams:
            os.dup2(null, stream.fileno())
        # In a session of its own, it outlives the worker for long enough to end the last candidate.
        os.setsid()
        adopt_orphans()
        _warm_up()
        gc.freeze()
        channel = _serve(theirs)
        candidate.serve(os.fdopen(channel), os.fdopen(os.dup(channel), "w"))
    finally:
        os._exit(0)


def _warm_up() -> None:
    """The SDK builds its models on first use, which every candidate would otherwise wait for."""
    from anthropic import APIError

    from dojo.kit.embedders import BuiltinEmbedder
    from dojo.kit.models import DEFAULT_MODEL
    from dojo.sim import Simulator

    client = Simulator().client()
    for most in (1, -1):
        with contextlib.suppress(APIError):
            client.messages.create(model=DEFAULT_MODEL, max_tokens=most, messages=[{"role": "user", "content": "Hi"}])
    BuiltinEmbedder().embed(["Hi"], "query")


def _serve(control: socket.socket) -> int:
    """Returns only in a candidate. It lives until the examiner closes the second socket of its request, or dies."""
    while len(given := socket.recv_fds(control, 1, 2)[1]) == 2:
        channel, lifeline = given
        if (child := os.fork()) == 0:
            control.close()
            os.close(lifeline)
            os.setsid()
            os.set_inheritable(channel, False)
            return channel
        os.close(channel)
        with contextlib.suppress(OSError):
            os.read(lifeline, 1)
        os.close(lifeline)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        reap_descendants()
    os._exit(0)


def forked_candidate(longest_event: int) -> Worker | None:
    """None where no nursery is open."""
    if not _control:
        return None
    (channel, far_channel), (lifeline, far_lifeline) = socket.socketpair(), socket.socketpair()
    with channel, far_channel, far_lifeline:
        try:
            socket.send_fds(_control[0], [b"f"], [far_channel.fileno(), far_lifeline.fileno()])
        except OSError:
            return None
        return ForkedWorker(0, channel, tempfile.TemporaryFile(), lifeline.close, longest_event)


def close_nursery() -> None:
    """Whoever can reach it chooses a candidate's confinement, so a submission must never be able to."""
    while _control:
        _control.pop().close()
