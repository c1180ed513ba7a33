"""`dojo check` and `dojo stubs`, for the course's authors."""

from typing import Annotated

import typer

Units = Annotated[list[str] | None, typer.Argument(help="Modules or gates. By default, all.")]


def check(
    units: Units = None,
    seed: Annotated[int, typer.Option(help="The seed of generated scenarios.")] = 0,
) -> None:
    """For authors: prove the course sound."""
    from dojo.course.catalog import find_course
    from dojo.course.mistakes import mistakes_of
    from dojo.grading.audit import audit_unit
    from dojo.grading.lint import lint_ownership
    from dojo.grading.runner import Runner

    course = find_course()
    faults = [] if units else list(lint_ownership(course))
    for fault in faults:
        print(fault)
    with Runner(course) as runner:
        for unit in map(course.unit, units or course.units):
            found = list(audit_unit(course, unit, runner, [f"--seed={seed}"]))
            counts = f"{len(unit.checks)} checks, {len(mistakes_of(course, unit.id))} planted mistakes"
            print(f"{unit.id}: {'NOT SOUND' if found else 'sound'} ({counts})", *found, sep="\n  ", flush=True)
            faults += found
    raise typer.Exit(1 if faults else 0)


def stubs(units: Units = None) -> None:
    """For authors: regenerate the stubs in exercises/ from solutions/."""
    from dojo.course.catalog import find_course
    from dojo.course.stubs import drifted
    from dojo.course.workspace import back_up
    from dojo.errors import DojoError
    from dojo.files import write_text

    course = find_course()
    if course.is_workspace:
        raise DojoError("This is a learner's workspace, and new stubs would replace your work.")
    changed = drifted(course, [course.unit(name) for name in units or course.units])
    if replaced := [course.exercises / file for file in changed if (course.exercises / file).exists()]:
        print(f"The old files are kept in {course.shown(back_up(course, replaced))}")
    for file, text in changed.items():
        write_text(course.exercises / file, text)
        print(f"wrote exercises/{file}")


def register(app: typer.Typer) -> None:
    app.command()(check)
    app.command()(stubs)
