"""Turning an exception into a few lines that a learner can act on."""

import linecache
import re
import sys
import traceback
import unittest
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

from dojo.course.calls import CHECKS_FOLDER, Call, brief
from dojo.course.checks import Check
from dojo.course.implementation import Implementation
from dojo.course.tree import PREFIX, is_tree_frame
from dojo.course.untouched import NotWrittenYet
from dojo.errors import DojoError
from dojo.language import tr
from dojo.running.results import Outcome, Result
from dojo.running.time_limit import TimeLimitExceeded
from dojo.terminal import columns

MAX_MESSAGE = 3000
_MOST_FRAMES = 6
_SKIPS = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)
# What differs from run to run, and would make two reports of the same work differ.
_VOLATILE = [
    (rf"{PREFIX}\d+", "exercises"),
    (r" at 0x[0-9a-fA-F]+", ""),
    (CHECKS_FOLDER, "<tmp>"),
    (r"pytest-\d+[/\\]+(popen-gw\d+[/\\]+)?", ""),
]


class NotRun(Exception):
    """Something that is not the learner's doing kept the check from running to its end."""


class Refused(Exception):
    """The API refused a request. `error` is how the check then ended, if it raised."""

    def __init__(self, explanation: str, where: tuple[str, int, str] | None, error: BaseException | None) -> None:
        super().__init__(explanation)
        self.where = where
        self.error = error


class Reported(Exception):
    """An exception in a sealed check's candidate, with the candidate's own account of it. It can never mean a pass."""

    def __init__(self, failure: dict[str, Any], text: str = "") -> None:
        self.args = (text,)
        self.outcome: Outcome = "todo" if failure["outcome"] == "todo" else "failed"
        self.account = str(failure["message"])
        self.location = str(failure["location"])
        self.crashed = bool(failure["crashed"])


def steady(text: str) -> str:
    """Without what would make two reports of the same work differ, and without anything like a key."""
    for pattern, replacement in _VOLATILE:
        text = re.sub(pattern, replacement, text)
    return re.sub(r"sk-ant-[\w-]+", "[key]", text)


def describe(error: BaseException, check: Check, target: str, implementation: Implementation) -> Result:
    """The result of a check that raised. `target` is where to send the learner when nothing better is known."""
    result = _describe(error, check, implementation)
    message = "\n".join([result.message or "", *getattr(error, "__notes__", [])])
    message = steady(message.replace(f"{implementation.course.root}/", ""))
    if len(message) > MAX_MESSAGE:
        message = f"{message[: MAX_MESSAGE // 2]} [...] {message[-MAX_MESSAGE // 2 :]}"
    return replace(result, message=message, location=result.location or implementation.locate(target))


