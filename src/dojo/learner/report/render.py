"""Writing the page. It has no script and loads nothing, so it can be mailed or opened offline."""

from datetime import date
from pathlib import Path

from dojo import __version__
from dojo.course.catalog import Course
from dojo.course.checks import STAGES
from dojo.course.implementation import Implementation
from dojo.errors import DojoError
from dojo.files import write_text
from dojo.grading.attempt import Attempt, tracks_done
from dojo.grading.gate_run import take_gate
from dojo.grading.report import points_line, terms_line
from dojo.grading.review.decisions import choose_review_file
from dojo.grading.rules import read_gate
from dojo.grading.scorecard import section_note
from dojo.grading.verdicts import record_gate
from dojo.language import tr
from dojo.learner import status_text
from dojo.learner.report.evidence import conversations, measurements
from dojo.learner.status import GateStanding, standing
from dojo.running.page import page_templates
from dojo.running.progress import keep_evidence

_SIGNATURE = b'<meta name="generator" content="dojo report">'


def write_page(course: Course, path: Path, everything: bool = False, track: str | None = None) -> None:
    if path.exists() and not (path.is_file() and _SIGNATURE in path.read_bytes()):
        raise DojoError(
            tr("{path} is not an earlier report, so it is left as it is. Name another file with --out.", path=path)
        )
    for gate in standing(course, everything).gates:
        _refresh_scorecard(course, gate, track)
    now = standing(course, everything)
    units = [*now.modules, *now.gates]
    talks = list(conversations(course, units))
    page = (
        page_templates(Path(__file__).with_name("templates"))
        .get_template("report.html")
        .render(
            version=__version__,
            today=date.today().isoformat(),
            standing=now,
            stages=STAGES,
            points_line=points_line,
            terms_line=terms_line,
            section_note=section_note,
            status=status_text,
            rules={gate.unit.id: read_gate(gate.unit) for gate in now.gates},
            measurements=measurements(course, units, now.last_unit),
            conversations=talks,
            talked={talk.result.id for talk in talks},
        )
    )
    write_text(path, page)


def _refresh_scorecard(course: Course, gate: GateStanding, track: str | None) -> None:
    """Take a gate again, offline and on its last terms, unless its scorecard still holds or it was never tried."""
    last = gate.verdict.report if gate.verdict else {}
    code = Implementation(course, course.exercises)
    track = track or last.get("track") or (gate.last_pass.track if gate.last_pass else tracks_done(code, gate.unit)[0])
    holds = gate.verdict and not gate.verdict.stale and track == last["track"]
    if not holds and (gate.started or gate.verdict or gate.last_pass):
        attempt = Attempt(code, gate.unit, last.get("seed", 0), track)
        run = take_gate(attempt, reviews=choose_review_file(attempt, None))
        record_gate(run)
        keep_evidence(course, [result for result in run.results if result.module == gate.unit.id])
