"""What a gate prints."""

from collections.abc import Mapping
from typing import Any

from dojo.grading.estimates import live_cost, review_cost
from dojo.grading.gate_run import GateRun
from dojo.grading.report import contradiction, points_text, rounded, score_points, terms_line
from dojo.grading.review.prose import reviewable_prose
from dojo.grading.rules import Gate
from dojo.grading.scoring import Score, score_gate
from dojo.grading.whats_left import whats_left
from dojo.language import localized, tr
from dojo.terminal import columns, paragraph


def scorecard(run: GateRun) -> list[str]:
    attempt, score = run.attempt, run.score
    terms = terms_line(attempt.unit, attempt.track, attempt.seed)
    if run.quiz_form:
        terms = tr("{terms}, quiz form {form}", terms=terms, form=run.quiz_form)
    lines = [f"{attempt.unit.id}  {localized(attempt.unit.title)}  ({terms})", *_points(score), ""]
    lines += _verdict(run) + _commands(run)
    lines += [line for note in filter(None, [contradiction(score), *run.notes]) for line in paragraph(note, rest="  ")]
    if score.gate.missing:
        lines += ["", tr("This gate cannot be passed yet. The course is missing:")]
        lines += [f"  {localized(part)}" for part in score.gate.missing]
    return lines + whats_left(run) + _what_follows(run)


def _points(score: Score) -> list[str]:
    rows = []
    for name, section in score.sections.items():
        note = tr("{n} awaiting review", n=rounded(section.awaiting)) if section.awaiting else ""
        rows.append([tr(name), f"{rounded(section.points)}/{section.max}", note])
        for key, item in section.items.items():
            title = "  " + localized(score.gate.sections[name].items[key].title)
            if item.level is not None and item.top_level > 1 and (item.level or section.points):
                level = tr("level {level} of {top}", level=item.level, top=item.top_level)
                rows.append([title, f"{rounded(item.points)}/{rounded(item.max)}", level])
        if section.bonus:
            rows.append(["  " + tr("bonus"), f"+{section.bonus}", tr("makes up lost points, as far as any are lost")])
    return columns(rows)


def section_note(gate: Gate, report: Mapping[str, Any], name: str) -> str:
    """For a page. A saved report has neither the bonus nor the exact points that await a review."""
    passed = {check["id"] for check in report["checks"] if check["outcome"] == "passed"}
    levels = {key: item["level"] for key, item in report["items"].items()}
    section, notes = score_gate(gate, passed, levels).sections.get(name), []
    if section and section.awaiting:
        notes.append(tr("{n} awaiting review", n=rounded(section.awaiting)))
    if section and section.bonus:
        notes.append(tr("a bonus makes up as many as {n} lost points", n=section.bonus))
    return tr(", ").join(notes)


def _verdict(run: GateRun) -> list[str]:
    score, gate = run.score, run.score.gate
    mark = (
        tr("{mark}% of the points judged so far", mark=gate.pass_percent) if score.awaiting else f"{gate.pass_percent}%"
    )
    rows = [[tr("Points"), points_text(score_points(score))], [tr("To pass"), mark]]
    for title, checks, failed in (
        (tr("Safety"), gate.safety, score.failed_safety),
        (tr("Required"), gate.required, score.failed_required),
    ):
        if checks:
            tally = tr("{n} of {total} passed; all must pass", n=len(checks) - len(failed), total=len(checks))
            rows.append([title, tally])
    rows.append([tr("Verdict"), tr(score.verdict)])
    if run.live:
        live = f"{run.live.date}, {run.live.model}"
        rows.append([tr("Live"), live if score.live_passed else f"{live} ({tr('self-reported')})"])
    if score.verdict == "provisional":
        rows.append([tr("Pending"), tr(", ").join(tr(step) for step in score.pending)])
    if score.review_could_lift:
        rows.append(["", tr("A review could still lift the score to {mark}%.", mark=gate.pass_percent)])
    return columns(rows, indent="")


def _commands(run: GateRun) -> list[str]:
    """What finishes each pending step, and what it costs."""
    score, attempt = run.score, run.attempt
    rows = []
    if score.verdict != "failed" or score.review_could_lift:
        settled = {name for name, decision in run.reviews.decisions.items() if not decision.contested}
        if prose := [part for name, part in reviewable_prose(attempt).items() if name not in settled]:
            rows.append([f"dojo review {attempt.unit.id} --live", review_cost(prose)])
    if score.verdict != "failed" and "live" in score.pending and not run.live:
        track = f" --track={attempt.track}" if attempt.track != "basic" else ""
        rows.append([f"pytest gates --gate={attempt.unit.id}{track} --live", live_cost(score.gate)])
    return columns(rows)


def _what_follows(run: GateRun) -> list[str]:
    gate, verdict = run.score.gate, run.score.verdict
    if verdict == "failed":
        return []
    opens = tr("This opens:") if verdict == "passed" else tr("A full pass opens:")
    lines = []
    for heading, texts in ((opens, gate.opens), (tr("Keep as evidence:"), gate.evidence)):
        if texts:
            lines += ["", heading, *(line for text in texts for line in paragraph(localized(text), "  ", "    "))]
    if "+" in (run.quiz_form or ""):
        lines += [
            "",
            tr("A cohort is graded on one whole form. To sit one: dojo quiz {gate} --whole", gate=run.attempt.unit.id),
        ]
    return lines
