"""The little that is kept in memory about each submission."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

from dojo.cohort.reports import Report
from dojo.course.checks import Check
from dojo.grading.report import points_line, points_of
from dojo.language import tr, translatable

NOT_GRADED = translatable("not graded")


@dataclass(frozen=True, slots=True)
class Row:
    """`work` is what this run did: graded, rescored, unchanged, or nothing. `unpassed` gives outcomes by check.

    `score` is None until every point has been judged. `reason` says why a submission failed, in words for the learner.
    `vetoed` means that it failed whatever its points. `safe` is None where there is no safety check.
    `levels` has each judged criterion of the rubric, with its level and its top level.
    """

    name: str
    verdict: str
    work: str
    score: float | None = None
    points: dict[str, float] = field(default_factory=dict)
    totals: dict[str, float] = field(default_factory=dict)
    points_line: str = ""
    track: str = ""
    reason: str = ""
    vetoed: bool = False
    safe: bool | None = None
    pending: list[str] = field(default_factory=list)
    live: str = ""
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unpassed: dict[str, str] = field(default_factory=dict)
    readable: bool = False
    levels: list[tuple[str, int, int]] = field(default_factory=list)

    @property
    def grade(self) -> float | None:
        """The points for a gradebook, which has no place for a verdict. None while they may still change."""
        return 0 if self.vetoed else None if self.score is None else self.totals["earned"]

    @classmethod
    def ungraded(cls, name: str, reason: str) -> "Row":
        """Through no fault that is known to be the learner's, so there is no verdict."""
        return cls(name, NOT_GRADED, NOT_GRADED, notes=[reason])

    @classmethod
    def of(cls, report: Report, work: str, listed: Mapping[str, Check]) -> "Row":
        cohort, live, totals = report["cohort"], report["live"], points_of(report)
        checks = (check for check in report["checks"] if check["outcome"] != "passed")
        vetoes = report["safety"]["failed"]
        safety = _safety_note(report, listed) if vetoes and not _is_unwritten(report) else ""
        judged = {name: item for name, item in report["items"].items() if item["level"] is not None}
        contested = ", ".join(name for name, review in report["reviews"].items() if review["contested"])
        appeal = tr("A rebuttal awaits a second review or a ruling: {items}", items=contested) if contested else ""
        # Homework has no safety verdict of its own: there, such a check is worth its point like any other.
        is_vetoed = bool(report["contradicted"] or ((vetoes or report["required"]["failed"]) and not cohort["modules"]))
        return cls(
            name=cohort["name"],
            verdict=report["verdict"],
            work=work,
            score=None if totals["awaiting"] else report["score"],
            points={name: section["points"] for name, section in report["sections"].items()},
            totals=totals,
            points_line=points_line(report),
            track="" if cohort["modules"] else report["track"],
            # Japanese has no space between sentences.
            reason=_reason(report, listed).replace("。 ", "。") if report["verdict"] == "failed" else "",
            vetoed=is_vetoed,
            safe=report["safety"]["passed"] if any(check["safety_required"] for check in report["checks"]) else None,
            pending=report["pending"],
            live="" if not live else "accepted" if live["counted"] else "self-reported",
            flags=cohort["flags"],
            notes=[note for note in [cohort["problem"] or safety, appeal, *report["notes"]] if note],
            unpassed={sys.intern(check["id"]): sys.intern(check["outcome"]) for check in checks},
            readable=not cohort["problem"],
            levels=[(name, item["level"], item["of"]) for name, item in judged.items() if item["of"] > 1],
        )


def _is_unwritten(report: Report) -> bool:
    return all(check["outcome"] == "todo" for check in report["checks"])


def _safety_note(report: Report, listed: Mapping[str, Check]) -> str:
    names = [check["id"].rpartition("::")[2] for check in _causes(report, report["safety"]["failed"], listed)]
    shown = tr(", ").join(names[:3])
    if names[3:]:
        shown = tr("{name} and {count} more", name=shown, count=len(names) - 3)
    return tr("Safety checks not passed ({n}): {names}", n=len(names), names=shown)


def _reason(report: Report, listed: Mapping[str, Check]) -> str:
    """The cause that would fail the submission even if all the others were mended comes first."""
    if problem := report["cohort"]["problem"]:
        return tr("The submission could not be read. {problem}", problem=problem)
    if _is_unwritten(report):
        return tr("Nothing has been written yet, so every check is still to do. Was the right folder handed in?")
    if report["contradicted"]:
        return str(report["contradiction"])
    held_down = [check for item in report["items"].values() for check in item["held_down_by"]]
    if report["cohort"]["modules"] and held_down:
        return f"{tr('Every check of the homework must pass.')} {_first_of(report, held_down, listed)}"
    if vetoes := report["safety"]["failed"] or report["required"]["failed"]:
        lead = tr("Every safety check and required check must pass, whatever the points.")
        return f"{lead} {_first_of(report, vetoes, listed)}"
    points = points_of(report)
    lead = tr(
        "Of the {judged:g} points that have been judged, {earned:g} were earned, which is below the pass mark.",
        judged=points["possible"] - points["awaiting"],
        earned=points["earned"],
    )
    low = [item for item in report["reviews"].items() if item[1]["level"] < report["items"][item[0]]["of"]]
    reviewed = [
        tr("The review of {item} says: {reason}", item=name, reason=review["reason"]) for name, review in low[:1]
    ]
    return " ".join([lead, *([_first_of(report, held_down, listed)] if held_down else []), *reviewed])


def _causes(report: Report, check_ids: list[str], listed: Mapping[str, Check]) -> list[Report]:
    """The earliest failure leads, unless another fails on only a part of the same code, and so is nearer the bug."""
    checks = [check for check in report["checks"] if check["id"] in check_ids]
    first = min(checks, key=lambda check: check["outcome"] != "failed")
    for check in checks:
        if check["outcome"] == "failed" and {*listed[check["id"]].targets} < {*listed[first["id"]].targets}:
            first = check
    return sorted(checks, key=lambda check: (check is not first, check["outcome"] != "failed"))


def _first_of(report: Report, check_ids: list[str], listed: Mapping[str, Check]) -> str:
    checks = _causes(report, check_ids, listed)
    first = checks[0]
    message = " ".join((first["message"] or tr("not run")).split())
    return tr(
        "Checks that cause this: {n}. Start with {check} ({place}): {message}",
        n=len(checks),
        check=first["id"].rpartition("::")[2],
        place=first["location"] or first["module"],
        message=message if len(message) <= 400 else f"{message[:400]} [...]",
    )
