"""The command-line options, and what they select."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from dojo.course.catalog import Course, Unit, locate_course
from dojo.course.checks import TRACKS
from dojo.errors import DojoError
from dojo.language import cause_of, current_language, tr, tr_in

if TYPE_CHECKING:
    from dojo.course.implementation import Implementation


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("dojo", "the dojo course")
    with suppress(DojoError):
        locate_course()

    def add(flag: str, help: str, **settings: Any) -> None:
        group.addoption(flag, help=tr_in(current_language(), help), **settings)

    add("--impl", metavar="DIR", help="whose code to check: exercises (default), solutions, or such a folder")
    add("--borrow", action="store_true", help="use the reference for other modules' files, even edited ones")
    add("--gate", metavar="GATE", help="run a gate and print its scorecard")
    add("--track", choices=TRACKS, type=str.lower, help="the gate's track (default: the one that you wrote)")
    add("--seed", type=int, default=0, metavar="N", help="the seed of generated scenarios (default: 0)")
    add("--reviews", metavar="DIR", help="the folder of reviews that count towards a gate")
    add("--report-json", metavar="FILE", help="write the result as JSON")
    add("--show-api", action="store_true", help="print each check's requests and replies")
    add("--live", action="store_true", help="run the checks marked live against the real API, which is billed")
    add("--max-usd", type=float, metavar="N", help="the most that --live may spend, in US dollars (default: 1)")
    add("--replay", action="store_true", help="answer the checks marked live from the last --live run, for free")
    add("--plant", metavar="UNIT/NAME", help="for authors: check the reference with one planted mistake")
    add("--homework", help=argparse.SUPPRESS)
    add("--unsealed", action="store_true", help=argparse.SUPPRESS)
    add("--supervised", action="store_true", help=argparse.SUPPRESS)


@contextmanager
def usage_errors() -> Iterator[None]:
    try:
        yield
    except DojoError as error:
        raise pytest.UsageError(str(error)) from None


def clear_report(path: Path) -> None:
    """Remove the last run's report first, so that it cannot be taken for this run's."""
    if path.exists() and not (path.is_file() and (path.suffix.lower() == ".json" or _is_report(path))):
        raise DojoError(tr("--report-json would replace {path}, which is not a report. Name a .json file.", path=path))
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise DojoError(tr("{path} cannot be replaced: {strerror}.", path=path, strerror=cause_of(error))) from None


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(1) in (b"", b"{")


def report_path(config: pytest.Config) -> Path | None:
    return config.invocation_params.dir / config.option.report_json if config.option.report_json else None


def chosen_implementation(config: pytest.Config, course: Course, modules: Sequence[Unit]) -> "Implementation":
    from dojo.course.implementation import Implementation, choose_folder, reference
    from dojo.course.mistakes import find_mistake

    folder = choose_folder(course, config.option.impl, config.invocation_params.dir)
    if config.option.plant:
        return reference(course, find_mistake(course, config.option.plant))
    if config.option.homework:
        modules = list(map(course.unit, config.option.homework.split(",")))
    elif config.option.gate is not None or config.option.supervised:
        return Implementation(course, folder)
    others = (unit for unit in course.units.values() if unit not in modules)
    return Implementation(course, folder, frozenset(f for unit in others for f in unit.files), config.option.borrow)
