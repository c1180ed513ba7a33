"""Taking a gate: list its checks, run them on one implementation, and judge the results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from dojo.course.catalog import Course, Unit
from dojo.course.checks import TRACKS, Check
from dojo.errors import DojoError
from dojo.grading.attempt import Attempt
from dojo.grading.live_record import LiveRecord, current_record
from dojo.grading.quiz.bank import has_quiz, read_quiz
from dojo.grading.quiz.marking import Mark, forms_used, mark_quiz
from dojo.grading.review.decisions import Reviews, current_reviews, prepare_review_file, review_file
from dojo.grading.rules import Gate, gate_checks, gate_rules
from dojo.grading.scoring import Score, score_gate
from dojo.language import tr
from dojo.running.parallel import run_checks
from dojo.running.results import Outcome, Result
from dojo.running.runner import OnResult

_MOST_REPEATED = 2

__all__ = ["Attempt", "GateRun", "gate_checks", "judge_gate", "prepare_review_file", "review_file", "take_gate"]


@dataclass(frozen=True)
class GateRun:
    """`live` is the record that fits this code, whether or not it counts.

    `quiz` has the mark of each topic, by its check's id. `notes` say why a review or record did not count.
    `live_results` are those of this run's live step, and have no part in the score.
    """

    attempt: Attempt
    submission_hash: str
    results: list[Result]
    score: Score
    reviews: Reviews = field(default_factory=Reviews)
    live: LiveRecord | None = None
    quiz: dict[str, Mark] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    live_results: list[Result] = field(default_factory=list)

    @property
    def quiz_form(self) -> str | None:
        return forms_used(self.quiz)

    @property
    def left(self) -> list[Result]:
        """What has not passed, bonuses aside. What blocks the gate comes first, and then what is already begun."""
        gate = self.score.gate
        blocking = {*gate.safety, *gate.required}
        counted = blocking.union(*(item.all_checks for item in gate.items.values()))
        left = [result for result in self.results if not result.passed and result.id in counted]
        return sorted(left, key=lambda result: (result.id not in blocking, result.outcome != "failed"))


def take_gate(
    attempt: Attempt,
    options: Sequence[str] = (),
    jobs: int = 1,
    on_result: OnResult | None = None,
    reviews: Path | None = None,
) -> GateRun:
    submission_hash = attempt.implementation.fingerprint()
    checks = code_checks(attempt.course, attempt.unit, attempt.track)
    results = run_checks(attempt.course, checks, [*attempt.options, *options], jobs, on_result)
    results = cross_examine(
        checks, results, lambda again: run_checks(attempt.course, again, [*attempt.options, *options, "--unsealed"])
    )
    return replace(judge_gate(attempt, results, reviews), submission_hash=submission_hash)


def cross_examine(
    checks: Sequence[Check], results: list[Result], run_unsealed: Callable[[list[Check]], list[Result]]
) -> list[Result]:
    """Run a few of the sealed checks that failed again, in one process with the code, and mark any that then passes."""
    failed = {result.id for result in results if result.outcome == "failed"}
    again = [replace(check, sealed=False) for check in checks if check.sealed and check.id in failed][:_MOST_REPEATED]
    claimed = {result.id for result in run_unsealed(again) if result.passed} if again else set()
    return [replace(result, contradicted=result.id in claimed) for result in results]


def judge_gate(
    attempt: Attempt,
    results: Sequence[Result],
    reviews: Path | None = None,
    *,
    cohort: bool = False,
    overrides: Mapping[str, Outcome] | None = None,
) -> GateRun:
    """Score results gathered anywhere. The learner's files are read as text, and never imported.

    `reviews` is this learner's review file, which need not exist. In a `cohort`, one whole form of the quiz is
    graded, and a live record counts only once that file accepts it. `overrides` are a grader's outcomes, by check.
    """
    gate = _without_work_not_begun(attempt.course, gate_rules(attempt.course, attempt.unit, attempt.track), results)
    quiz = quiz_marks(attempt, whole=cohort)
    gathered = {result.id: result for result in [*results, *quiz_results(attempt, quiz)]}
    judged = [
        replace(gathered.get(check_id) or _not_run(attempt, check_id), safety_required=check_id in gate.safety)
        for check_id in gate.check_ids
    ]
    for place, result in enumerate(judged):
        if outcome := (overrides or {}).get(result.id):
            judged[place] = replace(result, outcome=outcome)
    notes = []
    reviewed, live = Reviews(), None
    try:
        reviewed = current_reviews(attempt, reviews) if reviews else reviewed
    except DojoError as error:
        notes.append(str(error))
    try:
        live = current_record(attempt) if gate.needs_live else None
    except DojoError as error:
        notes.append(str(error))
    live_passed = live is not None and (not cohort or live.code_hash in reviewed.accepted_live)
    score = score_gate(gate, {result.id for result in judged if result.passed}, reviewed.levels, live_passed)
    score = replace(score, contradicted=[result.id for result in judged if result.contradicted and not result.passed])
    fingerprint = attempt.implementation.fingerprint()
    return GateRun(attempt, fingerprint, judged, score, reviewed, live, quiz, [*notes, *reviewed.notes])


def _without_work_not_begun(course: Course, gate: Gate, results: Sequence[Result]) -> Gate:
    """Optional code must be safe if it is written, but leaving it unwritten harms nobody."""
    waived = set()
    for result in results:
        if result.outcome == "todo" and (check := course.check(result.id)):
            files = {target.partition("::")[0] for target in check.targets}
            if files.intersection(gate.optional_files):
                waived.add(result.id)
    return gate.model_copy(update={"safety": [check_id for check_id in gate.safety if check_id not in waived]})


def code_checks(course: Course, gate: Unit, track: str = TRACKS[0]) -> list[Check]:
    """The checks that a child process runs. The quiz needs no learner code, so `judge_gate` marks it."""
    return [check for check in gate_checks(course, gate, track) if not check.topic]


def quiz_results(attempt: Attempt, marks: dict[str, Mark]) -> list[Result]:
    marked = ((check, marks[check.id]) for check in attempt.unit.checks if check.topic)
    return [Result.of(check, mark.outcome, mark.message, mark.location) for check, mark in marked]


def quiz_marks(attempt: Attempt, whole: bool = False) -> dict[str, Mark]:
    if not has_quiz(attempt.unit):
        return {}
    quiz = read_quiz(attempt.course, attempt.unit)
    return {quiz.check_id(topic): mark for topic, mark in mark_quiz(quiz, attempt.implementation, whole=whole).items()}


def _not_run(attempt: Attempt, check_id: str) -> Result:
    if check := attempt.course.check(check_id):
        return Result.of(check, "not_run")
    return Result(check_id, attempt.unit.id, "build", False, "not_run", tr("The course no longer has this check."))
