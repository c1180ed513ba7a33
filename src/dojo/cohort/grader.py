"""Grading one submission, and doing no more of that than has changed."""

import hashlib
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

from dojo.cohort.answers import Answers, unpack_answers
from dojo.cohort.cell_runner import CellRunner, UnfitMachine
from dojo.cohort.copying import MOST_COMPARED, Originals, reference_flags
from dojo.cohort.overrides import read_overrides, recorded
from dojo.cohort.pages import Pages
from dojo.cohort.reports import Report, Reports
from dojo.cohort.rows import Row
from dojo.cohort.snapshot import digest_of
from dojo.cohort.submissions import Submission, legible
from dojo.cohort.terms import Terms
from dojo.course.catalog import Course, Unit
from dojo.course.checks import TRACKS, Check
from dojo.course.implementation import Implementation
from dojo.errors import DojoError
from dojo.grading.attempt import Attempt, tracks_done
from dojo.grading.gate_run import judge_gate
from dojo.grading.report import gate_report
from dojo.grading.review.decisions import prepare_review_file, review_file
from dojo.grading.rules import gate_checks, read_gate
from dojo.language import translatable
from dojo.running.parallel import PARSING
from dojo.running.results import Outcome, Result
from dojo.running.runner import Halted


class Grader:
    """`course` is a snapshot, and submissions are unpacked beside it.

    `fingerprints` and `copied` fill up as it goes, by learner, for the comparison of the whole cohort.
    """

    def __init__(self, course: Course, terms: Terms, out: Path, reviews: Path | None, names: Collection[str]) -> None:
        self._course = course
        self._unit = course.gate(terms.gate)
        self._terms = terms
        self._reports = Reports(out)
        self._reviews = reviews
        self._course_digest = _hash(f"{digest_of(course)} {course.lang} {terms}".encode())
        checks = [check for track in TRACKS for check in gate_checks(course, self._unit, track)]
        self._checks = {check.id: check for check in checks}
        self._overrides = read_overrides(out, names, set(self._checks))
        self._is_compared = len(names) <= MOST_COMPARED
        self.pages = Pages(out, course, terms, self._checks)
        self.originals = Originals(course, self._units_graded(checks))
        self.fingerprints: dict[str, dict[str, frozenset[int]]] = {}
        self.copied: dict[str, list[str]] = {}

    def _units_graded(self, checks: Sequence[Check]) -> list[Unit]:
        """The gate, its modules, and any other whose files its checks run."""
        targets = (target for check in checks for track in TRACKS for target in check.targets_on(track))
        files = set() if self._terms.modules else {target.partition("::")[0] for target in targets}
        named = {self._unit.id, *read_gate(self._unit).modules}
        return [unit for unit in self._course.units.values() if unit.id in named or files.intersection(unit.files)]

    def grade(self, submission: Submission, runner: CellRunner) -> Row:
        """Whatever goes wrong with one submission goes in its row, and the others carry on."""
        try:
            with tempfile.TemporaryDirectory(dir=self._course.root.parent) as folder:
                return self._grade(submission, Path(folder, "exercises"), runner)
        except (Halted, UnfitMachine):
            raise
        except Exception as error:
            self._reports.retire(submission.stem)
            self.pages.withdraw_feedback(submission.stem)
            return Row.ungraded(submission.name, str(error) if isinstance(error, DojoError | OSError) else repr(error))

    def _grade(self, submission: Submission, folder: Path, runner: CellRunner) -> Row:
        answers = unpack_answers(self._course, submission.path, folder)
        code, overrides = Implementation(self._course, folder), self._overrides.get(submission.name, {})
        review = self._reviews and review_file(self._reviews, submission.stem, self._unit.id)
        with PARSING:
            tracks = [self._terms.track] if self._terms.track else tracks_done(code, self._unit)
            attempts = [Attempt(code, self._unit, self._terms.seed, track) for track in tracks]
            problems = [note for attempt in attempts for note in prepare_review_file(attempt, review)] if review else []
            copied = self._note_likenesses(submission.name, folder)
        # The rulings, which a new score needs no new run for.
        ruled = _hash((review.read_bytes() if review and review.exists() else b"") + ascii(overrides).encode())
        inputs = {"answers": answers.digest, "course": self._course_digest, "review": ruled}

        def judged(attempt: Attempt, results: list[Result]) -> Report:
            with PARSING:
                outcomes: dict[str, Outcome] = {check: override.outcome for check, override in overrides.items()}
                report = gate_report(judge_gate(attempt, results, review, cohort=True, overrides=outcomes))
            report["cohort"] = self._circumstances(submission, answers, copied)
            report["cohort"] |= {"inputs": inputs, "overrides": recorded(overrides, results)}
            for check, key in product(report["checks"], ("location", "message")):
                check[key] = check[key] and check[key].replace(str(folder), "exercises")
            notes = dict.fromkeys([*report["notes"], *problems])
            return report | {"notes": [note.replace(str(folder), "exercises") for note in notes]}

        earlier = self._reports.load(submission.stem)
        if earlier and earlier["cohort"]["inputs"] == inputs:
            report, work = earlier, translatable("unchanged")
        elif earlier and earlier["cohort"]["inputs"] | {"review": ruled} == inputs:
            report = judged(replace(attempts[0], track=earlier["track"]), _as_run(earlier))
            work = translatable("rescored")
        else:
            reports, work = [], translatable("graded")
            # Someone who wrote both tracks may have finished only one of them.
            for attempt in attempts:
                reports.append(judged(attempt, [] if answers.problem else runner.check(folder, attempt.track)))
                if reports[-1]["verdict"] != "failed":
                    break
            report = max(reports, key=lambda found: (found["verdict"] != "failed", found["score"]))
        if report is not earlier:
            self._reports.save(submission.stem, report)
        row = Row.of(report, work, self._checks)
        self.pages.write_feedback(submission.stem, report, row)
        return row

    def _note_likenesses(self, name: str, folder: Path) -> dict[str, str]:
        copied = self.originals.copied_parts(folder)
        self.copied[name] = list(copied)
        if self._is_compared:
            self.fingerprints[name] = self.originals.fingerprints(folder)
        return copied

    def _circumstances(self, submission: Submission, answers: Answers, copied: dict[str, str]) -> Report:
        return {
            "name": submission.name,
            "source": legible(submission.path.name),
            "graded_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "confined": self._terms.confined,
            "limits": {"seconds": self._terms.seconds, "memory_mb": self._terms.memory},
            "modules": list(self._terms.modules),
            "problem": answers.problem,
            "flags": [*answers.flags, *reference_flags(copied)],
        }


def _as_run(report: Report) -> list[Result]:
    """A report's results, as they were before any override."""
    overrides = report["cohort"]["overrides"]
    return [
        replace(Result(**check), outcome=overrides.get(check["id"], {}).get("was", check["outcome"]))
        for check in report["checks"]
    ]


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
