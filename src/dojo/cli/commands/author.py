"""`dojo check` and `dojo stubs`, for the course's authors."""

from typing import Annotated

import typer

from dojo.cli.options import Seed

Units = Annotated[list[str] | None, typer.Argument(help="Modules or gates. By default, all.")]


def check(
    units: Units = None,
    seed: Seed = 0,
    model: Annotated[str | None, typer.Option(help="Run under this model's rules instead of the default's.")] = None,
) -> None:
    """For authors: prove the course sound."""
    from dojo.course.catalog import find_course
    from dojo.course.mistakes import mistakes_of
    from dojo.course.translations import record_path
    from dojo.grading.audit import audit_messages, audit_unit
    from dojo.grading.lint import lint_ownership
    from dojo.grading.runner import Runner

    course = find_course()
    faults = [] if units else [*lint_ownership(course), *audit_messages(course)]
    for fault in faults:
        print(fault)
    with Runner(course, {"DOJO_MODEL": model} if model else {}) as runner:
        for unit in map(course.unit, units or course.units):
            found = list(audit_unit(course, unit, runner, [f"--seed={seed}"]))
            counts = f"{len(unit.checks)} checks, {len(mistakes_of(course, unit.id))} planted mistakes"
            print(f"{unit.id}: {'NOT SOUND' if found else 'sound'} ({counts})", *found, sep="\n  ", flush=True)
            if not record_path(course, unit).exists():
                print(f"  Its Japanese is not tracked yet. To start: dojo stubs {unit.id} --japanese-holds")
            faults += found
    raise typer.Exit(1 if faults else 0)


def stubs(
    units: Units = None,
    japanese_holds: Annotated[
        bool, typer.Option("--japanese-holds", help="Record that the Japanese matches today's English.")
    ] = False,
) -> None:
    """For authors: regenerate the stubs in exercises/ from solutions/, and the records of translations."""
    from dojo.course.catalog import find_course
    from dojo.course.reset import replace_files
    from dojo.course.stubs import drifted
    from dojo.course.translations import record_path, refresh_record
    from dojo.errors import DojoError

    course = find_course()
    if course.is_workspace:
        raise DojoError("This is a learner's workspace, and new stubs would replace your work.")
    chosen = [course.unit(name) for name in units or course.units]
    changed = drifted(course, chosen)
    if backup := replace_files(course, changed):
        print(f"The old files are kept in {course.shown(backup)}")
    for file in changed:
        print(f"wrote exercises/{file}")
    for unit in chosen:
        if refresh_record(course, unit, japanese_holds):
            print(f"wrote {course.shown(record_path(course, unit))}")


def register(app: typer.Typer) -> None:
    app.command()(check)
    app.command()(stubs)
