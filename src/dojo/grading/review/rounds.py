"""`dojo review`: finding what awaits a review in one learner's file, and having Claude do it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dojo.api.access import live_access
from dojo.errors import DojoError
from dojo.grading.attempt import Attempt
from dojo.grading.review.decisions import current_reviews, prepare_review_file
from dojo.grading.review.file_format import SIMULATED, Entry, read_review_file, update_entry
from dojo.grading.review.prose import Prose, reviewable_prose
from dojo.grading.rules import read_gate
from dojo.kit.models import default_model
from dojo.language import localized, tr
from dojo.terminal import paragraph


@dataclass(frozen=True)
class Awaiting:
    """A first review that is due, or the second if `entry` has a first."""

    path: Path
    entry: Entry
    prose: Prose


@dataclass(frozen=True)
class Round:
    """`done` counts only the reviews that count, which `simulated` ones do not."""

    done: int
    simulated: int
    problems: list[str]
    usd: float


def awaiting_review(attempt: Attempt, path: Path, *, cohort: bool) -> list[Awaiting]:
    """Bring the file up to date with the memo, and list what no review or ruling has settled."""
    prepare_review_file(attempt, path, cohort=cohort)
    file = read_review_file(path, attempt.unit.id)
    return [
        Awaiting(path, entry, prose)
        for name, prose in reviewable_prose(attempt).items()
        if (entry := file.entry(name, prose.hash)) and entry.ruling is None
        if not entry.has_first or (entry.rebuttal and not entry.has_second)
    ]


def review_all(queue: Sequence[Awaiting], max_usd: float | None) -> Round:
    """Have Claude do each. An outage or the cap ends the round."""
    import anthropic

    from dojo.api.connection import open_client
    from dojo.api.errors import NotSent
    from dojo.api.outages import outage
    from dojo.grading.review.reviewer import review_prose

    done, simulated, problems = 0, 0, []
    with live_access(max_usd) as access, open_client(True, max_usd) as api:
        for awaiting in queue:
            entry, earlier = awaiting.entry, len(api.exchanges)
            try:
                judgement = review_prose(api.client, awaiting.prose, entry if entry.has_first else None)
                real = access.is_real and not api.simulated
                reviewer = default_model() if real else f"{SIMULATED}: not answered by Anthropic's own API"
                # Saved at once, so that a later outage loses nothing that was paid for.
                _save(awaiting, judgement.level, judgement.reason, reviewer)
                done += real
                simulated += not real
            except (anthropic.APIError, DojoError) as error:
                stopped = str(error) if isinstance(error, NotSent) else outage(api.exchanges[earlier:])
                where = f"{awaiting.path.name}, {entry.item}"
                problems.append(tr("{where} was not reviewed. {why}", where=where, why=stopped or error))
                if stopped:
                    break
        return Round(done, simulated, problems, api.cost)


def _save(awaiting: Awaiting, level: int, reason: str, reviewer: str) -> None:
    prefix = "second_" if awaiting.entry.has_first else ""
    values: dict[str, str | int] = {"level": level, "reason": reason, "reviewer": reviewer}
    update_entry(awaiting.path, awaiting.entry, {prefix + key: value for key, value in values.items()})


def review_lines(attempt: Attempt, path: Path) -> Iterator[str]:
    """Each reviewed item with its level and reason, or with what it still needs."""
    reviews, written = current_reviews(attempt, path), reviewable_prose(attempt)
    for name, item in read_gate(attempt.unit).items.items():
        if decision := reviews.decisions.get(name):
            level = tr("level {level} of {top}", level=decision.level, top=len(item.levels))
            yield f"{localized(item.title)}: {level}" + (f" ({decision.reviewer})" if decision.reviewer else "")
            yield from paragraph(decision.reason, "  ", "  ") if decision.reason else []
        elif item.reviewed:
            state = tr("awaiting review") if name in written else tr("not answered in the memo yet")
            yield f"{localized(item.title)}: {state}"
    yield from reviews.notes
