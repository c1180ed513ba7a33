"""What is kept between runs: the latest result of each check, the hints shown, and the measurements."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypedDict

from dojo.course.catalog import Course, Unit
from dojo.course.checks import TRACKS
from dojo.course.implementation import RESULTS_FOLDER
from dojo.errors import DojoError
from dojo.files import read_json, write_json
from dojo.language import tr
from dojo.running.results import Outcome, Result
from dojo.running.sources import Sources

FORMAT = 1
_KEPT_OF_WHAT_IS_LEFT = ("id", "module", "stage", "safety_required", "outcome", "location")


class Detail(TypedDict):
    """`files` holds the digests of the files that the result rests on, as they were. `values` are its `details`."""

    message: str | None
    location: str | None
    borrowed: list[str]
    files: dict[str, str]
    values: list[str]


@dataclass
class Progress:
    """`hints` counts the hints shown, by `unit/target`. `left` is what the last run left to fix, in order."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    hints: dict[str, int] = field(default_factory=dict)
    last_unit: str | None = None
    details: dict[str, Detail] = field(default_factory=dict)
    left: list[Result] = field(default_factory=list)


def load_progress(course: Course) -> Progress:
    path = course.state / "progress.json"
    if not path.exists():
        return Progress()
    advice = tr("Delete it; the next run of the checks rebuilds it.")
    try:
        stored = read_json(path)
        if stored["format"] != FORMAT:
            raise DojoError(tr("{path} has format {format}, from a newer dojo.", path=path, format=stored["format"]))
        details = {
            check: Detail(
                message=d["message"],
                location=d["location"],
                borrowed=d["borrowed"],
                files=dict(d["files"]),
                values=list(d.get("values", [])),
            )
            for check, d in stored.get("details", {}).items()
        }
        left = [Result(**result) for result in stored.get("left", [])]
        return Progress(dict(stored["outcomes"]), dict(stored["hints"]), stored["last_unit"], details, left)
    except DojoError as error:
        raise DojoError(f"{error} {advice}") from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise DojoError(tr("{path} is damaged. {advice}", path=path, advice=advice)) from None


def save_progress(course: Course, progress: Progress) -> None:
    left = [{name: getattr(result, name) for name in _KEPT_OF_WHAT_IS_LEFT} for result in progress.left]
    write_json(course.state / "progress.json", {"format": FORMAT, **vars(progress), "left": left})


def record_run(course: Course, results: Sequence[Result], unit: str, left: Sequence[Result] | None = None) -> None:
    """Remember a run of the learner's own `exercises/`. `left` is what to fix, if not all that did not pass."""
    ran = [result for result in results if result.outcome != "not_run"]
    keep_evidence(course, ran)
    progress = load_progress(course)
    sources = Sources(course)
    for result in ran:
        earlier = progress.details.get(result.id)
        # A gate borrows nothing, so it cannot judge a module's check that needs a borrowed file.
        if unit in course.gates and result.outcome == "todo" and earlier and earlier["borrowed"]:
            continue
        progress.outcomes[result.id] = result.outcome
        files = sources.stamp(_rests_on(course, result))
        progress.details[result.id] = Detail(
            message=result.message,
            location=result.location,
            borrowed=result.borrowed,
            files=files,
            values=result.details,
        )
    progress.left = [result for result in (ran if left is None else left) if result.outcome in ("failed", "todo")]
    progress.last_unit = unit
    save_progress(course, progress)


def keep_evidence(course: Course, results: Sequence[Result]) -> None:
    """Save the measurements and conversations, for the report."""
    for result in results:
        if result.tables:
            write_json(tables_path(course, result), {"format": FORMAT, "tables": result.tables})
        _keep_traces(traces_path(course, result), result)


def forget(progress: Progress, files: Collection[str]) -> None:
    """Drop the results and the hints that were about these files of `exercises/`."""
    paths = {f"exercises/{file}" for file in files}
    for check in [check for check, detail in progress.details.items() if paths & detail["files"].keys()]:
        progress.outcomes.pop(check, None)
        del progress.details[check]
    progress.hints = {k: n for k, n in progress.hints.items() if k.partition("/")[2].partition("::")[0] not in files}
    progress.left = []


def strike_off(course: Course, checks: Collection[str]) -> None:
    """These are no longer left to fix, although no run has said so."""
    progress = load_progress(course)
    left = [result for result in progress.left if result.id not in checks]
    if left != progress.left:
        save_progress(course, replace(progress, left=left))


def tables_path(course: Course, result: Result) -> Path:
    return course.exercises / RESULTS_FOLDER / _file_name(result)


def history_path(course: Course, gate: Unit) -> Path:
    return course.exercises / RESULTS_FOLDER / f"{gate.id}-history.json"


def traces_path(course: Course, result: Result) -> Path:
    """Not among the results that are handed in, since a conversation may quote the learner's own documents."""
    return course.state / "traces" / _file_name(result)


def _file_name(result: Result) -> str:
    return f"{result.module}-{result.id.rpartition('::test_')[2]}.json"


def _keep_traces(path: Path, result: Result) -> None:
    if result.traces:
        write_json(path, {"format": FORMAT, "mode": result.mode, "traces": result.traces})
    else:
        # An earlier conversation would be read as the story of this result.
        with suppress(OSError):
            path.unlink()


def _rests_on(course: Course, result: Result) -> list[str]:
    check = course.check(result.id)
    targets = [target for track in TRACKS for target in check.targets_on(track)] if check else []
    files = [*(target.partition("::")[0] for target in targets), *result.borrowed]
    return [result.id.partition("::")[0], *(f"exercises/{file}" for file in files)]
