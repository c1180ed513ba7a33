"""Where a learner stands, from the saved results. No check is run."""

from dataclasses import dataclass, replace

from dojo.course.catalog import Course, Unit
from dojo.course.checks import Check
from dojo.grading.verdicts import LastVerdict, last_verdict
from dojo.learner.remembered import LastPass, indexed_checks, last_pass
from dojo.running.progress import Progress, load_progress
from dojo.running.results import Result, next_to_fix
from dojo.running.sources import Sources


@dataclass(frozen=True)
class Tally:
    """`stale` says that one of the results is older than its files."""

    passed: int
    total: int
    stale: bool

    @property
    def done(self) -> bool:
        return 0 < self.passed == self.total and not self.stale


@dataclass(frozen=True)
class UnitStanding:
    """A check that has never run is `not_run`. `stale` holds the ids of results older than their files."""

    unit: Unit
    results: list[Result]
    stale: set[str]

    @property
    def started(self) -> bool:
        return any(result.outcome != "not_run" for result in self.results)

    def tally(self, stage: str | None = None) -> Tally:
        results = [result for result in self.results if stage in (None, result.stage)]
        return Tally(sum(r.passed for r in results), len(results), any(r.id in self.stale for r in results))


@dataclass(frozen=True)
class GateStanding(UnitStanding):
    """`borrowed` are files that its modules have only had from the reference, which the gate will not lend."""

    verdict: LastVerdict | None
    borrowed: list[str]
    last_pass: LastPass | None


@dataclass(frozen=True)
class Standing:
    course: Course
    modules: list[UnitStanding]
    gates: list[GateStanding]
    last_unit: str | None
    next_step: Result | None


def focus(course: Course) -> list[Unit]:
    """The modules to work through, in order: the chosen gate's, or else all."""
    return course.modules_for(course.chosen_gate)


def standing(course: Course, everything: bool = False) -> Standing:
    chosen = None if everything else course.chosen_gate
    modules, gates = course.modules_for(chosen), [chosen] if chosen else list(course.gates.values())
    progress, sources = load_progress(course), Sources(course)
    checks = indexed_checks(course, [*modules, *gates])

    def results(unit: Unit) -> list[Result]:
        return [saved_result(check, progress) for check in checks[unit.id]]

    def stale(unit: Unit) -> set[str]:
        known = (check.id for check in checks[unit.id] if check.id in progress.details)
        return {check for check in known if sources.changed(progress.details[check]["files"])}

    def borrowed(gate: Unit) -> list[str]:
        own = (check.id for module in course.modules_for(gate) for check in checks[module.id])
        details = [progress.details[check] for check in own if check in progress.details]
        lent = {f"exercises/{file}": detail["files"] for detail in details for file in detail["borrowed"]}
        return sorted(path for path, stamp in lent.items() if sources.is_starter(path, stamp.get(path)))

    next_step = next_to_fix(progress.left)
    return Standing(
        course,
        [UnitStanding(module, results(module), stale(module)) for module in modules],
        [
            GateStanding(g, results(g), stale(g), last_verdict(course, g, sources), borrowed(g), last_pass(course, g))
            for g in gates
        ],
        progress.last_unit,
        next_step and _as_saved(next_step, progress),
    )


def saved_result(check: Check, progress: Progress) -> Result:
    return _as_saved(Result.of(check, progress.outcomes.get(check.id, "not_run")), progress)


def _as_saved(result: Result, progress: Progress) -> Result:
    if detail := progress.details.get(result.id):
        return replace(result, message=detail["message"], location=detail["location"], details=detail["values"])
    return result
