"""`dojo hint`."""

from typing import Annotated

import typer


def hint(
    module: Annotated[str | None, typer.Argument(help="A module or gate. By default, the one last run.")] = None,
) -> None:
    """Show one more hint for the step that is failing."""
    from dojo.course.catalog import find_course
    from dojo.grading.hints import next_hint

    print(*next_hint(find_course(), module), sep="\n")


def register(app: typer.Typer) -> None:
    app.command()(hint)
