"""A learner's passes of a gate, and the delayed check that follows the first."""

import datetime
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from dojo.course.catalog import Course, Unit
from dojo.course.validation import read_saved
from dojo.files import write_json
from dojo.language import Language, current_language, tr_in
from dojo.running.progress import history_path

_OPENS_AFTER = datetime.timedelta(days=7)
_DUE_WITHIN = datetime.timedelta(days=14)


class Pass(BaseModel, frozen=True):
    date: datetime.date
    verdict: Literal["provisional", "passed"]
    track: str
    score: float
    quiz_form: str | None
    submission_hash: str


class History(BaseModel):
    """`passes` holds the first run to reach each verdict on each track. A later failure removes nothing."""

    format: Literal[1] = 1
    passes: list[Pass] = []
    delayed_check_taken: datetime.date | None = None


@dataclass(frozen=True)
class DelayedCheck:
    gate: str
    state: Literal["waiting", "due", "overdue", "done"]
    opens: datetime.date
    closes: datetime.date

    @property
    def is_due(self) -> bool:
        return self.state in ("due", "overdue")

    def describe(self, lang: Language | None = None) -> str:
        language = lang or current_language()
        if self.state == "done":
            return tr_in(language, "The delayed check of {gate} is done.").format(gate=self.gate)
        line = tr_in(language, "Delayed check, {opens} to {closes}").format(opens=self.opens, closes=self.closes)
        return f"{line}: dojo quiz {self.gate} --delayed"


def load_history(course: Course, gate: Unit) -> History:
    path = history_path(course, gate)
    return read_saved(path, History) if path.exists() else History()


def save_history(course: Course, gate: Unit, history: History) -> None:
    write_json(history_path(course, gate), history.model_dump(mode="json"))


def record_pass(course: Course, gate: Unit, new: Pass) -> None:
    history = load_history(course, gate)
    if all((old.verdict, old.track) != (new.verdict, new.track) for old in history.passes):
        history.passes.append(new)
        save_history(course, gate, history)


def delayed_check(course: Course, gate: Unit, today: datetime.date | None = None) -> DelayedCheck | None:
    """Where the delayed check stands, or None before a pass and for a gate with no quiz."""
    history = load_history(course, gate)
    quizzed = [earlier.date for earlier in history.passes if earlier.quiz_form]
    if not quizzed:
        return None
    opens, closes = min(quizzed) + _OPENS_AFTER, min(quizzed) + _DUE_WITHIN
    today = today or datetime.date.today()
    if history.delayed_check_taken:
        return DelayedCheck(gate.id, "done", opens, closes)
    return DelayedCheck(gate.id, "waiting" if today < opens else "due" if today <= closes else "overdue", opens, closes)
