"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from .experiments import memo_rows

MEMO = "3a_5/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, "3a_5/step4_measure.py::measure_budget", "assistant/web_search.py::research")
def test_the_figures_are_your_own(impl, memo):
    """The figures are those of the learner's own research mode."""
    rows = memo_rows(impl)
    accuracies = {f"accuracy_at_{uses}": rows[uses]["accuracy"] for uses in (1, 3)}
    memo.require_figures({**accuracies, "searches_at_5": rows[5]["searches"]})
