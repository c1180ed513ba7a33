"""Proving a course sound: stubs are to do, the reference passes, and every planted mistake is caught."""

from collections.abc import Iterator, Sequence

from dojo.authoring.kit_reference import stale_kit_pages
from dojo.authoring.lint import lint_unit
from dojo.authoring.messages import engine_catalogues, japanese_in, message_faults, unit_catalogues
from dojo.authoring.translations import translation_faults
from dojo.course.catalog import Course, Unit, bundled_course
from dojo.course.checks import TRACKS, Check
from dojo.course.implementation import Implementation, reference
from dojo.course.labels import labels_of
from dojo.course.mistakes import Mistake, mistakes_of
from dojo.course.plots import plot_plans
from dojo.grading.attempt import Attempt
from dojo.grading.gate_run import quiz_marks, quiz_results
from dojo.grading.rules import files_used, gate_checks
from dojo.running.parallel import PARSING
from dojo.running.results import Result
from dojo.running.runner import Runner


def audit_messages(course: Course) -> Iterator[str]:
    """The faults in the Japanese of the interface and of the checks."""
    return message_faults([*engine_catalogues(), *unit_catalogues(course, course.units.values())])


def audit_kit_pages(course: Course) -> Iterator[str]:
    """Only the course that comes with the engine has these pages."""
    if course == bundled_course():
        for path in stale_kit_pages(course, japanese_in(engine_catalogues())):
            yield f"{course.shown(path)} does not match the kit's docstrings. Run: dojo stubs"


def audit_unit(course: Course, unit: Unit, runner: Runner, options: Sequence[str] = ()) -> Iterator[str]:
    """One line for each fault."""
    with PARSING:
        faults = list(lint_unit(course, unit))
        untranslated = (
            [] if faults else [*translation_faults(course, unit), *message_faults(unit_catalogues(course, [unit]))]
        )
    yield from faults + untranslated
    if faults:
        return

    def run(checks: Sequence[Check], implementation: Implementation, *more: str) -> list[Result]:
        attempt = Attempt(implementation, unit)
        marked = quiz_results(attempt, quiz_marks(attempt)) if any(check.topic for check in checks) else []
        code = [check for check in checks if not check.topic]
        results = runner.run(code, [*options, f"--impl={implementation.folder}", *more])
        return results + [result for result in marked if any(check.id == result.id for check in checks)]

    for result in run(unit.checks, Implementation(course, course.exercises)):
        if result.outcome != "todo":
            yield f"{result.id} is {result.outcome} on the stubs, not todo. {result.message or ''}"
    solved = run(unit.checks, reference(course))
    for plan in plot_plans(unit):
        tables = [table for result in solved if result.id.endswith(f"::{plan.check}") for table in result.tables]
        if not any(plan.fits(table["rows"]) for table in tables):
            yield f"plots.toml: {plan.check} saves no table with the columns {[*plan.label, plan.value]}."
    if len(unit.languages) > 1:
        rows = [row for result in solved for table in result.tables for row in table["rows"]]
        for label in dict.fromkeys(labels_of(unit, "ja").missing(rows)):
            yield f"labels.ja.toml: {label!r} stands in a table, and has no Japanese text."
    for result in solved:
        if not result.passed:
            yield f"{result.id} is {result.outcome} on the reference. {result.message or ''}"
    if unit.id in course.gates:
        with PARSING:
            doubtful = list(_mistakes_with_uncounted_checks(course, unit))
        for mistake, track, counted in doubtful:
            results = run(counted, reference(course, mistake), f"--plant={mistake.id}", f"--track={track}")
            if all(result.passed for result in results):
                yield f"Mistake {mistake.id} costs nothing on the {track} track, which omits {mistake.caught_by}."
    for mistake in mistakes_of(course, unit.id).values():
        checks = [check for check in unit.checks if check.name == mistake.caught_by]
        (result,) = run(checks, reference(course, mistake), f"--plant={mistake.id}")
        if result.outcome != "failed":
            yield f"Mistake {mistake.id} is not caught: {result.id} is {result.outcome}."
        elif result.crashed:
            yield f"Mistake {mistake.id} only crashes its check, which should explain it.\n{result.message}"


def _mistakes_with_uncounted_checks(course: Course, gate: Unit) -> Iterator[tuple[Mistake, str, list[Check]]]:
    """A module's audit proves that its own check catches a mistake. If the gate omits that check, another must.

    Each mistake comes with the track, and with the gate's checks on its file.
    """
    for track in TRACKS if gate.track_targets else TRACKS[:1]:
        files, counted = files_used(course, gate, track), gate_checks(course, gate, track)
        for module in course.modules.values():
            names = {check.name for check in counted if check.unit == module.id}
            for mistake in mistakes_of(course, module.id).values():
                is_used = mistake.file in files and not mistake.file.startswith(f"{module.id}/")
                if is_used and mistake.caught_by not in names:
                    on_file = [c for c in counted if any(t.startswith(mistake.file) for t in c.targets_on(track))]
                    yield mistake, track, on_file
