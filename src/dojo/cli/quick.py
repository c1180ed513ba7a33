"""Commands that a learner runs all the time, and should never wait for."""

from collections.abc import Callable

import typer


def add_quick_command(app: typer.Typer, command: Callable[..., None], argument: str | None = None) -> None:
    """The command may declare only plain flags. It finds `argument`, if it has one, in its context's `args`.

    To check any other value, even the None of an absent --help, typer imports pydantic, which doubles the wait.
    """
    no_help = {"default_map": {"help": False}}
    app.info.context_settings = (app.info.context_settings or {}) | no_help
    settings = {**no_help, "allow_extra_args": argument is not None}
    app.command(context_settings=settings, options_metavar=argument or "[OPTIONS]")(command)
