"""The rules of a gate, from its `gate.toml`."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from dojo.course.catalog import Course, Unit
from dojo.errors import DojoError
from dojo.files import read_toml
from dojo.language import Text

# The keys that a gate shares with a module, which the catalogue reads.
_UNIT_KEYS = {"title", "order", "files", "hints", "memo"}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Level(_Strict):
    """A step of a rubric axis. It is reached when its checks, and those of every step below, pass."""

    anchor: Text
    checks: list[str] = []


class Item(_Strict):
    """A share of a section. It earns nothing unless `checks` pass, and then all of it if it has no levels.

    The level of a `reviewed` item comes from a reviewer.
    """

    title: Text
    weight: PositiveInt = 1
    checks: list[str] = []
    levels: list[Level] = []
    reviewed: bool = False

    @model_validator(mode="after")
    def _nothing_is_free(self) -> Self:
        if self.reviewed and not (self.checks and self.levels):
            raise ValueError("a reviewed item needs levels, and checks that it is complete")
        if not self.reviewed and not all([level.checks for level in self.levels] or [self.checks]):
            raise ValueError("every item and level needs a check")
        return self

    @property
    def all_checks(self) -> list[str]:
        return [*self.checks, *(check for level in self.levels for check in level.checks)]


class Section(_Strict):
    weight: PositiveInt
    items: dict[str, Item] = {}


class Bonus(_Strict):
    """Makes up points lost in one section."""

    title: Text
    section: str
    points: PositiveInt
    checks: list[str] = Field(min_length=1)


class Gate(_Strict):
    """`missing` lists parts that the course has not built; a gate with any cannot be passed."""

    modules: list[str] = []
    pass_percent: int = Field(default=80, gt=0, le=100)
    needs_review: bool = False
    needs_live: bool = False
    missing: list[Text] = []
    safety: list[str] = []
    required: list[str] = []
    sections: dict[str, Section] = Field(min_length=1)
    bonuses: dict[str, Bonus] = {}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if unknown := {bonus.section for bonus in self.bonuses.values()} - set(self.sections):
            raise ValueError(f"a bonus names the unknown section {unknown.pop()}")
        return self

    @property
    def check_ids(self) -> list[str]:
        items = (item for section in self.sections.values() for item in section.items.values())
        scored = [check for item in items for check in item.all_checks]
        bonus = [check for bonus in self.bonuses.values() for check in bonus.checks]
        return list(dict.fromkeys([*scored, *bonus, *self.required, *self.safety]))


def read_gate(unit: Unit) -> Gate:
    path = unit.folder / "gate.toml"
    try:
        return Gate.model_validate({k: v for k, v in read_toml(path).items() if k not in _UNIT_KEYS})
    except ValidationError as error:
        first = error.errors()[0]
        raise DojoError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None


def marked_safety(course: Course, unit: Unit, gate: Gate) -> list[str]:
    """The checks of the gate and of its modules that carry the `safety_required` marker."""
    units = [unit, *map(course.unit, gate.modules)]
    return [check.id for owner in units for check in owner.checks if check.safety_required]
