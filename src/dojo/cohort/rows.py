"""The little that is kept in memory about each submission."""

import sys
from dataclasses import dataclass, field

from dojo.cohort.reports import Report

NOT_GRADED = "not graded"


@dataclass(frozen=True, slots=True)
class Row:
    """`work` is what this run did: graded, rescored, unchanged, or nothing. `unpassed` gives outcomes by check."""

    name: str
    verdict: str
    work: str
    score: float | None = None
    points: dict[str, float] = field(default_factory=dict)
    safe: bool | None = None
    pending: list[str] = field(default_factory=list)
    live: str = ""
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unpassed: dict[str, str] = field(default_factory=dict)
    readable: bool = False

    @classmethod
    def ungraded(cls, name: str, reason: str) -> "Row":
        """Through no fault that is known to be the learner's, so there is no verdict."""
        return cls(name, NOT_GRADED, NOT_GRADED, notes=[reason])

    @classmethod
    def of(cls, report: Report, work: str) -> "Row":
        cohort, live = report["cohort"], report["live"]
        checks = (check for check in report["checks"] if check["outcome"] != "passed")
        vetoes = [check.rpartition("::")[2] for check in report["safety"]["failed"]]
        safety = f"Safety checks not passed ({len(vetoes)}): {', '.join(vetoes[:3])}" if vetoes else ""
        contested = [name for name, review in report["reviews"].items() if review["contested"]]
        appeal = f"A rebuttal awaits a second review or a ruling: {', '.join(contested)}" if contested else ""
        return cls(
            name=cohort["name"],
            verdict=report["verdict"],
            work=work,
            score=report["score"],
            points={name: section["points"] for name, section in report["sections"].items()},
            safe=report["safety"]["passed"],
            pending=report["pending"],
            live="" if not live else "accepted" if live["counted"] else "self-reported",
            flags=cohort["flags"],
            notes=[note for note in [cohort["problem"] or safety, appeal, *report["notes"]] if note],
            unpassed={sys.intern(check["id"]): sys.intern(check["outcome"]) for check in checks},
            readable=not cohort["problem"],
        )
