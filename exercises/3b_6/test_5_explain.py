"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from .experiments import memo_rows

MEMO = "3b_6/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, "3b_6/step4_measure.py::compare", "assistant/analyst.py::Analyst")
def test_the_figures_are_your_own(impl, memo):
    """The figures are those of the learner's own comparison."""
    rows = memo_rows(impl, ["small", "large", "broken"])
    tokens = {
        f"{task}_{way}_tokens": rows[task][way]["input_tokens"]
        for task in ("small", "large")
        for way in ("code", "text")
    }
    memo.require_figures({**tokens, "broken_runs": rows["broken"]["code"]["runs"]})
