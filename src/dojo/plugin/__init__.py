"""The pytest plugin. It does nothing unless the run names a module or a gate.

Every run pays for what is imported here, so the SDK, numpy and pydantic never are.
"""

import atexit
import gc
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

import pytest

from dojo.course.catalog import Course, Unit
from dojo.course.checks import STAGES, TRACKS
from dojo.errors import DojoError
from dojo.language import tr
from dojo.plugin.options import add_options, clear_report, usage_errors
from dojo.terminal import tolerate_any_character
from dojo.waiting import reporting_waits

_MARKERS = [
    *(f"{stage}(*targets): a check of stage {n}, {stage}" for n, stage in enumerate(STAGES, 1)),
    "safety_required: no gate is passed while this check fails",
    "time_limit(seconds): this check's limit of processor time",
    "sealed: this check runs the learner's code in another process, so its result cannot be forged",
    "live(*needs, requests=2, searches=0): this check uses a real model under --live",
    "expects_violation: this check has the API refuse a request on purpose",
]


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    options = early_config.known_args_namespace
    if options.report_json is not None and not options.help:
        with usage_errors():
            clear_report(early_config.invocation_params.dir / options.report_json)
    if options.gate is not None:
        # A conftest.py could be the submission's, and could set the exit status.
        options.noconftest = True


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if config.option.help or config.option.version or config.option.markers or config.option.supervised:
        return None
    course = Course(config.rootpath)
    with usage_errors():
        if config.option.gate is not None:
            from dojo.plugin.gate import run_gate

            with reporting_waits():
                return run_gate(config, course.activate().up_to_date())
        if any(path.is_relative_to(course.root / "gates") for path in _named_paths(config)):
            raise DojoError(
                tr("Say which gate: {value}.", value=tr(" or ").join(f"--gate={gate}" for gate in course.gates))
            )
    return None


def pytest_configure(config: pytest.Config) -> None:
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)
    course = Course(config.rootpath)
    if config.option.help:
        return
    with usage_errors():
        modules = _named_modules(config, course)
        if modules or config.option.supervised:
            _start_course_run(config, course.activate().up_to_date(), modules)


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    return True if collection_path == config.rootpath / "gates" and not config.option.supervised else None


class _SdkFinder:
    """Finds the SDK's thousands of modules before pytest can ask of each whether it is a test."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("anthropic.") else None


def _start_course_run(config: pytest.Config, course: Course, modules: list[Unit]) -> None:
    from dojo.plugin import api_fixtures, fixtures, pytest_words, recording
    from dojo.plugin.api_run import ApiRun
    from dojo.plugin.judge import Judge
    from dojo.plugin.options import chosen_implementation
    from dojo.plugin.summary import Summary
    from dojo.running.workers import collect_garbage_rarely

    tolerate_any_character()
    if sys.flags.optimize:
        raise DojoError(tr("Python is running with -O, which removes every assert. Run it without."))
    collect_garbage_rarely()
    atexit.register(gc.freeze)
    sys.meta_path.insert(0, _SdkFinder)
    config.add_cleanup(lambda: sys.meta_path.remove(_SdkFinder))
    config.option.track = config.option.track or TRACKS[0]
    implementation = chosen_implementation(config, course, modules)
    api_run = ApiRun(config)
    config.pluginmanager.register(api_run, "dojo-api")
    judge = Judge(config, implementation, api_run)
    config.pluginmanager.register(judge, "dojo-judge")
    config.pluginmanager.register(fixtures, "dojo-fixtures")
    config.pluginmanager.register(api_fixtures, "dojo-api-fixtures")
    if config.pluginmanager.has_plugin("recording"):
        config.pluginmanager.register(recording, "dojo-recording")
    if not config.option.supervised and not hasattr(config, "workerinput"):
        reporting = ExitStack()
        config.add_cleanup(reporting.close)
        if not config.pluginmanager.is_blocked("dojo-summary"):
            reporting.enter_context(reporting_waits())
            config.pluginmanager.register(pytest_words, "dojo-pytest-words")
            if any(check.sealed for module in modules for check in module.checks):
                # It imports the SDK while this process does.
                judge.candidate().launch()
        config.pluginmanager.register(Summary(config, implementation, modules, api_run.access), "dojo-summary")


def _named_paths(config: pytest.Config) -> list[Path]:
    return [(config.invocation_params.dir / arg.partition("::")[0]).resolve() for arg in config.args]


def _named_modules(config: pytest.Config, course: Course) -> list[Unit]:
    """From the command line and not from collection, so that xdist's controller and workers agree."""

    def is_named(folder: Path) -> bool:
        return any(path.is_relative_to(folder) or folder.is_relative_to(path) for path in paths)

    paths = _named_paths(config)
    if not is_named(course.exercises.resolve()):
        return []
    return [module for module in course.modules.values() if is_named(module.folder.resolve())]
