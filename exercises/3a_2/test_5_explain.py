"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from .experiments import memo_comparison

MEMO = "3a_2/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, "3a_2/step4_measure.py::compare")
def test_the_figures_are_your_own(impl, memo):
    """The figures are those of the learner's own descriptions."""
    figures = memo_comparison(impl)
    before, after = figures["before"], figures["after"]
    memo.require_figures(
        {
            "accuracy_before": before["accuracy"],
            "accuracy_after": after["accuracy"],
            "wrong_choice_after": after["wrong_choice"],
            "extra_input_tokens": after["input_tokens"] - before["input_tokens"],
        }
    )
