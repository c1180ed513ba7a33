"""The processes that run checks, seen from outside: starting one, talking to it, and ending it."""

import contextlib
import faulthandler
import gc
import json
import os
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

# No key, proxy, PYTEST_* or PYTHON* setting reaches a worker.
_INHERITED = re.compile(
    "PATH|HOME|LANG|LC_[A-Z]+|TZ|TMPDIR|TEMP|TMP|DOJO_(?!.*(KEY|TOKEN|SECRET)).*"
    # On Windows, Python finds a user's packages by APPDATA, and a program by PATHEXT.
    "|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|USERPROFILE|USERNAME|APPDATA|LOCALAPPDATA"
)
# Nobody is at a worker's keyboard, so a breakpoint() that was left in the code is passed over.
_FIXED = {
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONIOENCODING": "utf-8:backslashreplace",
}
LONGEST_EVENT = 1_000_000
# Set for a worker that will run sealed checks, and can fork their candidates.
EXAMINES = "EXAMINES"

Event = dict[str, Any]
Stream = IO[bytes] | int


def can_fork() -> bool:
    """macOS has `fork`, but its system libraries crash after one."""
    return sys.platform == "linux" and hasattr(os, "fork")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_python(
    module: str, cwd: Path, granted: Mapping[str, str], stdin: Stream, stdout: Stream, stderr: Stream
) -> subprocess.Popen[bytes]:
    inherited = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        cwd=cwd,
        env={**inherited, **_FIXED, **granted},
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    )


def collect_garbage_rarely() -> None:
    """The SDK and syntax trees are many small objects, which the collector would search again and again."""
    gc.set_threshold(100_000, 50, 100)


def take_streams() -> tuple[IO[str], IO[str]]:
    """Learner code gets the null device for all three streams, so it can neither read jobs nor print events."""
    orders, pipe, last_words = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w"), os.fdopen(os.dup(2), "w")
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    faulthandler.enable(last_words)
    sys.__stderr__ = last_words  # type: ignore[misc]
    return orders, pipe


def kill_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


class Worker(ABC):
    """Takes JSON lines and gives JSON lines. `family` is the id of the process above all that it starts."""

    def __init__(self, family: int, jobs: IO[bytes], events: IO[bytes], errors: IO[bytes], longest: int) -> None:
        self.family = family
        self._jobs = jobs
        self._errors = errors
        self._killed = False
        # Bounded, so that code which floods the pipe waits instead of filling this process.
        self._events: queue.Queue[Event] = queue.Queue(16)
        threading.Thread(target=self._listen, args=(events, longest), daemon=True).start()

    def _listen(self, pipe: IO[bytes], longest: int) -> None:
        with pipe, contextlib.suppress(OSError, ValueError, TypeError, RecursionError):
            while not self._killed and (line := pipe.readline(longest)):
                self._events.put(dict(json.loads(line)))
        self._events.put({})

    def send(self, message: object) -> None:
        with contextlib.suppress(OSError, ValueError):
            self._jobs.write(json.dumps(message).encode() + b"\n")
            self._jobs.flush()

    def receive(self, seconds: float) -> Event | None:
        """The next event, an empty one when the worker is dead, or None when it is silent."""
        try:
            return self._events.get(timeout=seconds)
        except queue.Empty:
            return None

    def kill(self) -> str:
        """End the worker and whatever it started. Returns what it wrote as it died."""
        self._killed = True
        self._end()
        while self.receive(0):
            pass
        with contextlib.suppress(OSError):
            self._jobs.close()
        with self._errors as errors:
            errors.seek(0)
            last_words = errors.read(20_000).decode(errors="replace")
            # A fork server's workers take turns with one file.
            errors.seek(0)
            errors.truncate()
        return last_words

    @abstractmethod
    def _end(self) -> None: ...


class SpawnedWorker(Worker):
    """A new interpreter, which every system can start."""

    def __init__(
        self, cwd: Path, granted: Mapping[str, str], module: str = "dojo.plugin.worker", longest: int = LONGEST_EVENT
    ) -> None:
        errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = start_python(module, cwd, granted, subprocess.PIPE, subprocess.PIPE, errors)
        assert self._process.stdin and self._process.stdout
        super().__init__(self._process.pid, self._process.stdin, self._process.stdout, errors, longest)

    def _end(self) -> None:
        # Windows has no process groups.
        if not hasattr(os, "killpg") and self._process.poll() is None:
            from dojo.running.confinement.processes import kill_descendants

            kill_descendants(self.family)
        kill_group(self._process)
