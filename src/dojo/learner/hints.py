"""One more hint at each call, for the step that is failing now."""

import ast
import re

from dojo.course.catalog import Course, Unit
from dojo.course.checks import TRACKS, Check
from dojo.course.implementation import Implementation
from dojo.course.lessons import hints_for
from dojo.course.syntax import definitions
from dojo.errors import DojoError
from dojo.language import current_language, edition_of, localized, tr
from dojo.learner.remembered import indexed_checks
from dojo.learner.status import saved_result
from dojo.running.progress import Progress, load_progress, save_progress
from dojo.running.results import Result, next_to_fix
from dojo.terminal import wrapped


def next_hint(course: Course, name: str | None) -> list[str]:
    progress = load_progress(course)
    stuck = _stuck_at(course, course.unit(name) if name else None, progress)
    if stuck is None:
        return [tr("Every check passed on its last run, so there is nothing to hint at.")]

    check, location = stuck
    unit = course.units[check.unit]
    learner = Implementation(course, course.exercises)
    target = _target_at(learner, unit, check, location) or _first_unwritten(learner, unit, check)
    hints = hints_for(course, unit, target)
    key = f"{unit.id}/{target}"
    shown = progress.hints[key] = min(progress.hints.get(key, 0) + 1, len(hints))
    save_progress(course, progress)

    lines = [learner.locate(target)]
    for number, hint in enumerate(hints[:shown], 1):
        lines += ["", tr("Hint {n} of {total}", n=number, total=len(hints)), *wrapped(localized(hint).strip())]
    if shown < len(hints):
        return [*lines, "", tr("Run this again for the next hint.")]
    answer = edition_of(course.solutions / target.partition("::")[0], current_language())
    file = answer.relative_to(course.solutions).as_posix()
    return [*lines, "", tr("That was the last hint. The reference is solutions/{file}.", file=file)]


def _stuck_at(course: Course, named: Unit | None, progress: Progress) -> tuple[Check, str | None] | None:
    """The check that the last run ended on, else the first one that is left, with where it went wrong."""
    whole_run = named is None or (named.id in course.gates and named.id == progress.last_unit)
    left = (result for result in progress.left if whole_run or (named and result.module == named.id))
    if (result := next_to_fix(left)) and (unit := course.units.get(result.module)):
        for check in indexed_checks(course, [unit])[unit.id]:
            if check.id == result.id:
                return check, result.location

    gates = [course.chosen_gate] if course.chosen_gate else course.gates.values()
    order = [*course.modules_for(course.chosen_gate), *gates]
    start = next((n for n, unit in enumerate(order) if unit.id == progress.last_unit), 0)
    for unit in [named] if named else order[start:] + order[:start]:
        checks = {check.id: check for check in indexed_checks(course, [unit])[unit.id]}
        if result := next_to_fix(Result.of(check, progress.outcomes.get(id, "todo")) for id, check in checks.items()):
            return checks[result.id], saved_result(checks[result.id], progress).location
    return None


def _target_at(learner: Implementation, unit: Unit, check: Check, location: str | None) -> str | None:
    """What the run pointed at, which may be another track's file, or a function that the target only calls."""
    place = re.fullmatch(r"exercises/([^:]+)(?::\d+)?(?:, (.+))?", location or "")
    if not place:
        return None
    file, name = place.groups()
    targets = [target for track in TRACKS for target in check.targets_on(track) if target.partition("::")[0] == file]
    # A traceback names a method without its class.
    names = [name, *_owners_of(learner, file, name)]
    pointed = [f"{file}::{name}" for name in names if name]
    owner = learner.course.owner(file)
    hinted = {*unit.hints, *(owner.hints if owner else ())}
    candidates = [*(target for target in pointed if target in targets or target in hinted), *targets, file]
    return next((target for target in candidates if hints_for(learner.course, unit, target)), None)


def _owners_of(learner: Implementation, file: str, method: str | None) -> list[str]:
    try:
        dotted = [name for name, _ in definitions(ast.parse(learner.source(file).text)) if name.endswith(f".{method}")]
    except (DojoError, SyntaxError, ValueError):
        return []
    return [*dotted, *(name.partition(".")[0] for name in dotted)]


def _first_unwritten(learner: Implementation, unit: Unit, check: Check) -> str:
    targets = check.targets_on(TRACKS[0])
    try:
        own = (target for target in targets if target.partition("::")[0] in unit.files)
        return next(filter(learner.is_todo, own), targets[0])
    except DojoError:
        return targets[0]
