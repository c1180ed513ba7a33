"""The entry point."""

import io
import sys
from contextlib import suppress
from typing import Any

import typer

from dojo.cli.commands import assistant, author, cohort, gates, lessons, workspace
from dojo.cli.quick import NO_HELP
from dojo.course.catalog import bundled_course, locate_course
from dojo.errors import DojoError
from dojo.language import current_language, tr, tr_in, tr_within, translatable
from dojo.terminal import tolerate_any_character
from dojo.waiting import reporting_waits

app = typer.Typer(
    help="A hands-on course on Claude tool use and RAG that grades itself.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings=NO_HELP,
)
for commands in (workspace, lessons, gates, assistant, cohort, author):
    app.add_typer(commands.app)

_LEARNERS_FIRST = ("init", "read", "run", "watch", "hint", "status", "report", "quiz", "review", "assistant", "update")

# Typer has these in English only. Most of them pass through no gettext, so they are translated in what it writes.
_TYPER_TEXTS = (
    translatable("Usage: "),
    translatable("Arguments:\n"),
    translatable("Options:\n"),
    translatable("Commands:\n"),
    translatable("[required]"),
    translatable("[default:"),
    translatable("[env var:"),
    translatable("; default:"),
    translatable("Try '"),
    translatable(" --help' for help."),
    translatable("Error: "),
    translatable("Missing command."),
    translatable("Missing argument {name}."),
    translatable("Missing option {name}."),
    translatable("No such command {name}. Did you mean "),
    translatable("No such command {name}."),
    translatable("No such option: "),
    translatable("Did you mean "),
    translatable("Possible options: "),
    translatable("Got unexpected extra argument(s) "),
    translatable("Option {name} requires an argument."),
    translatable("Option {name} does not take a value."),
    translatable("Invalid value for {name}: "),
    translatable("Invalid value for {name} / {other}: "),
    translatable("Input should be a valid integer, unable to parse string as an integer"),
    translatable("Input should be a valid number, unable to parse string as a number"),
    translatable("Input should be greater than or equal to {limit}"),
    translatable("Input should be less than or equal to {limit}"),
    translatable("Value error, {value} is not one of "),
)
# Typer exports only this subclass of it.
_UsageError: Any = typer.BadParameter.__base__


def _translate_help(command: Any) -> None:
    for part in (command, *command.params):
        if text := getattr(part, "help", None):
            part.help = tr_in(current_language(), text)
    make_help, make_help_option = command.get_help, command.get_help_option
    command.get_help = lambda context: tr_within(make_help(context), _TYPER_TEXTS)

    def translated_help_option(context: Any) -> Any:
        if option := make_help_option(context):
            option.help = tr("Show this message and exit.")
        return option

    command.get_help_option = translated_help_option
    for subcommand in getattr(command, "commands", {}).values():
        _translate_help(subcommand)


def main() -> None:
    try:
        # A command that needs the course says for itself that there is none, or that its settings are wrong.
        with suppress(DojoError):
            bundled_course().activate()
            locate_course()
        tolerate_any_character()
        command: Any = typer.main.get_command(app)
        command.commands = {name: command.commands[name] for name in _LEARNERS_FIRST} | command.commands
        _translate_help(command)
        with reporting_waits():
            sys.exit(command(standalone_mode=False) or 0)
    except _UsageError as error:
        error.show(shown := io.StringIO())
        print(tr_within(shown.getvalue(), _TYPER_TEXTS), end="", file=sys.stderr)
        sys.exit(error.exit_code)
    except typer.Abort:
        sys.exit(tr("Aborted!"))
    except DojoError as error:
        print(f"dojo: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
