"""Proving a course sound: stubs are to do, the reference passes, and every planted mistake is caught."""

from collections.abc import Iterator, Sequence
from typing import get_args

from dojo.course.catalog import Course, Unit
from dojo.course.checks import STAGES
from dojo.course.messages import message_faults
from dojo.course.mistakes import mistakes_of
from dojo.course.translations import translation_faults
from dojo.files import read_toml
from dojo.grading.gates.scoring import Verdict
from dojo.grading.lint import lint_unit
from dojo.grading.runner import Runner
from dojo.language import CATALOGUE


def audit_messages(course: Course) -> Iterator[str]:
    """The faults in the Japanese of the interface."""
    computed = dict.fromkeys([*STAGES, *get_args(Verdict), "review", "live"], "The stage table or the scorecard")
    for gate in course.gates.values():
        path = gate.folder / "gate.toml"
        computed |= dict.fromkeys(read_toml(path).get("sections", {}), course.shown(path))
    return message_faults(CATALOGUE.parent, computed)


def audit_unit(course: Course, unit: Unit, runner: Runner, options: Sequence[str] = ()) -> Iterator[str]:
    """One line for each fault."""
    if faults := list(lint_unit(course, unit)):
        yield from faults
        return
    yield from translation_faults(course, unit)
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
