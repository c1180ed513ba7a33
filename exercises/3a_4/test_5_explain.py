"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from .experiments import memo_rows

MEMO = "3a_4/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(
    MEMO,
    "3a_4/step1_baseline.py::record_arrivals",
    "3a_4/step4_measure.py::first_usable",
    "3a_4/step4_measure.py::summarise",
)
def test_the_figures_are_your_own(impl, memo):
    """The figures are those of the learner's own logger."""
    rows = memo_rows(impl)
    bursts = {f"{mode}_bursts": row["bursts"] for mode, row in rows.items()}
    memo.require_figures({**bursts, "fragments_to_title": rows["eager"]["fragments_to_title"]})
