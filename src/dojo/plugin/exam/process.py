"""The candidate's process, seen from outside. This file does not import the SDK, so both sides can do that at once."""

import shutil
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from dojo.errors import DojoError
from dojo.language import tr
from dojo.plugin.exam.nursery import forked_candidate
from dojo.plugin.failures import NotRun
from dojo.plugin.guards import off_the_clock
from dojo.running.confinement.cell import Cell
from dojo.running.workers import SpawnedWorker, Worker

_LONGEST_MESSAGE = 16_000_000


class Candidate:
    """The candidate's process, which serves one check after another until it is closed."""

    def __init__(self, terms: Cell) -> None:
        """`terms` are the candidate's, but for its scratch folder."""
        self._terms = terms
        self._worker: Worker | None = None
        self._is_ready = False
        self.folder = ""

    def launch(self) -> None:
        """Start the process, and do not wait for it."""
        if not self._worker:
            self.folder = str(Path(tempfile.mkdtemp(prefix="dojo-exam-")).resolve())
            self._worker = forked_candidate(_LONGEST_MESSAGE) or SpawnedWorker(
                Path(self.folder), {}, "dojo.plugin.exam", _LONGEST_MESSAGE
            )
            self._is_ready = False
            self.send(asdict(replace(self._terms, scratch=self.folder)))

    def start(self) -> None:
        with off_the_clock():
            self.launch()
            assert self._worker
            self._is_ready = self._is_ready or self._worker.receive(120) == {"ready": True}
        if not self._is_ready:
            self.close()
            raise NotRun(tr("The process for your code could not be started."))

    def send(self, message: object) -> None:
        if self._worker:
            self._worker.send(message)

    def receive(self) -> dict[str, Any]:
        # In short waits, so that the check's time limit can end them on every system.
        while self._worker and (message := self._worker.receive(0.1)) != {}:
            if message:
                return message
        raise DojoError(tr("The process ended in the middle of this check. Look for an exit call or a crash."))

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.kill()
            shutil.rmtree(self.folder, ignore_errors=True)
