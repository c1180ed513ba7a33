"""The options that several commands share."""

from typing import Annotated

import typer

from dojo.course.checks import TRACKS
from dojo.errors import DojoError
from dojo.language import tr

Impl = Annotated[str | None, typer.Option(metavar="DIR", help="Whose code. By default, exercises.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Live = Annotated[bool, typer.Option("--live", help="Use Claude on the real API. It is billed.")]
MaxUsd = Annotated[float | None, typer.Option(help="The most that --live may spend (default: 1).")]
Seed = Annotated[int, typer.Option(help="The seed of generated scenarios.")]


def chosen_track(typed: str) -> str:
    if typed.lower() not in TRACKS:
        raise DojoError(tr("--track is {typed!r}. The tracks are {tracks}.", typed=typed, tracks=", ".join(TRACKS)))
    return typed.lower()
