"""Commands that a learner runs all the time, and should never wait for."""

from collections.abc import Callable
from typing import Any

import typer

NO_HELP = {"default_map": {"help": False}}


def quick_command(app: typer.Typer, argument: str | None = None) -> Callable[[Any], Any]:
    """The command may declare only plain flags. It finds `argument`, if it has one, in its context's `args`.

    To check any other value, even the None of an absent --help, typer imports pydantic, which doubles the wait.
    """
    settings = {**NO_HELP, "allow_extra_args": argument is not None}
    return app.command(context_settings=settings, options_metavar=argument or "[OPTIONS]")
