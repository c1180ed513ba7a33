"""Proving a course sound: stubs are to do, the reference passes, and every planted mistake is caught."""

from collections.abc import Iterator, Sequence

from dojo.course.catalog import Course, Unit
from dojo.course.mistakes import mistakes_of
from dojo.grading.lint import lint_unit
from dojo.grading.runner import Runner


def audit_unit(course: Course, unit: Unit, runner: Runner, options: Sequence[str] = ()) -> Iterator[str]:
    """One line for each fault."""
    if faults := list(lint_unit(course, unit)):
        yield from faults
        return
    for result in runner.run(unit.checks, [*options, "--impl=exercises"]):
        if result.outcome != "todo":
            yield f"{result.id} is {result.outcome} on the stubs, not todo. {result.message or ''}"
    for result in runner.run(unit.checks, [*options, "--impl=solutions"]):
        if not result.passed:
            yield f"{result.id} is {result.outcome} on the reference. {result.message or ''}"
    for mistake in mistakes_of(course, unit.id).values():
        checks = [check for check in unit.checks if check.name == mistake.caught_by]
        (result,) = runner.run(checks, [*options, "--impl=solutions", f"--plant={mistake.id}"])
        if result.outcome != "failed":
            yield f"Mistake {mistake.id} is not caught: {result.id} is {result.outcome}."
        elif result.crashed:
            yield f"Mistake {mistake.id} only crashes its check, which should explain it.\n{result.message}"
