"""`dojo init`."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put the workspace.")],
    lang: Annotated[str, typer.Option(envvar="DOJO_LANG", help="en or ja.")] = "en",
) -> None:
    """Lay out a workspace to learn in."""
    from dojo.course.catalog import bundled_course
    from dojo.course.workspace import create_workspace
    from dojo.language import parse_language, say

    language = parse_language(lang, "--lang")
    first = next(iter(create_workspace(bundled_course(), folder, language).modules))
    lesson = "README.ja.md" if language == "ja" else "README.md"
    print(say(language, "Your workspace is ready. In {folder}:", folder=folder))
    print("  " + say(language, "read {lesson}", lesson=f"exercises/{first}/{lesson}"))
    print("  " + say(language, "run  {command}", command=f"pytest exercises/{first}"))


def register(app: typer.Typer) -> None:
    app.command()(init)
