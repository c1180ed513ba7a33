"""The end of a scorecard: what has not passed, and where to read about it."""

from dataclasses import replace

from dojo.course.checks import TRACKS
from dojo.course.lessons import lesson_file, teaching_unit
from dojo.course.memo import is_for_memo
from dojo.grading.gate_run import GateRun
from dojo.grading.quiz.bank import read_quiz
from dojo.language import localized, tr
from dojo.running.results import Result, next_to_fix
from dojo.running.stage_table import measurements, next_step
from dojo.terminal import columns, paragraph, wrapped

# Enough to see the shape of what is left, on one screen. The report has it all.
_MOST_LISTED = 6
_MOST_MESSAGE_LINES = 6


def whats_left(run: GateRun) -> list[str]:
    left = run.left
    rows = [*_check_rows(run, left), *_review_rows(run)]
    if not rows:
        return []
    lines = ["", tr("Not passed:"), *columns(rows[:_MOST_LISTED])]
    if len(rows) > _MOST_LISTED:
        lines.append("  " + tr("and {n} more; -v lists them all", n=len(rows) - _MOST_LISTED))
    result = next_to_fix(left)
    if result and result.stage == "explain" and result.id not in run.quiz:
        lines += _memo_tables(run)
    return [*lines, "", *_next_step(run, result)] if result else lines


def _memo_tables(run: GateRun) -> list[str]:
    tables = (table for result in run.results if result.module == run.attempt.unit.id for table in result.tables)
    wanted = (table for table in tables if is_for_memo(table["title"]))
    return [line for table in wanted for line in ["", *measurements(table, run.attempt.unit)]]


def _check_rows(run: GateRun, left: list[Result]) -> list[list[str]]:
    """Checks that are not begun share a row with the others of their lesson."""
    states = {"todo": tr("to do"), "not_run": tr("not run"), "failed": tr("fails")}
    groups: dict[tuple[str, str, str], list[Result]] = {}
    for result in left:
        alone = result.id if result.outcome == "failed" else ""
        groups.setdefault((result.outcome, _where_to_go(run, result), alone), []).append(result)
    topics = read_quiz(run.attempt.course, run.attempt.unit).topics if any(r.id in run.quiz for r in left) else {}
    rows = []
    for (outcome, place, _), results in groups.items():
        name = results[0].id.rpartition("::")[2]
        if results[0].id in run.quiz:
            topic = topics[name.removeprefix("test_")]
            name = tr("quiz: {topic}", topic=localized(topic.title))
        name += f" ({tr('safety')})" if results[0].safety_required else ""
        name = tr("{name} and {count} more", name=name, count=len(results) - 1) if results[1:] else name
        rows.append([states[outcome], name, place])
    return rows


def _where_to_go(run: GateRun, result: Result) -> str:
    attempt = run.attempt
    if mark := run.quiz.get(result.id):
        return lesson_file(attempt.course, mark.lessons[0]) if mark.lessons else f"dojo quiz {attempt.unit.id}"
    lesson = lesson_file(attempt.course, teaching_unit(attempt.course, result.id, attempt.track) or attempt.unit.id)
    return lesson if (attempt.course.root / lesson).exists() else result.location or ""


def _review_rows(run: GateRun) -> list[list[str]]:
    items = run.score.gate.items
    return [
        [
            tr("level {level} of {top}", level=decision.level, top=len(items[name].levels)),
            localized(items[name].title),
            f"dojo review {run.attempt.unit.id}",
        ]
        for name, decision in run.reviews.decisions.items()
        if decision.level < len(items[name].levels) and run.score.verdict == "failed"
    ]


def _next_step(run: GateRun, result: Result) -> list[str]:
    heading = tr("Next: {location}", location=result.location or result.id)
    if result.id in run.quiz:
        return [heading, *paragraph(result.message or "", "  ", "  ")]
    message = wrapped(result.message or "")
    if len(message) > _MOST_MESSAGE_LINES:
        message = [*message[: _MOST_MESSAGE_LINES - 1], "  " + tr("(-v shows the rest)")]
    options = [f"--seed={run.attempt.seed}"] * bool(run.attempt.seed)
    options += [f"--track={run.attempt.track}"] * (run.attempt.track != TRACKS[0] and result.id.startswith("gates/"))
    return [heading, *message, *next_step(replace(result, message=None), options)[1:]]
