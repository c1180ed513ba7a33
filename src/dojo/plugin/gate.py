"""`pytest gates --gate=NAME`. This process runs no check and no learner code; it owns the verdict."""

import os

import pytest

from dojo.console import tolerate_any_character
from dojo.course.catalog import Course
from dojo.errors import DojoError
from dojo.files import write_json
from dojo.grading.gate_run import Attempt, take_gate
from dojo.grading.report import gate_report
from dojo.grading.results import Result
from dojo.grading.scorecard import scorecard
from dojo.grading.stage_table import wrapped
from dojo.plugin.options import chosen_implementation, report_path
from dojo.plugin.summary import remember

_REFUSED = {
    "collectonly": "--collect-only",
    "setuponly": "--setup-only",
    "setupplan": "--setup-plan",
    "usepdb": "--pdb",
    "borrow": "--borrow",
}
_LETTERS = {"passed": ".", "failed": "F", "todo": "t", "not_run": "-"}


def run_gate(config: pytest.Config, course: Course) -> int:
    option = config.option
    unit = course.gate(option.gate)
    for name, flag in _REFUSED.items():
        if getattr(option, name, False):
            raise DojoError(f"{flag} is for module runs. A gate gives a verdict only on checks that it ran.")
    attempt = Attempt(chosen_implementation(config, course, []), unit, option.seed, option.track)

    tolerate_any_character()

    def show(result: Result) -> None:
        if option.verbose > 0:
            print(f"{result.outcome:7} {result.id}", *wrapped(result.message or ""), sep="\n")
        else:
            print(_LETTERS[result.outcome], end="", flush=True)

    try:
        run = take_gate(attempt, _forwarded(config), _jobs(config), show)
    except KeyboardInterrupt:
        print("\nInterrupted, so there is no verdict.")
        return pytest.ExitCode.INTERRUPTED
    print("\n", *scorecard(run), sep="\n")
    if path := report_path(config):
        write_json(path, gate_report(run))
    for warning in remember(attempt.implementation, run.results, unit.id):
        print(warning)
    return pytest.ExitCode.TESTS_FAILED if run.score.verdict == "failed" else pytest.ExitCode.OK


def _forwarded(config: pytest.Config) -> list[str]:
    """Options that mean something in the child. A check that they deselect is not passed."""
    option = config.option
    arguments = [f"--deselect={prefix}" for prefix in option.deselect or []]
    arguments += ["-k", option.keyword] if option.keyword else []
    arguments += ["-m", option.markexpr] if option.markexpr else []
    return arguments + ([f"--plant={option.plant}"] if option.plant else [])


def _jobs(config: pytest.Config) -> int:
    requested = getattr(config.option, "numprocesses", None)
    return (os.cpu_count() or 1) if isinstance(requested, str) else max(1, requested or 1)
