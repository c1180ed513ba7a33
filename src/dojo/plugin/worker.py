"""The child process of `dojo.running.runner`: a job in, then the word to go, and one JSON event a line out.

The word to go is a list of the checks to run. A job has the course's `root`, the ids of the `checks` to collect, and
pytest's `arguments`. It may also have:

- `rehearsal`: run at once and report nothing, to get the imports done;
- `module_run`: borrow as `pytest exercises/...` does, and report what each check printed;
- `cell`: the terms on which an untrusted submission is held;
- `options`: values for the plugin's options that are read only when a check runs.
"""

import io
import json
import os
from collections.abc import Generator
from contextlib import redirect_stderr, redirect_stdout
from typing import IO, Any

import pytest

from dojo.running.workers import EXAMINES, take_streams

_FIXED_ARGUMENTS = [
    *("-o", "addopts=", "--noconftest", "--disable-plugin-autoload"),
    *("-p", "dojo.plugin", "-p", "benchmark", "-p", "recording"),
    *("-p", "no:cacheprovider", "-p", "no:faulthandler", "-p", "no:dojo-summary"),
    # Its ten collections of garbage at the end of a run take longer than most runs.
    *("-p", "no:unraisableexception"),
    *("--import-mode=importlib", "--capture=no", "--benchmark-disable", "-qq", "--no-summary"),
]
_MOST_PRINTED = 4000


class _Tail(io.RawIOBase):
    """Keeps the end of what is written, so that a flood costs no memory."""

    def __init__(self) -> None:
        self.kept = b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.kept = (self.kept + bytes(data[-_MOST_PRINTED:]))[-_MOST_PRINTED:]
        return len(data)


class Events:
    """A plugin that holds the checks back until the word to go, and then reports on each."""

    def __init__(self, job: dict[str, Any], orders: IO[str], pipe: IO[str]) -> None:
        self.job = job
        self.orders = orders
        self.pipe = pipe
        self.error = ""
        self._tail = _Tail()
        self._wanted: set[str] | None = None

    def send(self, **event: object) -> None:
        # A result goes with the event that follows it at once, so that the parent is woken half as often.
        print(json.dumps(event), file=self.pipe, flush="result" not in event)

    def run(self) -> None:
        status = run_pytest(self.job, self)
        self._wait_to_go()
        finished = status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
        self.send(finished=finished, error=self.error or f"pytest ended with {status!r}.")

    def _wait_to_go(self) -> set[str]:
        if self._wanted is None:
            self._wanted = set(json.loads(self.orders.readline() or os._exit(0)))
        return self._wanted

    def _enter_cell(self) -> None:
        try:
            from dojo.running.confinement.cell import Cell

            Cell(**self.job["cell"]).enter()
        except Exception as error:
            self.send(error=f"The submission could not be confined: {error}")
            os._exit(1)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.error = f"{report.nodeid}: {report.longreprtext.splitlines()[-1]}"

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None]:
        self._take_job(session)
        yield
        wanted = self._wait_to_go()
        session.items[:] = [item for item in session.items if item.nodeid in wanted]

    def _take_job(self, session: pytest.Session) -> None:
        # A fork server has read its options before it knows these.
        vars(session.config.option).update(self.job.get("options", {}))
        if "cell" in self.job:
            self._enter_cell()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, object, object]:
        if not self.job.get("module_run"):
            return (yield)
        self._tail = _Tail()
        stream = io.TextIOWrapper(self._tail, "utf-8", "backslashreplace", write_through=True)  # type: ignore[type-var]
        with redirect_stdout(stream), redirect_stderr(stream):
            return (yield)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.send(started=nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            self.send(result=getattr(report, "dojo_result", {}), printed=self._tail.kept.decode(errors="replace"))


def run_pytest(job: dict[str, Any], *plugins: object) -> int:
    root = job["root"]
    arguments = [*_FIXED_ARGUMENTS, "-c", f"{root}/pytest.ini", *job["arguments"]]
    arguments += [] if job.get("module_run") else ["--supervised"]
    return pytest.main([*arguments, *(f"{root}/{check}" for check in job["checks"])], plugins=list(plugins))


def main() -> None:
    orders, pipe = take_streams()
    if EXAMINES in os.environ:
        from dojo.plugin.exam.nursery import open_nursery

        open_nursery(orders, pipe)
    for job in map(json.loads, orders):
        if job.get("rehearsal"):
            run_pytest(job)
        else:
            Events(job, orders, pipe).run()


if __name__ == "__main__":
    main()
