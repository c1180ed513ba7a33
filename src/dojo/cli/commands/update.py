"""`dojo update`."""

from typing import Annotated

import typer


def update(
    lang: Annotated[str | None, typer.Option(help="Switch to en or ja.")] = None,
    gate: Annotated[str | None, typer.Option(help="Work towards another gate, or all.")] = None,
) -> None:
    """Bring in the installed course. Your work is kept."""
    from dojo import __version__
    from dojo.course.catalog import bundled_course, find_course
    from dojo.course.update import NEW_STARTERS, update_workspace
    from dojo.language import parse_language, say

    workspace = find_course()
    chosen = None if lang is None else parse_language(lang, "--lang")
    changes = update_workspace(bundled_course(), workspace, chosen, gate)
    language = chosen or workspace.lang

    def show(heading: str, lines: list[str]) -> None:
        if lines:
            print("", heading, *(f"  {line}" for line in lines), sep="\n")

    counts = {"version": __version__, "written": len(changes.written), "removed": len(changes.removed)}
    print(say(language, "This workspace has course {version}. Files written: {written}. Removed: {removed}.", **counts))
    show(
        say(language, "Your versions are kept. Their new starters are in {folder}:", folder=NEW_STARTERS), changes.kept
    )
    show(say(language, "No longer in the course, and kept because you edited them:"), changes.orphans)
    if changes.backup:
        folder = workspace.shown(changes.backup)
        show(
            say(language, "You had edited these course files. Copies are in {folder}:", folder=folder),
            changes.backed_up,
        )
    for file, pairs in changes.signatures.items():
        lines = [f"{sign} {text}" for pair in pairs for sign, text in zip("-+", pair, strict=True) if text]
        show(say(language, "Signatures changed in {file}:", file=file), lines)


def register(app: typer.Typer) -> None:
    app.command()(update)