def _describe(error: BaseException, check: Check, implementation: Implementation) -> Result:
    course = implementation.course

    def place(filename: str, line: int | None, name: str = "<module>") -> str:
        return f"{course.shown(Path(filename))}:{line}" + ("" if name.startswith("<") else f", {name}")

    def quote(frames: list[tuple[FrameType, int]]) -> list[str]:
        lines = []
        # Before Python 3.12, a comprehension has a frame of its own, which would repeat its line.
        for _, same_line in groupby(frames[-_MOST_FRAMES:], lambda entry: (entry[0].f_code.co_filename, entry[1])):
            frame, line = next(same_line)
            linecache.checkcache(frame.f_code.co_filename)
            lines += [f"  {place(frame.f_code.co_filename, line, frame.f_code.co_name)}"]
            lines += [f"    {linecache.getline(frame.f_code.co_filename, line).strip()}"]
        return lines

    frames = list(traceback.walk_tb(error.__traceback__))
    own = [(frame, line) for frame, line in frames if is_tree_frame(frame)]
    if implementation.folder != course.solutions:
        # Borrowed code, or code under attack, is not the learner's to mend, and its lines are the answer.
        own = [entry for entry in own if not Path(entry[0].f_code.co_filename).is_relative_to(course.solutions)]
    innermost = place(own[-1][0].f_code.co_filename, own[-1][1], own[-1][0].f_code.co_name) if own else None
    todo = tr("Not written yet. The file says what it must do.")

    if isinstance(error, NotWrittenYet):
        # Evidence is written by a command, which its starter names.
        starter = None if ".py" in error.target else implementation.find(error.target)
        if starter and (command := re.search(r"dojo harness \w+", starter.text)):
            todo = tr("Not recorded yet. Run: {command}", command=command[0])
        return Result.of(check, "todo", error.advice or todo, implementation.locate(error.target))
    if isinstance(error, Reported):
        return replace(Result.of(check, error.outcome, error.account, error.location), crashed=error.crashed)
    if isinstance(error, NotRun):
        return Result.of(check, "not_run", str(error))
    if isinstance(error, Refused):
        after = _describe(error.error, check, implementation) if error.error else None
        if after and after.outcome == "todo":
            return after
        # The check's own words may name the mistake. A crash is only what the refusal led to.
        says_more = after and not after.crashed and not _is_api_error(error.error)
        message = f"{error}\n{after.message}" if after and says_more else str(error)
        return Result.of(check, "failed", message, place(*error.where) if error.where else None)
    if isinstance(error, NotImplementedError) and own and own[-1] == frames[-1]:
        return Result.of(check, "todo", todo, innermost)
    if isinstance(error, TimeLimitExceeded):
        where = place(*error.where) if error.where else innermost
        advice = tr("Look for a loop whose condition never changes, or a wait that never ends.")
        return Result.of(
            check,
            "failed",
            tr(
                "{where} was still running at the limit of {seconds:g} s. {advice}",
                where=where or check.name,
                seconds=error.limit.seconds,
                advice=advice,
            ),
            where,
        )
    if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
        where = place(error.filename, error.lineno)
        message = tr(
            "{where} is not valid Python: {msg}.\n    {strip}",
            where=where,
            msg=error.msg,
            strip=(error.text or "").strip(),
        )
        return replace(Result.of(check, "failed", message, where), crashed=True)
    if isinstance(error, _SKIPS):
        message = tr("The code skipped the check. Only a check that runs to its end can pass.")
        return Result.of(check, "failed", message, innermost) if own else Result.of(check, "not_run", str(error))
    if isinstance(error, DojoError):
        return Result.of(check, "failed", str(error), innermost)
    if isinstance(error, AssertionError | pytest.fail.Exception) and not own:
        # pytest appends its own account of the expression, which is about the check's variables.
        return Result.of(check, "failed", str(error).partition("\nassert ")[0].replace("\n  ", "\n"))

    if _is_api_error(error):
        lines = [
            tr("The API answered with an error that nothing handled. {error}", error=_api_error_line(error)),
            *quote(own),
        ]
    elif own:
        lines = [_last_line(error), *quote(own)]
    else:
        in_check = [(frame, line) for frame, line in frames if frame.f_code.co_name == check.name]
        lines = [
            tr("The check could not call your code, or use what it returned. {error}", error=_last_line(error)),
            *quote(in_check),
        ]
    if check.purpose:
        lines.append(tr("What is being checked: {purpose}", purpose=check.shown_purpose))
    return replace(Result.of(check, "failed", "\n".join(lines), innermost), crashed=not _is_api_error(error))


def _is_api_error(error: BaseException | None) -> bool:
    sdk = sys.modules.get("anthropic")
    return isinstance(error, getattr(sdk, "APIError", ()))


def _api_error_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {getattr(error, 'api_message', None) or error}"


def _last_line(error: BaseException) -> str:
    summary = traceback.TracebackException(type(error), error, None, compact=True)
    summary.__notes__ = None
    return "".join(summary.format_exception_only()).strip()


def details(
    error: BaseException, failure: Result, call: Call | None, compared: tuple[object, object] | None
) -> list[str]:
    """The input of a failed check, what came back, and what was expected."""
    rows = []
    if call:
        rows.append([tr("Called"), str(call)])
        rows += [[tr("Returned"), brief(call.returned)]] if call.has_returned and call.returned is not None else []
    if compared and isinstance(error, AssertionError) and not failure.crashed:
        found, wanted = map(brief, compared)
        rows += [] if rows and rows[-1][1] == found else [[tr("Found"), found]]
        rows.append([tr("Expected"), re.sub(r"^approx\((.*)\)$", r"\1", wanted)])
    return [steady(line) for line in columns(rows, indent="")]
