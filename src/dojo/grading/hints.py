"""One more hint at each call, for the step that is failing now."""

from dojo.course.catalog import Course, Unit
from dojo.course.checks import TRACKS, Check
from dojo.course.implementation import Implementation
from dojo.errors import DojoError
from dojo.grading.progress import Progress, load_progress, save_progress
from dojo.grading.results import Result, next_to_fix
from dojo.grading.stage_table import wrapped
from dojo.language import Text, say


def hints_for(course: Course, unit: Unit, target: str) -> list[Text]:
    """The unit's hints for the target or for its file, else those of the unit that owns the file."""
    file = target.partition("::")[0]
    sources = (source.hints for source in (unit, course.owner(file)) if source)
    return next((hints[key] for hints in sources for key in (target, file) if key in hints), [])


def next_hint(course: Course, name: str | None) -> list[str]:
    lang = course.lang
    progress = load_progress(course)
    if name:
        units = [course.unit(name)]
    else:
        units = sorted(course.units.values(), key=lambda unit: unit.id != progress.last_unit)
    stuck = next(((unit, check) for unit in units if (check := _stuck_at(unit, progress))), None)
    if stuck is None:
        return [say(lang, "Every check passed on its last run, so there is nothing to hint at.")]

    unit, check = stuck
    learner = Implementation(course, course.exercises)
    target = _target_to_work_on(learner, unit, check)
    hints = hints_for(course, unit, target)
    key = f"{unit.id}/{target}"
    shown = progress.hints[key] = min(progress.hints.get(key, 0) + 1, len(hints))
    save_progress(course, progress)

    lines = [learner.locate(target)]
    for number, hint in enumerate(hints[:shown], 1):
        lines += ["", say(lang, "Hint {n} of {total}", n=number, total=len(hints)), *wrapped(hint[lang].strip())]
    if shown < len(hints):
        return [*lines, "", say(lang, "Run this again for the next hint.")]
    file = target.partition("::")[0]
    return [*lines, "", say(lang, "That was the last hint. The reference is solutions/{file}.", file=file)]


def _stuck_at(unit: Unit, progress: Progress) -> Check | None:
    result = next_to_fix(Result.of(check, progress.outcomes.get(check.id, "todo")) for check in unit.checks)
    return next(check for check in unit.checks if check.id == result.id) if result else None


def _target_to_work_on(learner: Implementation, unit: Unit, check: Check) -> str:
    targets = check.targets_on(TRACKS[0])
    try:
        own = (target for target in targets if target.partition("::")[0] in unit.files)
        return next(filter(learner.is_todo, own), targets[0])
    except DojoError:
        return targets[0]
