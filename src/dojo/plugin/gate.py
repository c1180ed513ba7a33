"""`pytest gates --gate=NAME`. This process runs no check and no learner code; it owns the verdict."""

import contextlib
import datetime
from pathlib import Path

import pytest

from dojo.api.access import live_access
from dojo.course.catalog import Course
from dojo.errors import DojoError
from dojo.files import write_json
from dojo.grading.attempt import Attempt, tracks_done
from dojo.grading.gate_run import GateRun, code_checks, take_gate
from dojo.grading.history import Pass, delayed_check, record_pass
from dojo.grading.live_pass import take_live_pass
from dojo.grading.live_record import live_checks
from dojo.grading.report import gate_report
from dojo.grading.review.decisions import choose_review_file
from dojo.grading.scorecard import scorecard
from dojo.grading.verdicts import record_gate
from dojo.language import tr, translatable
from dojo.plugin.options import chosen_implementation, report_path
from dojo.plugin.summary import remember
from dojo.running.results import Result
from dojo.running.stage_table import transcripts
from dojo.running.workers import usable_cores
from dojo.terminal import tolerate_any_character, wrapped

_REFUSED = {
    "collectonly": "--collect-only",
    "setuponly": "--setup-only",
    "setupplan": "--setup-plan",
    "usepdb": "--pdb",
    "borrow": "--borrow",
    "replay": "--replay",
}
_LETTERS = {"passed": ".", "failed": "F", translatable("todo"): "t", translatable("not_run"): "-"}

_WORTH_TWO_JOBS = 50


def run_gate(config: pytest.Config, course: Course) -> int:
    option = config.option
    unit = course.gate(option.gate)
    for name, flag in _REFUSED.items():
        if getattr(option, name, False):
            raise DojoError(
                tr("{flag} is for module runs. A gate gives a verdict only on checks that it ran.", flag=flag)
            )
    code = chosen_implementation(config, course, [])
    attempt = Attempt(code, unit, option.seed, option.track or tracks_done(code, unit)[0])
    folder = None if option.reviews is None else config.invocation_params.dir / Path(option.reviews).expanduser()
    reviews = choose_review_file(attempt, folder)
    if option.live and not live_checks(attempt):
        raise DojoError(tr("Gate {id} has no live checks. Run it without --live.", id=unit.id))
    if option.live and option.plant:
        raise DojoError(tr("--plant is for offline runs. Leave out --live."))

    tolerate_any_character()

    def show(result: Result) -> None:
        if option.verbose > 0:
            print(f"{tr(result.outcome):7} {result.id}", *wrapped(result.message or ""), sep="\n")
        else:
            print(_LETTERS[result.outcome], end="", flush=True)

    try:
        # Entered first, so that a missing key is reported before the wait for the offline checks.
        with live_access(option.max_usd) if option.live else contextlib.nullcontext() as access:
            run = take_gate(attempt, _forwarded(config), _jobs(config, attempt), show, reviews)
            run = take_live_pass(run, access, reviews, show) if access else run
    except KeyboardInterrupt:
        print("", tr("Interrupted, so there is no verdict."), sep="\n")
        return pytest.ExitCode.INTERRUPTED
    if folder and reviews and not reviews.exists():
        run.notes.append(tr("There is no review file {file}.", file=course.shown(reviews)))
    if option.keyword or option.markexpr:
        run.notes.append(
            tr("Only the checks that you selected ran, and the rest count as not passed in these figures.")
        )
    shown = transcripts([*run.results, *run.live_results]) if option.show_api else []
    print("\n", *shown, *scorecard(run), sep="\n")
    if path := report_path(config):
        write_json(path, gate_report(run))
    for line in [*_remember_verdict(run), *remember(attempt.implementation, run.results, unit.id, run.left or None)]:
        print(line)
    return pytest.ExitCode.TESTS_FAILED if run.score.verdict == "failed" else pytest.ExitCode.OK


def _remember_verdict(run: GateRun) -> list[str]:
    """Keep the verdict on the learner's own work. Returns what to say about the delayed check, or a warning."""
    attempt, verdict = run.attempt, run.score.verdict
    try:
        record_gate(run)
        if verdict == "failed" or not attempt.is_own:
            return []
        new = Pass(
            date=datetime.date.today(),
            verdict=verdict,
            track=attempt.track,
            score=run.score.shown_percent,
            quiz_form=run.quiz_form,
            submission_hash=run.submission_hash,
        )
        record_pass(attempt.course, attempt.unit, new)
        check = delayed_check(attempt.course, attempt.unit)
    except DojoError as error:
        return [tr("The verdict was not saved: {error}", error=error)]
    return ["", check.describe()] if check and check.state != "done" else []


def _forwarded(config: pytest.Config) -> list[str]:
    """Options that mean something in the child. A check that they deselect is not passed."""
    option = config.option
    arguments = [f"--deselect={prefix}" for prefix in option.deselect or []]
    arguments += ["-k", option.keyword] if option.keyword else []
    arguments += ["-m", option.markexpr] if option.markexpr else []
    arguments += ["--show-api"] * option.show_api
    return arguments + ([f"--plant={option.plant}"] if option.plant else [])


def _jobs(config: pytest.Config, attempt: Attempt) -> int:
    requested = getattr(config.option, "numprocesses", None)
    if requested is None and len(code_checks(attempt.course, attempt.unit, attempt.track)) >= _WORTH_TWO_JOBS:
        # Each job imports the SDK for itself, so more than two gain little.
        return min(usable_cores(), 2)
    return usable_cores() if isinstance(requested, str) else max(1, requested or 1)
