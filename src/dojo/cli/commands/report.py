"""`dojo report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, report.html in the workspace.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Not only the chosen gate and its modules.")] = False,
    track: Annotated[str | None, typer.Option(help="The gates' track: basic or integrated.")] = None,
) -> None:
    """Write your scorecard, progress, measurements and conversations as one HTML page."""
    from dojo.course.catalog import find_course
    from dojo.course.checks import TRACKS
    from dojo.errors import DojoError
    from dojo.grading.page.render import write_page
    from dojo.language import say

    if track and track.lower() not in TRACKS:
        raise DojoError(f"--track is {track!r}. The tracks are {' and '.join(TRACKS)}.")
    course = find_course()
    path = out.expanduser() if out else course.root / "report.html"
    write_page(course, path, everything, track and track.lower())
    print(say(course.lang, "Wrote {file}", file=path))


def register(app: typer.Typer) -> None:
    app.command()(report)
