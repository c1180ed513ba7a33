"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from .inputs import fixed_runs

MEMO = "3b_5/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, "3b_5/step4_measure.py::compare", "3b_5/step4_measure.py::price", "assistant/caching.py")
def test_the_figures_are_your_own(impl, reference, memo):
    """The worked example is right, and the savings are those of the learner's own comparison."""
    savings = {name: row["saved_share"] for name, row in fixed_runs(impl, reference).items()}
    memo.require_figures({"tokens_read": 2400, "tokens_written": 5200, **savings})
