"""Running one check under guard, and deciding what became of it."""

import gc
import os
import sys
from collections.abc import Generator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import pytest

from dojo.course.checks import Check
from dojo.course.implementation import Implementation
from dojo.course.tree import Tree
from dojo.course.untouched import NotWrittenYet
from dojo.errors import DojoError
from dojo.plugin.api_run import ApiRun
from dojo.plugin.failures import describe, details
from dojo.plugin.guards import guarded, remove_backstop
from dojo.plugin.opened import OpenedFiles
from dojo.running.results import Result, Table
from dojo.running.time_limit import forget_hangs, lift_limits
from dojo.waiting import forget_waits, waiting_for

if TYPE_CHECKING:
    from dojo.plugin.exam.process import Candidate
    from dojo.running.confinement.cell import Cell

_MOST_OUTPUT = 4000
_EXAM_MEMORY = 8 * 2**30


@dataclass
class Trial:
    """One check as it goes through setup, call and teardown. The first thing to go wrong is its result."""

    check: Check
    tree: Tree
    called: bool = False
    result: Result | None = None
    tables: list[Table] = field(default_factory=list)
    compared: tuple[object, object] | None = None


TRIAL = pytest.StashKey[Trial]()


class Judge:
    def __init__(self, config: pytest.Config, implementation: Implementation, api_run: ApiRun) -> None:
        self._opened: OpenedFiles | None = None
        self._api_run = api_run
        self._implementation = implementation
        self._option = config.option
        self._candidate: Candidate | None = None
        self._terminal = os.dup(sys.__stderr__.fileno() if sys.__stderr__ else 2)
        self._trial: Trial | None = None
        forget_hangs()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        # Hypothesis collects garbage when it starts, which would search all that has been imported.
        gc.freeze()
        try:
            return (yield)
        finally:
            remove_backstop()

    def pytest_unconfigure(self) -> None:
        self._end_exam()
        os.close(self._terminal)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        course = self._implementation.course
        for item in items:
            if check := course.check(item.nodeid):
                item.stash[TRIAL] = Trial(check, Tree(self._implementation))
        items.sort(key=lambda item: not (TRIAL in item.stash and item.stash[TRIAL].check.sealed))

    def pytest_collection_finish(self) -> None:
        if hasattr(self._option, "likely_imports"):
            self._opened = OpenedFiles(self._implementation)
            self._opened.compile_ahead(self._option.likely_imports)

    def _sealed_tree(self, check: Check) -> Tree:
        from dojo.plugin.exam.examiner import SealedTree

        return SealedTree(
            self._implementation, check, self.candidate(), lambda: self._api_run.open_traffic().connection
        )

    def candidate(self) -> "Candidate":
        from dojo.plugin.exam.process import Candidate

        self._candidate = self._candidate or Candidate(self._candidates_terms())
        return self._candidate

    def _candidates_terms(self) -> "Cell":
        """A cohort's are given by its grader. Otherwise the candidate is confined wherever the system allows it."""
        from dojo.running.confinement.cell import Cell, obstacle
        from dojo.running.confinement.paths import exam_paths

        code = self._implementation
        terms = getattr(self._option, "exam", None)
        terms = terms or {"memory": _EXAM_MEMORY, "readable": None if obstacle() else exam_paths([code.course.root])}
        readable = terms["readable"] and [*terms["readable"], str(code.folder)]
        return Cell("", terms["memory"], readable)

    def _end_exam(self, for_good: bool = False) -> None:
        if self._candidate:
            self._candidate.close()
        if for_good:
            from dojo.plugin.exam.nursery import close_nursery

            close_nursery()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        trial = self._trial = item.stash.get(TRIAL, None)
        self._api_run.begin(item, trial.check if trial else None)
        if trial and trial.check.sealed and not self._option.unsealed:
            trial.tree = self._sealed_tree(trial.check)
        else:
            self._end_exam(for_good=hasattr(self._option, "exam"))
        with waiting_for(item.name) if trial else nullcontext():
            return (yield)

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        if self._trial and op == "==":
            self._trial.compared = left, right

    def _guard(self, item: pytest.Item) -> Generator[None]:
        if TRIAL not in item.stash:
            remove_backstop()
            return (yield)
        with guarded(item.stash[TRIAL].check.time_limit, self._implementation.course.solutions, self._terminal):
            return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True, specname="pytest_runtest_setup")
    def pytest_guard_setup(self, item: pytest.Item) -> Generator[None]:
        if trial := item.stash.get(TRIAL, None):
            for target in filter(self._implementation.is_todo, trial.check.targets_on(self._option.track)):
                raise NotWrittenYet(target)
        return (yield from self._guard(item))

    @pytest.hookimpl(wrapper=True, trylast=True, specname="pytest_runtest_call")
    def pytest_guard_call(self, item: pytest.Item) -> Generator[None]:
        return (yield from self._guard(item))

    @pytest.hookimpl(wrapper=True, trylast=True, specname="pytest_runtest_teardown")
    def pytest_guard_teardown(self, item: pytest.Item) -> Generator[None]:
        return (yield from self._guard(item))

    def pytest_enter_pdb(self) -> None:
        lift_limits()
        remove_backstop()
        forget_waits()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        trial = item.stash.get(TRIAL, None)
        if trial is None:
            return (yield)
        failure = None
        main_target = next(iter(trial.check.targets_on(self._option.track)), "")
        raised = call.excinfo.value if call.excinfo else None
        traffic = self._api_run.traffic
        if traffic and call.when == "call":
            raised = traffic.overrule(raised)
        if raised:
            # Whatever went wrong after a stub was called is no fault of the code that is written.
            error = trial.tree.unwritten or raised
            # A check with several targets has most likely failed on the one that it called last.
            # One on a memo or a table ran the code only to have something to compare that file with.
            is_about_text = isinstance(error, AssertionError | DojoError) and ".py" not in main_target
            called = None if is_about_text else trial.tree.calls.last
            failure = describe(error, trial.check, called.target if called else main_target, self._implementation)
            if failure.outcome == "failed":
                failure = replace(failure, details=details(error, failure, called, trial.compared))
            trial.result = trial.result or failure
        elif call.when == "call":
            trial.called = True
        # Hidden from pytest, which would honour a skip, and is slow to render a traceback that nobody asked for.
        option, excinfo = item.config.option, call.excinfo
        is_failure = bool(failure and failure.outcome == "failed")
        wants_traceback = is_failure and excinfo and (option.tbstyle not in ("auto", "no") or option.showlocals)
        call.excinfo = None
        report = yield
        # With --pdb, only a real failure opens the debugger.
        call.excinfo = excinfo if is_failure or not option.usepdb else None
        report.sections = [(title, text[-_MOST_OUTPUT:]) for title, text in report.sections]
        if failure and failure.outcome == "not_run":
            report.outcome, report.longrepr = "skipped", (str(item.path), 0, failure.message or "")
        elif failure:
            report.outcome, report.longrepr = "failed", f"{failure.location}\n{failure.message}"
            if wants_traceback and excinfo:
                report.longrepr = item.repr_failure(excinfo)
        # Only plain data on the report reaches xdist's controller.
        report.__dict__["dojo_outcome"] = failure and failure.outcome
        # A failure is reported at once, because quitting the debugger leaves out the teardown.
        if call.when == "teardown" or is_failure:
            result = trial.result or Result.of(trial.check, "passed" if trial.called else "not_run")
            result = replace(result, borrowed=sorted(trial.tree.borrowed), tables=trial.tables)
            if self._opened:
                opened = self._opened.take()
                result = replace(result, opened=None if trial.check.sealed else opened)
            result = traffic.annotate(result, option.show_api) if traffic else result
            report.__dict__["dojo_result"] = vars(result)
        return report
