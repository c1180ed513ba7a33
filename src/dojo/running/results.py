"""What became of one check."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from dojo.api.traces import Turn
from dojo.course.checks import Check

Outcome = Literal["passed", "failed", "todo", "not_run"]
Mode = Literal["simulated", "replay", "live"]


class Table(TypedDict):
    """Measurements. Every row has the same keys; `simulated` says that they came from the simulator."""

    title: str
    rows: list[dict[str, str | float]]
    simulated: bool


class LiveRecord(TypedDict):
    host: str
    model: str


@dataclass(frozen=True)
class Result:
    """`module` is the id of the module or gate. `crashed` means an exception, not an assertion that failed.

    `traces` are the check's last conversations. `mode` is where their replies came from. `live` is set only when
    Anthropic's own host answered: never for the simulator, another host or a replay.

    A failed sealed check is `contradicted` if the same code claims to pass it when they share a process.
    `details` are the input and the values of a failure. `transcript` is what `--show-api` prints, and is in no report.
    Nor is `opened`, which under the watch lists the learner's files and parts that the check used, if that is known.
    """

    id: str
    module: str
    stage: str
    safety_required: bool
    outcome: Outcome
    message: str | None = None
    location: str | None = None
    crashed: bool = False
    borrowed: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    traces: list[list[Turn]] = field(default_factory=list)
    mode: Mode = "simulated"
    live: LiveRecord | None = None
    contradicted: bool = False
    details: list[str] = field(default_factory=list)
    transcript: list[str] = field(default_factory=list)
    opened: list[str] | None = None

    @classmethod
    def of(cls, check: Check, outcome: Outcome, message: str | None = None, location: str | None = None) -> "Result":
        return cls(check.id, check.unit, check.stage, check.safety_required, outcome, message, location)

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


def as_json(result: Result) -> dict[str, Any]:
    return {name: value for name, value in vars(result).items() if name not in ("transcript", "opened")}


def run_mode(results: Iterable[Result]) -> Mode:
    """The report's `mode`: what really answered, whatever was asked for."""
    modes = {result.mode for result in results}
    return "live" if "live" in modes else "replay" if "replay" in modes else "simulated"


def next_to_fix(results: Iterable[Result]) -> Result | None:
    """The first failure, since that is what the learner is working on; else the first thing to do."""
    waiting = (result for result in results if result.outcome in ("failed", "todo"))
    return min(waiting, key=lambda result: result.outcome != "failed", default=None)
