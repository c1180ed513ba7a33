"""The commands that make a workspace and keep it in order."""

from pathlib import Path
from typing import Annotated

import typer

from dojo import __version__
from dojo.course.catalog import bundled_course, find_course, locate_course
from dojo.language import parse_language, tr, use_language

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put the workspace.")],
    lang: Annotated[str, typer.Option(envvar="DOJO_LANG", help="en or ja.")] = "en",
    gate: Annotated[str | None, typer.Option(help="Work towards this gate's modules alone.")] = None,
) -> None:
    """Lay out a workspace to learn in."""
    from dojo.learner.remembered import indexed_checks
    from dojo.learner.workspace import create_workspace

    language = parse_language(lang, "--lang")
    course = bundled_course()
    use_language(language)
    chosen = None if gate is None else course.gate(gate)
    workspace = create_workspace(course, folder.expanduser(), language, chosen)
    # Listed now, so that the first `dojo status` is as quick as the rest.
    indexed_checks(workspace, workspace.units.values())
    first = workspace.modules_for(chosen)[0]
    print(tr("Your workspace is ready. In {folder}:", folder=folder))
    readme = "README.ja.md" if language == "ja" else "README.md"
    for page in (f"exercises/{readme}", f"exercises/primer/{readme}"):
        if (workspace.root / page).exists():
            print("  " + tr("read {lesson}", lesson=page))
    print("  " + tr("read {lesson}", lesson=workspace.shown(first.lesson(language))))
    print("  " + tr("run  {command}", command=f"pytest exercises/{first.id}"))


@app.command()
def update(
    lang: Annotated[str | None, typer.Option(help="Switch to en or ja.")] = None,
    gate: Annotated[str | None, typer.Option(help="Work towards another gate, or all.")] = None,
) -> None:
    """Bring in the installed course. Your work is kept."""
    from dojo.learner.update import NEW_STARTERS, newly_checked, update_workspace

    workspace = locate_course()
    chosen = None if lang is None else parse_language(lang, "--lang")
    changes = update_workspace(bundled_course(), workspace, chosen, gate)
    use_language(chosen or workspace.lang)

    def show(heading: str, lines: list[str]) -> None:
        if lines:
            print("", heading, *(f"  {line}" for line in lines), sep="\n")

    counts = {"version": __version__, "written": len(changes.written), "removed": len(changes.removed)}
    print(tr("This workspace has course {version}. Files written: {written}. Removed: {removed}.", **counts))
    show(tr("Your versions are kept. Their new starters are in {folder}:", folder=NEW_STARTERS), changes.kept)
    show(tr("No longer in the course, and kept because you edited them:"), changes.orphans)
    if changes.backup:
        folder = workspace.shown(changes.backup)
        show(
            tr("You had edited these course files. Copies are in {folder}:", folder=folder),
            changes.backed_up,
        )
    for file, pairs in changes.signatures.items():
        lines = [f"{sign} {text}" for pair in pairs for sign, text in zip("-+", pair, strict=True) if text]
        show(tr("Signatures changed in {file}:", file=file), lines)
    stricter = [f"{unit}: {', '.join(files)}" for unit, files in newly_checked(workspace.root, changes).items()]
    show(tr("Steps that you had finished now have stricter checks. Run these modules and gates again:"), stricter)


@app.command()
def reset(
    name: Annotated[str, typer.Argument(metavar="WHAT", help="A module, a gate, or one file.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Start a module or a file again. Asks first, and keeps a backup."""
    from dojo.learner.reset import edited_files, files_named, replace_files
    from dojo.running.progress import forget, load_progress, save_progress

    course = find_course()
    starters = edited_files(course, files_named(course, name))
    if not starters:
        print(tr("Nothing to reset: you have not changed these files."))
        return
    progress = load_progress(course)
    print(tr("These files go back to their starters:"), *(f"  exercises/{file}" for file in starters), sep="\n")
    if not (yes or typer.confirm(tr("Reset them? A backup is kept."))):
        print(tr("Nothing was changed."))
        raise typer.Exit(1)
    if backup := replace_files(course, starters):
        print(tr("Your versions are kept in {folder}", folder=course.shown(backup)))
    forget(progress, starters.keys())
    save_progress(course, progress)


@app.command()
def doctor(
    live: Annotated[bool, typer.Option("--live", help="Also try the key, the model and each feature.")] = False,
    max_usd: Annotated[float, typer.Option(help="The most that --live may spend.")] = 0.01,
) -> None:
    """Say whether the installation works. Exits with 1 if it does not."""
    from dojo.learner.doctor import examine

    raise typer.Exit(0 if examine(live, max_usd) else 1)
