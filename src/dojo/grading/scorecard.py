"""What a gate prints."""

from dojo.columns import columns
from dojo.grading.gate_run import GateRun
from dojo.grading.report import rounded
from dojo.grading.results import Result, next_to_fix
from dojo.grading.scoring import Score
from dojo.grading.stage_table import next_step
from dojo.language import Language, say

# Enough to see the shape of what is left, on one screen. The report has them all.
_MOST_LISTED = 6


def scorecard(run: GateRun) -> list[str]:
    attempt, score = run.attempt, run.score
    lang = attempt.implementation.course.lang
    terms = say(lang, "simulated, {track} track, seed {seed}", track=attempt.track, seed=attempt.seed)
    lines = [f"{attempt.unit.id}  {attempt.unit.title[lang]}  ({terms})", *_points(score, lang), ""]
    lines += _verdict(score, lang)
    if score.gate.missing:
        lines += ["", say(lang, "This gate cannot be passed yet. The course is missing:")]
        lines += [f"  {part[lang]}" for part in score.gate.missing]
    return lines + _what_is_left(run, lang)


def _points(score: Score, lang: Language) -> list[str]:
    rows = []
    for name, section in score.sections.items():
        note = say(lang, "{n} awaiting review", n=rounded(section.awaiting)) if section.awaiting else ""
        rows.append([say(lang, name), f"{rounded(section.points)}/{section.max}", note])
        for key, item in section.items.items():
            title = "  " + score.gate.sections[name].items[key].title[lang]
            if item.level is not None and item.top_level > 1:
                level = say(lang, "level {level} of {top}", level=item.level, top=item.top_level)
                rows.append([title, f"{rounded(item.points)}/{rounded(item.max)}", level])
        if section.bonus:
            rows.append(["  " + say(lang, "bonus"), f"+{section.bonus}", say(lang, "makes up lost points")])
    return columns(rows)


def _verdict(score: Score, lang: Language) -> list[str]:
    gate = score.gate
    percent = say(
        lang,
        "{percent}% ({points} of {judged} points judged; {mark}% passes)",
        percent=score.shown_percent,
        points=rounded(score.points),
        judged=rounded(score.judged),
        mark=gate.pass_percent,
    )
    rows = [[say(lang, "Score"), percent]]
    for title, checks, failed in (
        (say(lang, "Safety"), gate.safety, score.failed_safety),
        (say(lang, "Required"), gate.required, score.failed_required),
    ):
        if checks:
            tally = say(lang, "{n} of {total} passed; all must pass", n=len(checks) - len(failed), total=len(checks))
            rows.append([title, tally])
    rows.append([say(lang, "Verdict"), say(lang, score.verdict)])
    if score.verdict == "provisional":
        rows.append([say(lang, "Pending"), ", ".join(say(lang, step) for step in score.pending)])
    if score.review_could_lift:
        rows.append(["", say(lang, "A review could still lift the score to {mark}%.", mark=gate.pass_percent)])
    return columns(rows, indent="")


def _what_is_left(run: GateRun, lang: Language) -> list[str]:
    score = run.score
    optional = {check for bonus in score.gate.bonuses.values() for check in bonus.checks}
    left = [result for result in run.results if not result.passed and result.id not in optional]
    left.sort(key=lambda result: not (result.safety_required or result.id in score.failed_required))
    if not left:
        return []
    lines = ["", say(lang, "Not passed:"), *columns([_row(result, lang) for result in left[:_MOST_LISTED]])]
    if len(left) > _MOST_LISTED:
        lines.append("  " + say(lang, "and {n} more; -v lists them all", n=len(left) - _MOST_LISTED))
    result = next_to_fix(left)
    return [*lines, "", *next_step(result, lang)] if result else lines


def _row(result: Result, lang: Language) -> list[str]:
    states = {"todo": say(lang, "to do"), "not_run": say(lang, "not run"), "failed": say(lang, "fails")}
    name = result.id.rpartition("::")[2] + (f" ({say(lang, 'safety')})" if result.safety_required else "")
    return [states[result.outcome], name, result.location or ""]
