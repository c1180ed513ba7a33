"""The rules of a gate, from its `gate.toml`."""

from collections.abc import Callable
from pathlib import Path
from typing import Self, cast

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from dojo.course.catalog import Course, Unit
from dojo.course.checks import TRACKS, Check
from dojo.course.implementation import reference
from dojo.course.imports import imported_files
from dojo.course.validation import read_model
from dojo.errors import DojoError
from dojo.language import Text, tr

# The keys that a gate shares with a module, which the catalogue reads.
_UNIT_KEYS = {"title", "order", "files", "hints", "memo"}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Level(_Strict):
    """A step of a rubric axis. It is reached when its checks, and those of every step below, pass.

    `module_stage` adds the modules' checks of that stage on the files that the gate's own checks use.
    """

    anchor: Text
    checks: list[str] = []
    module_stage: str | None = None


class Item(_Strict):
    """A share of a section. It earns nothing unless `checks` pass, and then all of it if it has no levels.

    The level of a `reviewed` item comes from a reviewer, who reads the memo's `questions` (by default, all).
    """

    title: Text
    weight: PositiveInt = 1
    checks: list[str] = []
    levels: list[Level] = []
    reviewed: bool = False
    questions: list[PositiveInt] = []
    shows: list[str] = []  # the learner's files that the reviewer also reads

    @model_validator(mode="after")
    def _nothing_is_free(self) -> Self:
        if self.reviewed and not (self.checks and self.levels):
            raise ValueError("a reviewed item needs levels, and checks that it is complete")
        if self.questions and not self.reviewed:
            raise ValueError("only a reviewed item has questions")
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


class Tokens(_Strict):
    input: PositiveInt
    output: PositiveInt


class Gate(_Strict):
    """`missing` lists parts that the course has not built; a gate with any cannot be passed.

    A safety check on one of the `optional_files` counts only once the learner has written the code that it tests.
    """

    modules: list[str] = []
    pass_percent: int = Field(default=80, gt=0, le=100)
    needs_review: bool = False
    needs_live: bool = False
    live_tokens: Tokens | None = None
    missing: list[Text] = []
    opens: list[Text] = []
    evidence: list[Text] = []
    safety: list[str] = []
    optional_files: list[str] = []
    required: list[str] = []
    sections: dict[str, Section] = Field(min_length=1)
    bonuses: dict[str, Bonus] = {}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if unknown := {bonus.section for bonus in self.bonuses.values()} - set(self.sections):
            raise ValueError(f"a bonus names the unknown section {unknown.pop()}")
        return self

    @property
    def items(self) -> dict[str, Item]:
        """Every item, by `section.item`."""
        return {f"{name}.{key}": item for name, part in self.sections.items() for key, item in part.items.items()}

    @property
    def check_ids(self) -> list[str]:
        scored = [check for item in self.items.values() for check in item.all_checks]
        bonus = [check for bonus in self.bonuses.values() for check in bonus.checks]
        return list(dict.fromkeys([*scored, *bonus, *self.required, *self.safety]))


def read_gate(unit: Unit) -> Gate:
    return read_model(unit.folder / "gate.toml", Gate, ignored=_UNIT_KEYS)


def marked_safety(course: Course, unit: Unit, gate: Gate) -> list[str]:
    """The checks of the gate and of its modules that carry the `safety_required` marker.

    A step file is its module's own work, so a check on one counts only if the gate lists it.
    """
    marked = [check.id for check in unit.checks if check.safety_required]
    for module in map(course.unit, gate.modules):
        for check in module.checks:
            on_a_step = any(target.startswith(f"{module.id}/") for target in check.targets)
            if check.safety_required and (check.id in gate.safety or not on_a_step):
                marked.append(check.id)
    return marked


def files_used(course: Course, unit: Unit, track: str) -> set[str]:
    """The files that the gate's own checks target on this track, and all that the reference imports from them."""
    bonuses = {check for bonus in read_gate(unit).bonuses.values() for check in bonus.checks}
    targets = [target for check in unit.checks if check.id not in bonuses for target in check.targets_on(track)]
    return set(imported_files(reference(course), targets))


def gate_rules(course: Course, unit: Unit, track: str = TRACKS[0]) -> Gate:
    """The gate as it is graded: a check is a safety check if either its marker or the gate's list says so."""
    if (unit.id, track) not in course.worked_out:
        gate = read_gate(unit)
        safety = gate.safety + marked_safety(course, unit, gate)
        levels = [level for item in gate.items.values() for level in item.levels if level.module_stage]
        files = files_used(course, unit, track) if levels else set()
        for module in (module for module in course.modules.values() if files.intersection(module.files)):
            for check in module.checks:
                # A step file is the module's own work, even where the gate uses it for a measurement.
                targets = {target.partition("::")[0] for target in check.targets}
                if targets <= files and not any(target.startswith(f"{module.id}/") for target in targets):
                    safety += [check.id] * check.safety_required
                    for level in (level for level in levels if level.module_stage == check.stage):
                        level.checks.append(check.id)
        course.worked_out[unit.id, track] = gate.model_copy(update={"safety": list(dict.fromkeys(safety))})
    return cast(Gate, course.worked_out[unit.id, track])


def gate_checks(course: Course, unit: Unit, track: str = TRACKS[0]) -> list[Check]:
    """The checks to run, found by reading the course. No learner code is touched."""
    return [check for check in map(course.check, gate_rules(course, unit, track).check_ids) if check]


def choose_gate(course: Course, name: str | None, suits: Callable[[Unit], bool], command: str) -> Unit:
    """The gate named, else the workspace's, else the only one that suits. `command` shows how to name one."""
    if name:
        return course.gate(Path(name).name)
    suitable = [gate for gate in course.gates.values() if suits(gate)]
    if course.chosen_gate or len(suitable) == 1:
        return course.chosen_gate or suitable[0]
    commands = [command.replace("{gate}", gate.id) for gate in suitable or course.gates.values()]
    raise DojoError(tr("Say which gate: {commands}", commands=tr(" or ").join(commands)))
