"""Running a gate's checks on one submission after another, each in a cell of its own."""

import contextlib
import itertools
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from dojo.cohort.terms import Terms
from dojo.course.catalog import Course
from dojo.course.checks import TRACKS, Check
from dojo.errors import DojoError
from dojo.grading.gate_run import code_checks, cross_examine
from dojo.language import tr
from dojo.running.confinement.cell import MEGABYTE, Cell
from dojo.running.confinement.usage import excess
from dojo.running.results import Result
from dojo.running.warm import ForkedWorker, WarmRunner
from dojo.running.workers import Worker

_USAGE_SECONDS = 0.2


class UnfitMachine(DojoError):
    """No submission can be graded fairly here."""


@dataclass(frozen=True)
class Readable:
    """The paths that a submission can read: beside the checks, and as the candidate of a sealed check."""

    by_checks: list[str]
    by_candidates: list[str]


class _OutOfTime(Exception):
    pass


class CellRunner(WarmRunner):
    """`paths` is None for submissions that are trusted."""

    def __init__(self, course: Course, terms: Terms, paths: Readable | None) -> None:
        # Every scratch copy is made at this one path, so that the fork server can collect the checks once for all.
        self._scratch = Path(tempfile.mkdtemp(dir=course.root.parent))
        self._cell = Cell(str(self._scratch), terms.memory * MEGABYTE, paths.by_checks if paths else None)
        self._exam = {"memory": self._cell.memory, "readable": paths and paths.by_candidates}
        self._by_track = {track: code_checks(course, course.gate(terms.gate), track) for track in TRACKS}
        options = [f"--seed={terms.seed}", f"--impl={self._scratch}"]
        options += [f"--homework={','.join(terms.modules)}"] * bool(terms.modules)
        super().__init__(course, [], options, cell=asdict(self._cell))
        self._terms = terms
        self._answers = course.solutions
        self._deadline = self._next_inspection = 0.0
        self._proven: set[str] = set()

    def check(self, answers: Path, track: str) -> list[Result]:
        """`answers` itself is out of the code's reach, so it can be trusted afterwards."""
        if track not in self._proven:
            self._prove_machine(track)
        self._answers, self._deadline = answers, 0.0
        checks = self._by_track[track]
        return cross_examine(checks, self._check(checks, track), lambda again: self._check(again, track, unsealed=True))

    def _prove_machine(self, track: str) -> None:
        """If the reference fails on these terms, a failure would say nothing about a learner."""
        self._answers, self._deadline = self._course.solutions, 0.0
        self.include(self._by_track[track])
        try:
            results = self._check(self._by_track[track], track)
        except DojoError as error:
            raise UnfitMachine(tr("Nothing can be graded. {error}", error=error)) from None
        if fault := next((r for r in results if r.outcome == "failed" or r.message == self._too_slow), None):
            raise UnfitMachine(
                tr(
                    "Nothing can be graded, as the reference itself fails {id}: {message}",
                    id=fault.id,
                    message=fault.message,
                )
            )
        self._proven.add(track)

    @property
    def _too_slow(self) -> str:
        return tr(
            "The submission had used its {seconds} s before this check could finish.", seconds=self._terms.seconds
        )

    def _check(self, checks: Sequence[Check], track: str, unsealed: bool = False) -> list[Result]:
        self.wanted = checks
        self.late_options = {"track": track, "unsealed": unsealed, "exam": self._exam}
        results = {check.id: Result.of(check, "not_run") for check in checks}

        def keep(result: Result) -> None:
            message, location = self._plain(result.message), self._plain(result.location)
            details = [self._plain(line) or "" for line in result.details]
            results[result.id] = replace(result, message=message, location=location, details=details, transcript=[])

        try:
            self.run_afresh(keep)
        except _OutOfTime:
            return [replace(r, message=r.message or self._too_slow) if not r.passed else r for r in results.values()]
        return list(results.values())

    def _plain(self, text: str | None) -> str | None:
        """With paths as the learner knows them."""
        return text and text.replace(str(self._scratch / "exercises"), "exercises").replace(str(self._scratch), "<tmp>")

    def prepare(self, check_ids: Iterable[str], options: Sequence[str]) -> Worker:
        """Every process has a new copy, so that a check which filled the last one does not fail the next."""
        self._clear_scratch()
        shutil.copytree(self._answers, self._scratch / "exercises", copy_function=shutil.copyfile)
        child = super().prepare(check_ids, options)
        # From here, so that warming up is not charged to the first submission.
        self._deadline = self._deadline or time.monotonic() + self._terms.seconds
        self._next_inspection = time.monotonic() + _USAGE_SECONDS
        return child

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._clear_scratch()

    def _clear_scratch(self) -> None:
        """Moved away first, so that anything which cannot be removed reaches nobody else."""
        if not os.path.lexists(self._scratch):
            return
        with tempfile.TemporaryDirectory(dir=self._scratch.parent, ignore_cleanup_errors=True) as trash:
            used = self._scratch.rename(Path(trash, "used"))
            try:
                shutil.rmtree(used, ignore_errors=True)
            except RecursionError:
                _flatten(used, Path(trash))

    def _patrol(self, child: Worker | None) -> str | None:
        super()._patrol(child)
        now = time.monotonic()
        if child is None or now < self._next_inspection:
            return None
        if now > self._deadline:
            raise _OutOfTime
        self._next_inspection = now + _USAGE_SECONDS
        return excess(self._cell, child.family, isinstance(child, ForkedWorker))


def _flatten(tree: Path, into: Path) -> None:
    """Move every folder of a tree that is too deep for `rmtree` to one level."""
    numbers = itertools.count()
    waiting = [tree]
    while waiting:
        with contextlib.suppress(OSError):
            for child in list(waiting.pop().iterdir()):
                if child.is_dir() and not child.is_symlink():
                    waiting.append(child.rename(into / str(next(numbers))))
