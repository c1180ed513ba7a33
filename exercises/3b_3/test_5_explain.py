"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from dojo.kit.models import BUDGET_THINKING_MODEL, DEFAULT_MODEL

from .experiments import memo_rows

MEMO = "3b_3/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, "3b_3/step4_measure.py::compare_levels", "assistant/thoughts.py::chat_with_thinking")
def test_the_figures_are_your_own(impl, memo):
    """The figures are those of the learner's own comparison."""
    efforts, budgets = memo_rows(impl, DEFAULT_MODEL, ["low", "high"]), memo_rows(impl, BUDGET_THINKING_MODEL, [4096])
    memo.require_figures(
        {
            "high_accuracy": efforts["high"]["accuracy"],
            "low_thinking_tokens": efforts["low"]["thinking_tokens"],
            "high_thinking_tokens": efforts["high"]["thinking_tokens"],
            "high_cost": efforts["high"]["cost"],
            "budget_4096_thinking_tokens": budgets[4096]["thinking_tokens"],
        }
    )
