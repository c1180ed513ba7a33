"""`dojo reset`."""

from typing import Annotated

import typer


def reset(
    name: Annotated[str, typer.Argument(metavar="WHAT", help="A module, a gate, or one file.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Start a module or a file again. Asks first, and keeps a backup."""
    from dojo.course.catalog import find_course
    from dojo.course.reset import edited_files, files_named, replace_files
    from dojo.grading.progress.saved import forget, load_progress, save_progress
    from dojo.language import say

    course = find_course()
    lang = course.lang
    starters = edited_files(course, files_named(course, name))
    if not starters:
        print(say(lang, "Nothing to reset: you have not changed these files."))
        return
    progress = load_progress(course)
    print(say(lang, "These files go back to their starters:"), *(f"  exercises/{file}" for file in starters), sep="\n")
    if not (yes or typer.confirm(say(lang, "Reset them? A backup is kept."))):
        print(say(lang, "Nothing was changed."))
        raise typer.Exit(1)
    if backup := replace_files(course, starters):
        print(say(lang, "Your versions are kept in {folder}", folder=course.shown(backup)))
    forget(progress, starters.keys())
    save_progress(course, progress)


def register(app: typer.Typer) -> None:
    app.command()(reset)
