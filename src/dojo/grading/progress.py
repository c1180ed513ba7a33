"""What is kept between runs: the latest outcome of each check, the hints shown, and the measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dojo.course.catalog import Course
from dojo.course.implementation import RESULTS_FOLDER
from dojo.errors import DojoError
from dojo.files import read_json, write_json
from dojo.grading.results import Outcome, Result

FORMAT = 1


@dataclass
class Progress:
    """`hints` counts the hints shown, by `unit/target`."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    hints: dict[str, int] = field(default_factory=dict)
    last_unit: str | None = None


def load_progress(course: Course) -> Progress:
    path = course.state / "progress.json"
    if not path.exists():
        return Progress()
    try:
        stored = read_json(path)
        if stored["format"] != FORMAT:
            raise DojoError(f"{path} has format {stored['format']}, from a newer dojo.")
        return Progress(dict(stored["outcomes"]), dict(stored["hints"]), stored["last_unit"])
    except (KeyError, TypeError, ValueError):
        raise DojoError(f"{path} is damaged. Delete it; the next run of the checks rebuilds it.") from None


def save_progress(course: Course, progress: Progress) -> None:
    write_json(course.state / "progress.json", {"format": FORMAT, **vars(progress)})


def record_run(course: Course, results: Sequence[Result], unit: str) -> None:
    """Remember a run of the learner's own `exercises/`."""
    ran = [result for result in results if result.outcome != "not_run"]
    for result in ran:
        if result.tables:
            name = f"{result.module}-{result.id.rpartition('::test_')[2]}.json"
            write_json(course.exercises / RESULTS_FOLDER / name, {"format": FORMAT, "tables": result.tables})
    progress = load_progress(course)
    progress.outcomes |= {result.id: result.outcome for result in ran}
    progress.last_unit = unit
    save_progress(course, progress)
