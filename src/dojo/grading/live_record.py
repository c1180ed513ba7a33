"""The record that a gate's live checks passed on the real API, and the code that it holds for."""

import datetime
import hashlib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from dojo.api.access import REAL_HOST
from dojo.course.checks import Check
from dojo.course.implementation import RESULTS_FOLDER
from dojo.course.imports import imported_files
from dojo.course.validation import read_saved
from dojo.errors import DojoError
from dojo.files import write_json
from dojo.grading.attempt import Attempt
from dojo.grading.rules import gate_checks
from dojo.language import tr


class LiveRecord(BaseModel, frozen=True):
    format: Literal[1] = 1
    gate: str
    track: str
    host: str
    model: str
    date: datetime.date
    code_hash: str


def live_checks(attempt: Attempt) -> list[Check]:
    return [check for check in gate_checks(attempt.course, attempt.unit) if check.live]


def save_record(attempt: Attempt, host: str, model: str, hashed: str) -> None:
    """`hashed` is `code_hash` from before the run, so that an edit made meanwhile earns nothing."""
    today = datetime.date.today()
    record = LiveRecord(gate=attempt.unit.id, track=attempt.track, host=host, model=model, date=today, code_hash=hashed)
    write_json(_path(attempt), record.model_dump(mode="json"))


def current_record(attempt: Attempt) -> LiveRecord | None:
    """The record for this gate, track and code. Raises DojoError, with the reason, for one that does not fit."""
    path = _path(attempt)
    if not path.exists():
        return None
    shown = attempt.course.shown(path)
    record = read_saved(path, LiveRecord, shown)
    if (record.gate, record.track, record.host) != (attempt.unit.id, attempt.track, REAL_HOST):
        raise DojoError(tr("{file} is not from a run of this gate on the real API.", file=shown))
    if record.code_hash != code_hash(attempt):
        raise DojoError(tr("The code has changed since the live pass of {date}.", date=record.date))
    return record


def _path(attempt: Attempt) -> Path:
    return attempt.implementation.folder / RESULTS_FOLDER / f"{attempt.unit.id}-{attempt.track}-live.json"


def code_hash(attempt: Attempt) -> str:
    """A hash of what the live checks target and of all that it imports, so that other work keeps the record."""
    targets = (target for check in live_checks(attempt) for target in check.targets_on(attempt.track))
    texts = {file: text.strip() for file, text in imported_files(attempt.implementation, targets).items()}
    return hashlib.sha256(ascii(sorted(item for item in texts.items() if item[1])).encode()).hexdigest()
