"""The JSON report of a module run or a gate."""

from collections.abc import Sequence
from dataclasses import asdict
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from dojo import __version__
from dojo.grading.results import Result, run_mode

if TYPE_CHECKING:
    from dojo.grading.gate_run import GateRun

FORMAT = 1


def module_report(results: Sequence[Result], submission_hash: str, seed: int) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "mode": run_mode(results),
        **dict.fromkeys(["gate", "verdict", "score", "pending", "sections", "safety"]),
        **dict.fromkeys(["items", "required", "missing", "track", "quiz_form"]),
        **dict.fromkeys(["reviews", "live", "live_checks", "notes"]),
        "course_version": __version__,
        "seed": seed,
        "submission_hash": submission_hash,
        "checks": [asdict(result) for result in results],
    }


def gate_report(run: "GateRun") -> dict[str, Any]:
    score = run.score
    return module_report(run.results, run.submission_hash, run.attempt.seed) | {
        "mode": run_mode([*run.results, *run.live_results]),
        "gate": run.attempt.unit.id,
        "verdict": score.verdict,
        "score": score.shown_percent,
        "pending": score.pending,
        "sections": {
            name: {"points": rounded(section.points), "judged": rounded(section.judged), "max": section.max}
            for name, section in score.sections.items()
        },
        "safety": {"passed": not score.failed_safety, "failed": score.failed_safety},
        "items": {
            f"{name}.{key}": {"level": item.level, "of": item.top_level, "held_down_by": item.held_down_by}
            for name, section in score.sections.items()
            for key, item in section.items.items()
        },
        "required": {"passed": not score.failed_required, "failed": score.failed_required},
        "missing": [part["en"] for part in score.gate.missing],
        "track": run.attempt.track,
        "quiz_form": run.quiz_form,
        "reviews": {name: asdict(decision) for name, decision in run.reviews.decisions.items()},
        "live": run.live and run.live.model_dump(mode="json") | {"counted": score.live_passed},
        "live_checks": [asdict(result) for result in run.live_results],
        "notes": run.notes,
    }


def rounded(points: Fraction) -> float:
    return int(points) if points.denominator == 1 else round(float(points), 2)
