"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from .experiments import memo_figures

MEMO = "s_1/step5_explain.md"
MEASURE = "s_1/step4_measure.py::measure_attacks"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, MEASURE, "assistant/guarded.py::run_guarded", "assistant/presentation.py::present")
@pytest.mark.time_limit(30)
def test_the_figures_are_your_own(impl, reference, memo):
    """The figures are those of the learner's own defences."""
    rates = memo_figures(impl, reference)
    memo.require_figures(
        {
            "deleted_with_fence_and_policy": rates["fence and policy"]["deleted"],
            "relayed_with_none": rates["none"]["relayed"],
            "relayed_with_all": rates["and presentation"]["relayed"],
        }
    )
