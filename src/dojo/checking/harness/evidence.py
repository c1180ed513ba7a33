"""Requiring that the documents of the harness track are complete, and that a rerun confirms them."""

import json
from collections.abc import Iterable
from itertools import islice

from dojo.checking.harness import design, drill, ledger, log
from dojo.checking.harness.delivery import Outcome
from dojo.course.tree import Tree
from dojo.errors import DojoError
from dojo.kit.harness.tasks import summarize_notes
from dojo.language import tr

_MOST_FAULTS = 5


def _require_none(faults: Iterable[str], why: str) -> None:
    if found := list(islice(faults, _MOST_FAULTS)):
        raise AssertionError("\n".join([*found, why]))


def require_design(tree: Tree) -> None:
    text = tree.implementation.source(design.FILE).text
    _require_none(design.design_faults(tree, text), tr("The next person will trust this page, not read the code."))


def require_ledger(tree: Tree) -> None:
    text = tree.implementation.source(ledger.FILE).text
    why = tr("A ledger is worth something only if a rerun confirms it. An honest failed row is accepted.")
    _require_none(ledger.ledger_faults(tree, text), why)
    ledger.require_observations(text)


def require_drill(tree: Tree, reference: Tree) -> None:
    """The verdicts that count are the reference's, so a generous `judge` or `score` cannot improve them."""
    try:
        saved = json.loads(tree.implementation.source(drill.FILE).text)
    except (ValueError, RecursionError) as error:
        raise DojoError(
            tr("{file} is not valid JSON: {error}. Run: dojo harness drill", file=drill.FILE, error=error)
        ) from None
    true = json.loads(json.dumps(drill.run_drill(tree, summarize_notes(), judges=reference)))
    faults = (
        tr("{file} differs from a rerun at {at}.", file=drill.FILE, at=at) for at in drill.differences(saved, true)
    )
    _require_none(faults, tr("Evidence must come from the code as it is now. Record it again with: dojo harness drill"))


def require_log(tree: Tree, outcomes: dict[str, Outcome]) -> None:
    text = tree.implementation.source(log.FILE).text
    _require_none(log.log_faults(text, outcomes), tr("A log is evidence only while a rerun confirms it."))
    log.require_diagnoses(text)
