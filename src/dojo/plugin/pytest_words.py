"""Translating what pytest and pytest-benchmark print around a module's checks. Neither has a setting for it."""

import re
from collections.abc import Callable
from typing import Any

import pytest

from dojo.language import tr_within, translatable
from dojo.terminal import cell_len

# The longer of two texts that begin alike comes first.
_HEADINGS = (
    *(translatable("test session starts"), translatable("FAILURES"), translatable("ERRORS")),
    *(translatable("warnings summary"), translatable("stopping after {count} failures")),
    *(translatable("ERROR at setup of {name}"), translatable("ERROR at teardown of {name}")),
    *(translatable("Captured {stream} call"), translatable("Captured {stream} setup")),
)
_COUNTS = (
    *(translatable("collected {count} items"), translatable("collected {count} item")),
    *(translatable("collecting {count} items"), translatable("collecting {count} item")),
    *(translatable("collecting ... "), translatable("no tests ran"), translatable(" in {seconds}s")),
    *(translatable("{count} passed"), translatable("{count} failed"), translatable("{count} todo")),
    *(translatable("{count} skipped"), translatable("{count} deselected"), translatable("{count} selected")),
    *(translatable("{count} warnings"), translatable("{count} warning")),
    *(translatable("{count} errors"), translatable("{count} error")),
)
_HAS_COUNTS = re.compile(r"^collect(ed|ing) | in \d+\.\d\ds")
_BENCHMARKS = (
    translatable(" benchmark '"),
    translatable("': {count} tests "),
    translatable("Name (time in {unit}){gap} Min{gap2}Median{gap3}Rounds"),
    translatable("Legend:"),
    translatable(
        "Outliers: 1 Standard Deviation from Mean; 1.5 IQR (InterQuartile Range) from 1st Quartile and 3rd Quartile."
    ),
    translatable("OPS: Operations Per Second, computed as 1 / Mean"),
)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    if not (reporter := session.config.pluginmanager.get_plugin("terminalreporter")):
        return
    writer: Any = session.config.get_terminal_writer()
    draw_rule = writer.sep

    def sep(character: str, title: str | None = None, fullwidth: int | None = None, **style: bool) -> None:
        width = fullwidth or writer.fullwidth
        if title:
            title = tr_within(title, _COUNTS if _HAS_COUNTS.search(title) else _HEADINGS)
            # pytest takes every character to be one column wide.
            width -= cell_len(title) - len(title)
        draw_rule(character, title, width, **style)

    writer.sep = sep
    for method in ("write", "rewrite", "write_line"):
        setattr(reporter, method, _translating(getattr(reporter, method)))


def _translating(write: Callable[..., None]) -> Callable[..., None]:
    def write_translated(line: str, **style: bool) -> None:
        write(tr_within(line, _COUNTS if _HAS_COUNTS.search(line) else _BENCHMARKS), **style)

    return write_translated
