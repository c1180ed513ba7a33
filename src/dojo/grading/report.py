"""The JSON report of a gate."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from dojo.language import localized, tr
from dojo.running.report import module_report
from dojo.running.results import as_json, run_mode

if TYPE_CHECKING:
    from dojo.course.catalog import Unit
    from dojo.grading.gate_run import GateRun
    from dojo.grading.scoring import Score


def gate_report(run: "GateRun") -> dict[str, Any]:
    score = run.score
    return module_report(run.results, run.submission_hash, run.attempt.seed) | {
        "mode": run_mode([*run.results, *run.live_results]),
        "gate": run.attempt.unit.id,
        "verdict": score.verdict,
        "score": score.shown_percent,
        "pending": score.pending,
        "points": score_points(score),
        "contradicted": score.contradicted,
        "contradiction": contradiction(score),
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
        "missing": [localized(part, "en") for part in score.gate.missing],
        "track": run.attempt.track,
        "quiz_form": run.quiz_form,
        "reviews": {name: asdict(decision) for name, decision in run.reviews.decisions.items()},
        "live": run.live and run.live.model_dump(mode="json") | {"counted": score.live_passed},
        "live_checks": [as_json(result) for result in run.live_results],
        "notes": run.notes,
    }


def score_points(score: "Score") -> dict[str, float]:
    possible = score.judged + score.awaiting
    return {"earned": rounded(score.points), "awaiting": rounded(score.awaiting), "possible": rounded(possible)}


def points_of(report: Mapping[str, Any]) -> dict[str, float]:
    """A saved report's points. One from the first release has them only by section."""
    sections = report["sections"].values()
    earned, judged, possible = (sum(section[key] for section in sections) for key in ("points", "judged", "max"))
    added = {"earned": round(earned, 2), "awaiting": round(possible - judged, 2), "possible": possible}
    return dict(report.get("points") or added)


def points_line(report: Mapping[str, Any]) -> str:
    return points_text(points_of(report))


def points_text(points: Mapping[str, float]) -> str:
    """What people are shown. A percentage of the points judged so far would read as a final grade."""
    if points["awaiting"]:
        return tr("{earned:g} earned, {awaiting:g} awaiting review, of {possible:g}", **points)
    return tr("{earned:g} earned, of {possible:g}", **points)


def terms_line(gate: "Unit", track: str, seed: int) -> str:
    if gate.track_targets:
        return tr("simulated, {track} track, seed {seed}", track=track, seed=seed)
    return tr("simulated, seed {seed}", seed=seed)


def contradiction(score: "Score") -> str | None:
    if not score.contradicted:
        return None
    return tr(
        "The code fails {check} when it runs apart from the check and cannot read the course's files, yet reports a "
        "pass when it shares their process. Results that cannot be trusted fail the gate.",
        check=score.contradicted[0].rpartition("::")[2],
    )


def rounded(points: Fraction) -> float:
    """Rounded down, so that points under the pass mark never print as the pass mark."""
    return int(points) if points.denominator == 1 else math.floor(points * 100) / 100
