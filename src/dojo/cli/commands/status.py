"""`dojo status`."""

from typing import Annotated

import typer


def status(
    everything: Annotated[bool, typer.Option("--all", help="Not only the chosen gate and its modules.")] = False,
) -> None:
    """Show your progress, and what is next."""
    from dojo.course.catalog import find_course
    from dojo.grading.status import standing
    from dojo.grading.status_text import status_lines

    print(*status_lines(standing(find_course(), everything)), sep="\n")


def register(app: typer.Typer) -> None:
    app.command()(status)
