"""`dojo run`."""

import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from anthropic import APIError, BadRequestError

from dojo.api.outages import outage
from dojo.api.transcript import exchange_lines, offending_lines
from dojo.assistant.billing import announce, cost_line
from dojo.course.implementation import Implementation
from dojo.errors import DojoError
from dojo.language import ENGINE, tr
from dojo.running.scripts import Session, as_main, read_cells, script_session


def run_script(
    path: Path,
    arguments: Sequence[str],
    implementation: Implementation,
    live: bool,
    max_usd: float | None,
    show_api: bool,
) -> int:
    """Returns the exit status. What dojo adds at the end goes to standard error, so that the output can be piped."""
    with script_session(implementation, live, max_usd) as session:
        announce(session.api)
        try:
            _run_cells(path.resolve(), session, arguments, show_api)
        except DojoError:
            raise
        except Exception as error:
            _show_error(error)
            if isinstance(error, BadRequestError) and session.api.exchanges:
                print(*offending_lines(session.api.exchanges[-1]), sep="\n", file=sys.stderr)
            if live and (reason := outage(session.api.exchanges)):
                print(reason, file=sys.stderr)
            elif live and path.name == "examples.py" and session.api.answered and not isinstance(error, APIError):
                hint = tr(
                    "The model probably replied differently from what this example expects, for instance without "
                    "a tool call: add --show-api to see its reply, or leave out --live to see the lesson's version."
                )
                print(hint, file=sys.stderr)
            return 1
        finally:
            _conclude(session)
    return 0


def _run_cells(path: Path, session: Session, arguments: Sequence[str], show_api: bool) -> None:
    exchanges = session.api.exchanges
    with as_main(path, session, arguments) as namespace:
        for cell in read_cells(path):
            if cell.name:
                print(f"\n# %% {cell.name}")
            earlier = len(exchanges)
            try:
                exec(cell.code, namespace)
            finally:
                for count in range(earlier + 1, len(exchanges) + 1) if show_api else ():
                    print(*exchange_lines(exchanges[:count]), sep="\n")


def _show_error(error: Exception) -> None:
    """The usual traceback, without the frames of dojo and of the libraries, which would bury the learner's own."""
    report = traceback.TracebackException.from_exception(error)
    foreign = (str(ENGINE), sys.prefix, sys.base_prefix, "<frozen")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(foreign)]
    sys.stdout.flush()
    print(*report.format(chain=False), sep="", end="", file=sys.stderr)


def _conclude(session: Session) -> None:
    lines = []
    if session.tree.borrowed:
        lines.append(tr("Borrowed from solutions/: {files}", files=", ".join(sorted(session.tree.borrowed))))
    if session.api.answered:
        lines.append(cost_line(session.api))
    sys.stdout.flush()
    if lines:
        print("", *lines, sep="\n", file=sys.stderr)
