"""Which review file is a learner's, and what it says about their prose as it stands."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dojo.errors import DojoError
from dojo.files import read_text, write_text
from dojo.grading.attempt import Attempt
from dojo.grading.live_record import current_record
from dojo.grading.review.file_format import (
    Entry,
    blank_acceptance,
    blank_entry,
    blank_file,
    place,
    read_review_file,
    update_entry,
)
from dojo.grading.review.prose import reviewable_prose
from dojo.language import localized, tr

REVIEWS_FOLDER = "submission/reviews"


@dataclass(frozen=True)
class Decision:
    """The level that stands for one item. `contested` means that a rebuttal awaits its second review."""

    level: int
    reason: str
    reviewer: str
    stage: Literal["first", "second", "ruling"]
    prose_hash: str
    contested: bool = False


@dataclass(frozen=True)
class Reviews:
    """`accepted_live` holds the code hashes of the live records that the grader accepts."""

    decisions: dict[str, Decision] = field(default_factory=dict)
    accepted_live: frozenset[str] = frozenset()
    notes: list[str] = field(default_factory=list)

    @property
    def levels(self) -> dict[str, int]:
        return {name: decision.level for name, decision in self.decisions.items()}


def review_file(folder: Path, learner: str, gate: str) -> Path:
    """A learner's file in a grader's folder of reviews."""
    return folder / f"{learner}.{gate}.toml"


def own_review_file(attempt: Attempt) -> Path:
    return attempt.implementation.folder / REVIEWS_FOLDER / f"{attempt.unit.id}.toml"


def choose_review_file(attempt: Attempt, folder: Path | None) -> Path | None:
    """The file that counts outside a cohort, where `folder` is what `--reviews` names."""
    if folder is None:
        return own_review_file(attempt) if attempt.is_own else None
    if not folder.is_dir():
        raise DojoError(tr("--reviews={folder}: there is no such folder.", folder=folder))
    work = attempt.implementation.folder
    named = review_file(folder, (work.parent if work.name == "exercises" else work).name, attempt.unit.id)
    only = folder / f"{attempt.unit.id}.toml"
    return only if only.exists() and not named.exists() else named


def current_reviews(attempt: Attempt, path: Path) -> Reviews:
    file = read_review_file(path, attempt.unit.id)
    decisions, notes = {}, []
    for name, prose in reviewable_prose(attempt).items():
        entry, top = file.entry(name, prose.hash), len(prose.item.levels)
        title = localized(prose.item.title)
        decision = entry and _decide(entry)
        if entry and decision and decision.level > top:
            key = {"first": "level", "second": "second_level", "ruling": "ruling"}[decision.stage]
            where = place(path, "review", file.review.index(entry), key)
            notes.append(tr("{where}: the levels of {item} go from 0 to {top}.", where=where, item=name, top=top))
        elif decision:
            decisions[name] = decision
        elif entry and entry.level is not None:
            notes.append(tr('The review of "{item}" is simulated, so it does not count.', item=title))
        elif any(earlier.item == name and _decide(earlier) for earlier in file.review):
            notes.append(tr('The prose of "{item}" has changed since its review.', item=title))
    return Reviews(decisions, frozenset(live.code_hash for live in file.live if live.accepted), notes)


def _decide(entry: Entry) -> Decision | None:
    if entry.ruling is not None:
        return Decision(entry.ruling, entry.ruling_reason, "grader", "ruling", entry.prose_hash)
    if entry.has_second and entry.second_level is not None:
        return Decision(entry.second_level, entry.second_reason, entry.second_reviewer, "second", entry.prose_hash)
    if entry.has_first and entry.level is not None:
        return Decision(entry.level, entry.reason, entry.reviewer, "first", entry.prose_hash, bool(entry.rebuttal))
    return None


def prepare_review_file(attempt: Attempt, path: Path, *, cohort: bool = True) -> list[str]:
    """Add a blank entry for each item's present prose, and in a cohort for the live record. Nothing is replaced.

    In a cohort, the rebuttals that the learner handed in are copied too. Returns why any of those could not be.
    Raises DojoError if the file is broken.
    """
    file = read_review_file(path, attempt.unit.id)
    prose = reviewable_prose(attempt)
    added = [blank_entry(name, part) for name, part in prose.items() if not file.entry(name, part.hash)]
    # The scorecard says what is wrong with a record that does not fit.
    with contextlib.suppress(DojoError):
        record = current_record(attempt) if cohort else None
        if record and all(live.code_hash != record.code_hash for live in file.live):
            added.append(blank_acceptance(record))
    if added:
        start = read_text(path).rstrip("\n") + "\n" if path.exists() else blank_file(attempt.unit.id)
        write_text(path, start + "".join(added))
    return list(_copy_rebuttals(attempt, path)) if cohort else []


def _copy_rebuttals(attempt: Attempt, path: Path) -> Iterator[str]:
    """Of the review file that a learner hands in, only a rebuttal of the grader's own first review is taken.

    A learner may have renamed the file or put it elsewhere, so any file that could be it is read.
    """
    folder, gate = attempt.implementation.folder, attempt.unit.id
    for handed_in in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = handed_in.relative_to(folder).as_posix().lower()
        if not (re.search("review|rebuttal", name) or (".toml" in name and gate in name)) or name.endswith(".py"):
            continue
        if any(other in name for other in attempt.course.gates if other != gate) and gate not in name:
            continue
        try:
            entries = [entry for entry in read_review_file(handed_in, gate).review if entry.rebuttal]
        except DojoError as error:
            yield tr("A review file was handed in, but no rebuttal could be read from it. {error}", error=error)
            continue
        for own in entries:
            entry = read_review_file(path, gate).entry(own.item, own.prose_hash)
            if not (entry and entry.has_first and own.reason.split() == entry.reason.split()):
                yield tr(
                    "The rebuttal of {item} was not taken, because it answers another review than the grader's.",
                    item=own.item,
                )
            elif not entry.rebuttal:
                update_entry(path, entry, {"rebuttal": own.rebuttal})
