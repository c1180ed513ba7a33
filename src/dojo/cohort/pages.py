"""The cohort's HTML pages: an overview for the instructor, and for each learner a page to hand back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from dojo import __version__
from dojo.cohort.comparisons import Comparison
from dojo.cohort.reports import Report
from dojo.cohort.roster import Matching
from dojo.cohort.rows import Row
from dojo.cohort.submissions import Submission
from dojo.cohort.terms import Terms
from dojo.course.catalog import Course
from dojo.course.checks import Check
from dojo.files import write_text
from dojo.grading.report import terms_line
from dojo.grading.rules import gate_rules
from dojo.grading.scorecard import section_note
from dojo.language import localized
from dojo.running.page import page_templates

OVERVIEW, FEEDBACK, COPIES = "overview.html", "feedback", "copies"
_MOST_LISTED = 100


class Pages:
    def __init__(self, out: Path, course: Course, terms: Terms, checks: Mapping[str, Check]) -> None:
        self._out, self._checks = out, checks
        self._unit = course.gate(terms.gate)
        self._compared: set[str] = set()
        self._templates = page_templates(Path(__file__).with_name("templates"))
        title = localized(self._unit.title) if terms.modules else f"{self._unit.id} {localized(self._unit.title)}"
        self._templates.globals |= {"title": title, "terms": terms, "version": __version__, "link": _link}
        self._templates.globals |= {"unit": self._unit, "terms_line": terms_line, "section_note": section_note}
        self._templates.globals |= {"rules": gate_rules(course, self._unit), "listed": checks}

    def write_feedback(self, stem: str, report: Report, row: Row) -> None:
        """It is made from this learner's report alone, and shows no flag."""
        template = self._templates.get_template("feedback.html")
        try:
            page = template.render(report=report, row=row, notes=report["notes"])
        except Exception:
            # The conversations are as the submission reported them, so they may be of any shape.
            report = report | {"checks": [check | {"traces": []} for check in report["checks"]]}
            page = template.render(report=report, row=row, notes=report["notes"])
        write_text(self._out / FEEDBACK / f"{stem}.html", page)

    def withdraw_feedback(self, stem: str) -> None:
        (self._out / FEEDBACK / f"{stem}.html").unlink(missing_ok=True)

    def write_copies(self, submission: Submission, comparisons: Sequence[Comparison]) -> None:
        self._compared.add(submission.name)
        page = self._templates.get_template("copies.html").render(name=submission.name, comparisons=comparisons)
        write_text(self._out / COPIES / f"{submission.stem}.html", page)

    def write_overview(self, rows: Sequence[Row], matching: Matching | None) -> None:
        readable = [row for row in rows if row.readable]
        tally = Counter(entry for row in readable for entry in row.unpassed.items())
        ranked = sorted(self._checks, key=lambda check: (tally[check, "failed"], tally[check, "todo"]), reverse=True)
        names = {check: [row.name for row in readable if check in row.unpassed] for check in ranked}
        page = self._templates.get_template("overview.html").render(
            rows=rows,
            verdicts=Counter(row.verdict for row in rows),
            has_tracks=len({row.track for row in readable}) > 1,
            checked=len(readable),
            checks=[(self._checks[check], names[check]) for check in ranked if names[check]],
            compared=self._compared,
            matching=matching,
            most_listed=_MOST_LISTED,
        )
        write_text(self._out / OVERVIEW, page)


def _link(folder: str, name: str) -> str:
    return f"{folder}/{quote(f'{name}.html', safe='')}"
