"""The end of a scorecard: what has not passed, and where to read about it."""

from dojo.columns import columns
from dojo.course.memo import FOR_THE_MEMO
from dojo.grading.gate_run import GateRun
from dojo.grading.lessons import lesson_file, teaching_unit
from dojo.grading.results import Result, next_to_fix
from dojo.grading.stage_table import measurements
from dojo.language import say
from dojo.wrapping import paragraph, wrapped

# Enough to see the shape of what is left, on one screen. The report has it all.
_MOST_LISTED = 6
_MOST_MESSAGE_LINES = 6


def whats_left(run: GateRun) -> list[str]:
    lang, score = run.attempt.course.lang, run.score
    counted = {check for item in score.gate.items.values() for check in item.all_checks}
    counted |= {*score.gate.safety, *score.gate.required}
    left = [result for result in run.results if not result.passed and result.id in counted]
    # What blocks the gate comes first, and then what the learner has already begun.
    left.sort(key=lambda r: (not (r.safety_required or r.id in score.failed_required), r.outcome != "failed"))
    rows = [*_check_rows(run, left), *_review_rows(run)]
    if not rows:
        return []
    lines = ["", say(lang, "Not passed:"), *columns(rows[:_MOST_LISTED])]
    if len(rows) > _MOST_LISTED:
        lines.append("  " + say(lang, "and {n} more; -v lists them all", n=len(rows) - _MOST_LISTED))
    result = next_to_fix(left)
    if result and result.stage == "explain" and result.id not in run.quiz:
        lines += _memo_tables(run)
    return [*lines, "", *_next_step(run, result)] if result else lines


def _memo_tables(run: GateRun) -> list[str]:
    tables = (table for result in run.results if result.module == run.attempt.unit.id for table in result.tables)
    wanted = (table for table in tables if table["title"].startswith(FOR_THE_MEMO))
    return [line for table in wanted for line in ["", *measurements(table, run.attempt.course.lang)]]


def _check_rows(run: GateRun, left: list[Result]) -> list[list[str]]:
    """Checks that are not begun share a row with the others of their lesson."""
    lang = run.attempt.course.lang
    states = {"todo": say(lang, "to do"), "not_run": say(lang, "not run"), "failed": say(lang, "fails")}
    groups: dict[tuple[str, str, str], list[Result]] = {}
    for result in left:
        alone = result.id if result.outcome == "failed" else ""
        groups.setdefault((result.outcome, _where_to_go(run, result), alone), []).append(result)
    rows = []
    for (outcome, place, _), results in groups.items():
        name = results[0].id.rpartition("::")[2]
        if results[0].id in run.quiz:
            name = say(lang, "quiz: {topic}", topic=name.removeprefix("test_"))
        name += f" ({say(lang, 'safety')})" if results[0].safety_required else ""
        name += f" +{len(results) - 1}" if results[1:] else ""
        rows.append([states[outcome], name, place])
    return rows


def _where_to_go(run: GateRun, result: Result) -> str:
    attempt = run.attempt
    if mark := run.quiz.get(result.id):
        return lesson_file(attempt.course, mark.lessons[0]) if mark.lessons else f"dojo quiz {attempt.unit.id}"
    lesson = lesson_file(attempt.course, teaching_unit(attempt.course, result.id, attempt.track) or attempt.unit.id)
    return lesson if (attempt.course.root / lesson).exists() else result.location or ""


def _review_rows(run: GateRun) -> list[list[str]]:
    lang, items = run.attempt.course.lang, run.score.gate.items
    return [
        [
            say(lang, "level {level} of {top}", level=decision.level, top=len(items[name].levels)),
            items[name].title[lang],
            f"dojo review {run.attempt.unit.id}",
        ]
        for name, decision in run.reviews.decisions.items()
        if decision.level < len(items[name].levels) and run.score.verdict == "failed"
    ]


def _next_step(run: GateRun, result: Result) -> list[str]:
    lang = run.attempt.course.lang
    heading = say(lang, "Next: {location}", location=result.location or result.id)
    if result.id in run.quiz:
        return [heading, *paragraph(result.message or "", "  ", "  ")]
    message = wrapped(result.message or "")
    if len(message) > _MOST_MESSAGE_LINES:
        message = [*message[: _MOST_MESSAGE_LINES - 1], "  " + say(lang, "(-v shows the rest)")]
    return [heading, *message, "  " + say(lang, "Stuck? dojo hint {module}", module=result.module)]
