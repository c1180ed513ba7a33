"""The end of a module run: the summary, the report and the saved progress. Under xdist, the controller's job."""

from collections.abc import Sequence

import pytest

from dojo.api.access import Access
from dojo.course.catalog import Unit
from dojo.course.implementation import Implementation
from dojo.errors import DojoError
from dojo.files import write_json
from dojo.language import tr
from dojo.plugin.options import report_path
from dojo.running.progress import record_run
from dojo.running.report import module_report
from dojo.running.results import Result, next_to_fix, run_mode
from dojo.running.stage_table import module_summary, transcripts
from dojo.terminal import wrapped

# The options that a check needs in order to fail in the same way again.
_REPEATED = ("impl", "seed", "plant")


def remember(
    implementation: Implementation, results: Sequence[Result], unit: str, left: Sequence[Result] | None = None
) -> list[str]:
    """Save progress if this was the learner's own work. Returns a warning if that could not be done."""
    try:
        if implementation.folder == implementation.course.exercises:
            record_run(implementation.course, results, unit, left)
    except DojoError as error:
        return [tr("Progress was not saved: {error}", error=error)]
    return []


def _cut_short(results: Sequence[Result]) -> list[Result]:
    """Checks that began and could not finish. One that was only deselected has no message."""
    return [result for result in results if result.outcome == "not_run" and result.message]


class Summary:
    def __init__(
        self, config: pytest.Config, implementation: Implementation, modules: Sequence[Unit], access: Access | None
    ) -> None:
        self._config = config
        self._access = access
        self._asked_for_api = bool(access or config.option.replay)
        self._implementation = implementation
        self._modules = modules
        self._checks = {check.id: check for module in modules for check in module.checks}
        self._results = {check.id: Result.of(check, "not_run") for check in self._checks.values()}
        self._lines: list[str] = []
        self._announced = False

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._announce([item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._announce(ids)

    def _announce(self, ids: Sequence[str]) -> None:
        """Say what the selected live checks will cost, once, before the first of them runs."""
        checks = [check for check in self._checks.values() if check.live and check.id in ids] if self._access else []
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if self._access and checks and terminal and not self._announced:
            from dojo.grading.estimates import live_notice

            self._announced = True
            terminal.write_line(live_notice(self._access, checks))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "dojo_result"):
            self._results[report.nodeid] = Result(**report.dojo_result)
        elif report.when == "???" and report.nodeid in self._checks:  # type: ignore[comparison-overlap]
            message = tr("The process ended in the middle of this check.")
            self._results[report.nodeid] = Result.of(self._checks[report.nodeid], "failed", message)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        statuses = {"todo": ("todo", "t", "TODO"), "failed": ("failed", "F", "FAILED")}
        return statuses.get(getattr(report, "dojo_outcome", ""))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._config.option.collectonly:
            return
        results = list(self._results.values())
        option = self._config.option
        self._lines = transcripts(results) if option.show_api else []
        self._lines += self._api_lines(results)
        rerun = [f"--{name}={value}" for name in _REPEATED if (value := getattr(option, name))]
        self._lines += module_summary(self._implementation.course, self._modules, results, rerun)
        if session.exitstatus == pytest.ExitCode.INTERRUPTED and not next_to_fix(results):
            self._lines[-1] = tr("The run was stopped before it had finished.")
        current = next_to_fix(results) or results[-1] if results else None
        self._lines += remember(self._implementation, results, current.module) if current else []
        # pytest counts these as skipped, and a script would take its status of 0 for a pass.
        if self._asked_for_api and _cut_short(results) and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        try:
            if path := report_path(self._config):
                report = module_report(results, self._implementation.fingerprint(), self._config.option.seed)
                write_json(path, report)
        except DojoError as error:
            self._lines.append(f"ERROR: {error}")
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def _api_lines(self, results: Sequence[Result]) -> list[str]:
        """What a live run cost, and why live checks did not run."""
        if not self._asked_for_api:
            return []
        if not any(check.live for check in self._checks.values()):
            return [tr("None of these checks uses the real API, so nothing was spent."), ""]
        if self._access and self._access.is_free:
            lines = [tr("Live on {model}, which runs on this machine and has no price.", model=self._access.model)]
        elif self._access:
            ledger = self._access.ledger
            lines = [
                tr(
                    "Live on {host}: USD {spent:.4f} spent, of a cap of USD {cap:g}.",
                    host=self._access.host,
                    spent=ledger.spent,
                    cap=ledger.max_usd,
                )
            ]
        elif run_mode(results) == "replay":
            lines = [tr("Replayed from cassettes/live/, so nothing was spent.")]
        else:
            lines = [tr("Nothing was replayed, and nothing was spent.")]
        for result in _cut_short(results):
            lines += [tr("Not run: {check}", check=result.id), *wrapped(result.message or "")]
        return [*lines, ""]

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        # pytest's own list of failures would come after the next step, and push it off the screen.
        terminalreporter.reportchars = ""
        for line in ["", *self._lines]:
            terminalreporter.write_line(line, bold=bool(line) and not line.startswith(" "))
