"""The measurements and conversations that the learner's runs saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from dojo.api.traces import Turn
from dojo.course.catalog import Course, Unit
from dojo.course.labels import Labels, labels_of
from dojo.course.memo import is_for_memo
from dojo.course.plots import plot_plans
from dojo.errors import DojoError
from dojo.files import read_json
from dojo.language import tr
from dojo.learner.remembered import reference_tables
from dojo.learner.report.plots import Plot, plot
from dojo.learner.status import UnitStanding
from dojo.running.progress import FORMAT, tables_path, traces_path
from dojo.running.results import Result, Table


@dataclass(frozen=True)
class Measurement:
    """`outdated` says that the check has not passed on the code as it is now."""

    unit: Unit
    yours: Table
    reference: Table | None
    outdated: bool
    plots: list[Plot]
    is_for_memo: bool
    labels: Labels


@dataclass(frozen=True)
class Conversations:
    unit: Unit
    result: Result
    traces: list[list[Turn]]
    mode: str
    outdated: bool

    @property
    def has_failed(self) -> bool:
        return self.result.outcome == "failed"


def measurements(course: Course, units: Sequence[UnitStanding], last_unit: str | None) -> list[Measurement]:
    """Those of the unit in hand come first, and within a unit those that its memo needs."""
    found = []
    for standing in sorted(units, key=lambda standing: standing.unit.id != last_unit):
        found += sorted(_measurements_of(course, standing), key=lambda measurement: not measurement.is_for_memo)
    return found


def _measurements_of(course: Course, standing: UnitStanding) -> Iterator[Measurement]:
    unit, labels = standing.unit, labels_of(standing.unit)
    measured = [result for result in standing.results if tables_path(course, result).exists()]
    plans = plot_plans(unit) if measured else []
    saved = {result.id: _read(tables_path(course, result), _SavedTables)["tables"] for result in measured}
    references = cache(partial(reference_tables, course, unit))
    # Where no table is named as the memo's, its figures come from the tables of stage 4.
    has_memo_table = any(is_for_memo(table["title"]) for tables in saved.values() for table in tables)
    for result in measured:
        outdated = result.id in standing.stale or result.outcome in ("failed", "todo")
        for position, table in enumerate(saved[result.id]):
            fitting = [plan for plan in plans if result.id.endswith(f"::{plan.check}") and plan.fits(table["rows"])]
            compared = [plan for plan in fitting if not plan.own_data]
            theirs = references().get(result.id, [])[position:] if compared else []
            reference = theirs[0] if theirs and all(plan.fits(theirs[0]["rows"]) for plan in compared) else None
            for_memo = is_for_memo(table["title"]) if has_memo_table else bool(unit.memo) and result.stage == "measure"
            plots = [plot(plan, table, reference, labels) for plan in fitting]
            yield Measurement(unit, table, reference, outdated, plots, for_memo, labels)


def conversations(course: Course, units: Sequence[UnitStanding]) -> Iterator[Conversations]:
    for unit in units:
        for result in unit.results:
            if (path := traces_path(course, result)).exists():
                saved = _read(path, _SavedTraces)
                yield Conversations(unit.unit, result, saved["traces"], saved["mode"], result.id in unit.stale)


class _Table(TypedDict):
    title: str
    rows: list[dict[str, str | int | float]]
    simulated: bool


class _SavedTables(TypedDict):
    format: int
    tables: list[_Table]


class _SavedTraces(TypedDict):
    format: int
    mode: str
    traces: list[list[dict[str, Any]]]


def _read(path: Path, shape: type) -> Any:
    try:
        saved: Any = TypeAdapter(shape).validate_python(read_json(path))
    except ValidationError:
        saved = None
    if not saved or saved["format"] != FORMAT:
        raise DojoError(tr("{path} is damaged, or from a newer dojo. Delete it, and run that module again.", path=path))
    return saved
