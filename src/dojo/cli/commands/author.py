"""`dojo check` and `dojo stubs`, for the course's authors."""

from typing import Annotated

import typer

from dojo.cli.options import Seed
from dojo.course.catalog import Course, bundled_course, find_course
from dojo.errors import DojoError
from dojo.files import write_text
from dojo.language import ENGINE, tr

app = typer.Typer()


Units = Annotated[list[str] | None, typer.Argument(help="Modules or gates. By default, all.")]


@app.command()
def check(
    units: Units = None,
    seed: Seed = 0,
    model: Annotated[str | None, typer.Option(help="Run under this model's rules instead of the default's.")] = None,
) -> None:
    """For authors: prove the course sound."""
    from dojo.authoring.audit import audit_kit_pages, audit_messages, audit_unit
    from dojo.authoring.examples import example_faults, example_folders
    from dojo.authoring.lint import lint_ownership
    from dojo.authoring.translations import record_path
    from dojo.course.mistakes import mistakes_of
    from dojo.kit.models import model_facts
    from dojo.running.parallel import share_out
    from dojo.running.runner import Runner
    from dojo.running.workers import usable_cores

    if model:
        # Otherwise the simulator would stand in for a misspelt model, and prove nothing about it.
        model_facts(model)
    course = find_course()
    folders = example_folders(course)
    names = _chosen(course, units)
    faults = [] if units else [*lint_ownership(course), *audit_messages(course), *audit_kit_pages(course)]
    for fault in faults:
        print(fault)

    def new_runner() -> Runner:
        return Runner(course, {"DOJO_MODEL": model} if model else {})

    def audit(name: str, runner: Runner) -> list[str]:
        found = list(example_faults(course, folders[name])) if name in folders else []
        if name in course.units:
            found += audit_unit(course, course.units[name], runner, [f"--seed={seed}"])
        return found

    with share_out(names, new_runner, min(usable_cores(), len(names)), audit) as audited:
        for name, found in audited:
            unit = course.units.get(name)
            counts = (
                f"{len(unit.checks)} checks, {len(mistakes_of(course, name))} planted mistakes" if unit else "examples"
            )
            print(f"{name}: {'NOT SOUND' if found else 'sound'} ({counts})", *found, sep="\n  ", flush=True)
            if unit and len(unit.languages) > 1 and not record_path(course, unit).exists():
                print(f"  Its Japanese is not tracked yet. To start: dojo stubs {name} --japanese-holds")
            faults += found
    raise typer.Exit(1 if faults else 0)


def _chosen(course: Course, typed: list[str] | None) -> list[str]:
    """The ids of units, and the names of pages that have only examples."""
    from dojo.authoring.examples import example_folders

    every = dict.fromkeys([*course.units, *example_folders(course)])
    return [name if name in every else course.unit(name).id for name in typed or every]


@app.command()
def stubs(
    units: Units = None,
    japanese_holds: Annotated[
        bool, typer.Option("--japanese-holds", help="Record that the Japanese matches today's English.")
    ] = False,
) -> None:
    """For authors: regenerate the stubs and the lessons' examples, and update the translations."""
    from dojo.authoring.examples import example_folders, stale_lessons
    from dojo.authoring.kit_reference import stale_kit_pages
    from dojo.authoring.messages import engine_catalogues, japanese_in, refresh_catalogues, unit_catalogues
    from dojo.authoring.translations import record_path, refresh_record
    from dojo.course.stubs import drifted
    from dojo.learner.reset import replace_files

    course = find_course()
    if course.is_workspace:
        raise DojoError(tr("This is a learner's workspace, and new stubs would replace your work."))
    names = _chosen(course, units)
    chosen = [course.units[name] for name in names if name in course.units]
    changed = drifted(course, chosen)
    if backup := replace_files(course, changed):
        print(f"The old files are kept in {course.shown(backup)}")
    for file in changed:
        print(f"wrote exercises/{file}")
    for name, folder in example_folders(course).items():
        for path, text in stale_lessons(course, folder).items() if name in names else ():
            write_text(path, text)
            print(f"wrote {course.shown(path)}")
    for unit in chosen:
        if refresh_record(course, unit, japanese_holds):
            print(f"wrote {course.shown(record_path(course, unit))}")
    # The engine's catalogues are rewritten only in the checkout that holds the engine.
    engine = engine_catalogues() if course == bundled_course() and ENGINE.is_relative_to(course.root) else []
    every = [*engine_catalogues(), *unit_catalogues(course, course.units.values())]
    for path in refresh_catalogues([*engine, *unit_catalogues(course, chosen)], every):
        print(f"wrote {course.shown(path)}")
    for path, text in stale_kit_pages(course, japanese_in(engine)).items() if engine else ():
        write_text(path, text)
        print(f"wrote {course.shown(path)}")
