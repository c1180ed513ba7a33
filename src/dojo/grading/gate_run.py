"""Taking a gate: run its checks on one implementation and score them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dojo.course.catalog import Unit
from dojo.course.checks import Check
from dojo.course.implementation import Implementation
from dojo.grading.gate import marked_safety, read_gate
from dojo.grading.results import Result
from dojo.grading.runner import OnResult, run_checks
from dojo.grading.scoring import Score, score_gate


@dataclass(frozen=True)
class Attempt:
    """Whose work is graded, at which gate, and on what terms."""

    implementation: Implementation
    unit: Unit
    seed: int = 0
    track: str = "basic"

    @property
    def options(self) -> list[str]:
        return [f"--impl={self.implementation.folder}", f"--seed={self.seed}", f"--track={self.track}"]


@dataclass(frozen=True)
class GateRun:
    attempt: Attempt
    submission_hash: str
    results: list[Result]
    score: Score


def take_gate(
    attempt: Attempt, options: Sequence[str] = (), jobs: int = 1, on_result: OnResult | None = None
) -> GateRun:
    course = attempt.implementation.course
    gate = read_gate(attempt.unit)
    # A check is a safety check if either its marker or the gate's list says so.
    safety = list(dict.fromkeys(gate.safety + marked_safety(course, attempt.unit, gate)))
    gate = gate.model_copy(update={"safety": safety})
    submission_hash = attempt.implementation.fingerprint()

    found: dict[str, Check | None] = {check_id: course.check(check_id) for check_id in gate.check_ids}
    checks = [check for check in found.values() if check]
    results = run_checks(course, checks, [*attempt.options, *options], jobs, on_result)
    results += [
        Result(check_id, attempt.unit.id, "build", False, "not_run", "The course no longer has this check.")
        for check_id, check in found.items()
        if check is None
    ]
    results = [replace(result, safety_required=result.id in safety) for result in results]
    score = score_gate(gate, {result.id for result in results if result.passed})
    return GateRun(attempt, submission_hash, results, score)
