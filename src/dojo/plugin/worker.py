"""The child process of `dojo.grading.runner`: pytest arguments in, one JSON event a line out."""

import faulthandler
import json
import os
import sys
from typing import IO

import pytest

_FIXED_ARGUMENTS = [
    *("-c", "pytest.ini", "-o", "addopts=", "--noconftest", "--disable-plugin-autoload"),
    *("-p", "dojo.plugin", "-p", "benchmark", "-p", "recording"),
    *("-p", "no:cacheprovider", "-p", "no:faulthandler"),
    *("--import-mode=importlib", "--capture=no", "--benchmark-disable", "--supervised"),
]


class Events:
    def __init__(self, pipe: IO[str]) -> None:
        self._pipe = pipe
        self.error = ""

    def send(self, **event: object) -> None:
        print(json.dumps(event), file=self._pipe, flush=True)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.error = f"{report.nodeid}: {report.longreprtext.splitlines()[-1]}"

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.send(started=nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            self.send(result=getattr(report, "dojo_result", {}))


def main() -> None:
    # Learner code gets the null device for all three streams, so it can neither read jobs nor print events.
    jobs, pipe, last_words = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w"), os.fdopen(os.dup(2), "w")
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    faulthandler.enable(last_words)
    sys.__stderr__ = last_words  # type: ignore[misc]

    for line in jobs:
        events = Events(pipe)
        status = pytest.main([*_FIXED_ARGUMENTS, *json.loads(line)], plugins=[events])
        finished = status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
        events.send(finished=finished, error=events.error or f"pytest ended with {status!r}.")


if __name__ == "__main__":
    main()
