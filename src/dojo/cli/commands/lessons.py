"""The commands that a learner uses while working through a module."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from dojo.cli.options import Impl, Live, MaxUsd, chosen_track
from dojo.cli.quick import quick_command
from dojo.course.catalog import find_course
from dojo.course.implementation import runnable_implementation
from dojo.errors import DojoError
from dojo.language import cause_of, tr

app = typer.Typer()


@app.command()
def read(
    module: Annotated[
        str | None, typer.Argument(help="A module, a gate, primer or kit. By default, the one last run.")
    ] = None,
    terminal: Annotated[bool, typer.Option("--terminal", help="Print the lesson here instead.")] = False,
) -> None:
    """Open a lesson in your browser."""
    import webbrowser

    from dojo.learner.reading import lesson_named, print_lesson, write_pages
    from dojo.running.progress import load_progress

    course = find_course()
    lesson = lesson_named(course, module or load_progress(course).last_unit)
    if not terminal:
        page = write_pages(course, lesson)
        print(tr("Saved: {path}", path=course.shown(page)))
        # Where no browser opens, as over SSH, the lesson is printed.
        if sys.stdout.isatty() and webbrowser.open(page.as_uri()):
            return
    print_lesson(lesson)


@app.command()
def run(
    file: Annotated[Path, typer.Argument(help="A Python file.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="Its arguments. Put -- before any option.")] = None,
    impl: Impl = None,
    live: Live = False,
    max_usd: MaxUsd = None,
    show_api: Annotated[bool, typer.Option("--show-api", help="Print each request and its reply.")] = False,
) -> None:
    """Run a script. The simulator answers its requests, and it can import your assistant."""
    from dojo.learner.script import run_script

    implementation = runnable_implementation(impl)
    raise typer.Exit(run_script(file.expanduser(), arguments or [], implementation, live, max_usd, show_api))


@app.command()
def watch(
    module: Annotated[
        str | None, typer.Argument(help="The module to start at. By default, where you left off.")
    ] = None,
) -> None:
    """Rerun the current module on every save."""
    from dojo.learner.watch.session import watch_course

    watch_course(find_course(), module)


@quick_command(app, "[MODULE]")
def hint(context: typer.Context) -> None:
    """Show one more hint for the step that is failing.

    MODULE is a module or gate. By default, the one last run.
    """
    from dojo.learner.hints import next_hint

    if len(context.args) > 1:
        context.fail(tr("Name one module or gate."))
    print(*next_hint(find_course(), next(iter(context.args), None)), sep="\n")


@quick_command(app)
def status(
    everything: bool = typer.Option(False, "--all", help="Not only the chosen gate and its modules."),
) -> None:
    """Show your progress, and what is next."""
    from dojo.learner.status import standing
    from dojo.learner.status_text import status_lines

    print(*status_lines(standing(find_course(), everything)), sep="\n")


@app.command()
def report(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, report.html in the workspace.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Not only the chosen gate and its modules.")] = False,
    track: Annotated[str | None, typer.Option(help="The gates' track: basic or integrated.")] = None,
) -> None:
    """Write your scorecard, progress, measurements and conversations as one HTML page."""
    from dojo.learner.report.render import write_page

    course = find_course()
    path = out.expanduser() if out else course.root / "report.html"
    write_page(course, path, everything, track and chosen_track(track))
    print(tr("Wrote {file}", file=path))


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8765,
) -> None:
    """Run the API simulator on this machine, for any SDK or notebook."""
    from dojo.sim import Simulator, server

    try:
        listening = server.serve(Simulator(), port, time.monotonic)
    except OSError as error:
        raise DojoError(
            tr(
                "Cannot listen on port {port}: {strerror}. Choose another with --port.",
                port=port,
                strerror=cause_of(error),
            )
        ) from None
    print(tr("The simulated API is at http://{host}:{port}", host=server.HOST, port=listening.port))
    print(
        tr("Give that as the base URL, with any text as the key. Replies are not Claude's. Ctrl-C stops."), flush=True
    )
    listening.serve_forever()
