"""Laying a table of measurements out as bars, the learner's beside the reference's."""

import math
from collections import Counter
from dataclasses import dataclass

from dojo.course.labels import Labels, figure
from dojo.course.plots import PlotPlan
from dojo.running.results import Table

MOST_ROWS = 40
_AS_SAVED = Labels()

Row = dict[str, str | float]


@dataclass(frozen=True)
class Bar:
    """`start` and `length` are fractions of the plot's width. A value that is not a finite number has no length."""

    start: float
    length: float
    text: str


@dataclass(frozen=True)
class Group:
    label: str
    yours: Bar
    reference: Bar | None


@dataclass(frozen=True)
class Plot:
    """Each has its own scale, which includes zero."""

    plan: PlotPlan
    groups: list[Group]


def plot(plan: PlotPlan, yours: Table, reference: Table | None, labels: Labels = _AS_SAVED) -> Plot:
    """The rows are the learner's. The reference's bar stands only beside a row of the same name."""
    own = _by_label(yours["rows"], plan.label, labels)
    other = _by_label(reference["rows"], plan.label, labels) if reference and not plan.own_data else {}
    compared = [other[label] for label in own if label in other]
    values = [float(row[plan.value]) for row in [*own.values(), *compared] if _is_number(row[plan.value])]
    low, high = min([0.0, *values]), max([0.0, *values])
    span = high - low or 1.0

    def bar(row: Row) -> Bar:
        value = float(row[plan.value]) if _is_number(row[plan.value]) else 0.0
        text = f"{value:.3g}" if 0 < abs(value) < 100 else f"{value:,.0f}"
        return Bar((min(value, 0.0) - low) / span, abs(value) / span, text if value else figure(row[plan.value]))

    return Plot(plan, [Group(label, bar(own[label]), bar(other[label]) if label in other else None) for label in own])


def _by_label(rows: list[Row], naming: list[str], labels: Labels) -> dict[str, Row]:
    seen: Counter[str] = Counter()
    labelled = {}
    for row in rows[:MOST_ROWS]:
        cells = ((name, labels.cell(name, row.get(name, ""))) for name in naming)
        label = " · ".join(f"{labels.heading(name)[0]} = {v}" if _is_number(row.get(name)) else v for name, v in cells)
        seen[label] += 1
        labelled[label if seen[label] == 1 else f"{label} ({seen[label]})"] = row
    return labelled


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
