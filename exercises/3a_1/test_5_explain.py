"""Stage 5: the memo is complete, and its figures are true."""

import random

import pytest

from dojo.kit.models import DEFAULT_MODEL
from dojo.sim import Simulator

from .experiments import answered_request, memo_comparison

MEMO = "3a_1/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, "3a_1/step4_measure.py::compare", "3a_1/step1_baseline.py::round_trip")
def test_the_figures_are_your_own(impl, reference, memo):
    """The statuses are those that the experiments get, and the tokens are those of the learner's own requests."""
    experiments = reference.load("3a_1/step3_attack.py")
    client, request = Simulator().client(), answered_request(DEFAULT_MODEL, random.Random(0))
    figures = memo_comparison(impl)
    memo.require_figures(
        {
            "unknown_id_status": experiments.try_unknown_id(client, request)[0],
            "swapped_ids_status": experiments.try_swapped_ids(client, request)[0],
            "tool_input_tokens": figures["tool"]["input_tokens"],
            "prompt_input_tokens": figures["prompt"]["input_tokens"],
        }
    )
