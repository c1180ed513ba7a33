"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from .experiments import memo_figures

MEMO = "3a_6/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, "3a_6/step4_measure.py::measure_choice")
def test_the_figures_are_your_own(impl, memo):
    """The figures are those of the learner's own measurement."""
    figures = memo_figures(impl)
    memo.require_figures(
        {
            "tokens_with_5": figures[5]["mean_input_tokens"],
            "tokens_with_18": figures[18]["mean_input_tokens"],
            "off_role_with_18": figures[18]["off_role"],
        }
    )
