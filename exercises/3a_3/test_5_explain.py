"""Stage 5: the memo is complete, and its figures are true."""

import pytest

from dojo.checking.stand_ins import ReplyMemory
from dojo.sim import Forever, Simulator

from .experiments import follow_the_plan, memo_profile

MEMO = "3a_3/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO, "3a_3/step4_measure.py::profile", "assistant/loop.py::run_conversation")
@pytest.mark.time_limit(30)
def test_the_figures_are_your_own(impl, memo):
    """The figures are those of the learner's own loop and tools."""
    sim = Simulator().script(Forever(follow_the_plan))
    with ReplyMemory(sim).in_use():
        roomy, tight = memo_profile(impl, sim, max_turns=10), memo_profile(impl, sim, max_turns=3)
    memo.require_figures(
        {"most_turns": max(roomy["turns"]), "total_tokens": roomy["tokens"], "answered_at_cap_3": tight["answered"]}
    )
