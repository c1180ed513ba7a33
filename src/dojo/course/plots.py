"""Which of a unit's measurements are worth a plot, from its `plots.toml`."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from dojo.course.catalog import Unit
from dojo.course.validation import read_model
from dojo.language import Text


class PlotPlan(BaseModel, extra="forbid", frozen=True):
    """One bar for each row of a table that `check` saves. The columns `label` name the row, and `value` is its length.

    `own_data` says that the rows rest on inputs which the learner wrote, so that the reference's cannot be compared.
    """

    check: str
    label: list[str]
    value: str
    question: Text
    unit: Text
    reading: Text
    own_data: bool = False

    def fits(self, rows: Sequence[Mapping[str, object]]) -> bool:
        return bool(rows) and all({*self.label, self.value} <= row.keys() for row in rows)


class _Plans(BaseModel, extra="forbid"):
    plots: list[PlotPlan]


def plot_plans(unit: Unit) -> list[PlotPlan]:
    path = unit.folder / "plots.toml"
    return read_model(path, _Plans).plots if path.exists() else []
