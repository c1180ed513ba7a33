"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from dojo.checking.harness.delivery import guards
from dojo.kit.harness.service import CHANGES

MEMO = "h_2/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, "harness/review.py::review")
def test_the_figures_are_your_own(impl, reference, memo):
    """The figures are those of the learner's own guards on the seven changes."""
    measure, changes = reference.load("h_2/step4_measure.py"), list(CHANGES.values())
    chain = guards(impl)
    first, only = measure.stopped_by(changes, chain), measure.only_stopped_by(changes, chain)
    memo.require_figures(
        {
            "review_first": first["review"],
            "checks_only": only["checks"],
            "health_only": only["health"],
            "live": first["live"],
        }
    )
