"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from .inputs import fixed_run

MEMO = "3b_4/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, "3b_4/step4_measure.py::compare_citations", "assistant/grounding.py::document_blocks")
def test_the_figures_are_your_own(impl, reference, monkeypatch, memo):
    """The worked example is right, and the token counts are those of the learner's own comparison."""
    rows = fixed_run(impl, reference, monkeypatch)
    memo.require_figures(
        {
            "file_start": 400 + 25,
            "file_end": 400 + 60,
            "input_tokens_on": rows["on"]["input_tokens"],
            "input_tokens_off": rows["off"]["input_tokens"],
        }
    )
