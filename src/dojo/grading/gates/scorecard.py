"""What a gate prints."""

from dojo.columns import columns
from dojo.grading.gate_run import GateRun
from dojo.grading.gates.estimates import live_cost, review_cost
from dojo.grading.gates.scoring import Score
from dojo.grading.gates.whats_left import whats_left
from dojo.grading.report import rounded
from dojo.grading.review.prose import reviewable_prose
from dojo.language import Language, say
from dojo.wrapping import paragraph


def scorecard(run: GateRun) -> list[str]:
    attempt, score = run.attempt, run.score
    lang = attempt.course.lang
    terms = say(lang, "simulated, {track} track, seed {seed}", track=attempt.track, seed=attempt.seed)
    if run.quiz_form:
        terms = say(lang, "{terms}, quiz form {form}", terms=terms, form=run.quiz_form)
    lines = [f"{attempt.unit.id}  {attempt.unit.title[lang]}  ({terms})", *_points(score, lang), ""]
    lines += _verdict(run, lang) + _commands(run, lang)
    lines += [line for note in run.notes for line in paragraph(note, rest="  ")]
    if score.gate.missing:
        lines += ["", say(lang, "This gate cannot be passed yet. The course is missing:")]
        lines += [f"  {part[lang]}" for part in score.gate.missing]
    return lines + whats_left(run) + _what_follows(run, lang)


def _points(score: Score, lang: Language) -> list[str]:
    rows = []
    for name, section in score.sections.items():
        note = say(lang, "{n} awaiting review", n=rounded(section.awaiting)) if section.awaiting else ""
        rows.append([say(lang, name), f"{rounded(section.points)}/{section.max}", note])
        for key, item in section.items.items():
            title = "  " + score.gate.sections[name].items[key].title[lang]
            if item.level is not None and item.top_level > 1 and (item.level or section.points):
                level = say(lang, "level {level} of {top}", level=item.level, top=item.top_level)
                rows.append([title, f"{rounded(item.points)}/{rounded(item.max)}", level])
        if section.bonus:
            rows.append(["  " + say(lang, "bonus"), f"+{section.bonus}", say(lang, "makes up lost points")])
    return columns(rows)


def _verdict(run: GateRun, lang: Language) -> list[str]:
    score, gate = run.score, run.score.gate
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
    if run.live:
        live = f"{run.live.date}, {run.live.model}"
        rows.append([say(lang, "Live"), live if score.live_passed else f"{live} ({say(lang, 'self-reported')})"])
    if score.verdict == "provisional":
        rows.append([say(lang, "Pending"), ", ".join(say(lang, step) for step in score.pending)])
    if score.review_could_lift:
        rows.append(["", say(lang, "A review could still lift the score to {mark}%.", mark=gate.pass_percent)])
    return columns(rows, indent="")


def _commands(run: GateRun, lang: Language) -> list[str]:
    """What finishes each pending step, and what it costs."""
    score, attempt = run.score, run.attempt
    rows = []
    if score.verdict != "failed" or score.review_could_lift:
        settled = {name for name, decision in run.reviews.decisions.items() if not decision.contested}
        if prose := [part for name, part in reviewable_prose(attempt).items() if name not in settled]:
            rows.append([f"dojo review {attempt.unit.id} --live", review_cost(prose, lang)])
    if score.verdict != "failed" and "live" in score.pending and not run.live:
        track = f" --track={attempt.track}" if attempt.track != "basic" else ""
        rows.append([f"pytest gates --gate={attempt.unit.id}{track} --live", live_cost(score.gate, lang)])
    return columns(rows)


def _what_follows(run: GateRun, lang: Language) -> list[str]:
    gate, verdict = run.score.gate, run.score.verdict
    if verdict == "failed":
        return []
    opens = say(lang, "This opens:") if verdict == "passed" else say(lang, "A full pass opens:")
    lines = []
    for heading, texts in ((opens, gate.opens), (say(lang, "Keep as evidence:"), gate.evidence)):
        lines += (
            ["", heading, *(line for text in texts for line in paragraph(text[lang], "  ", "    "))] if texts else []
        )
    if "+" in (run.quiz_form or ""):
        advice = "A cohort is graded on one whole form. To sit one: dojo quiz {gate} --whole"
        lines += ["", say(lang, advice, gate=run.attempt.unit.id)]
    return lines
