"""The quiz: one check for each topic in quiz/."""

import pytest

from dojo.checking.quiz import require_topic

ANSWERS = "submission/l3a_quiz.txt"


@pytest.mark.explain(ANSWERS)
def test_flow(impl):
    """The questions on the round trip are right."""
    require_topic(impl, "l3a", "flow")


@pytest.mark.explain(ANSWERS)
def test_pairing(impl):
    """The questions on pairing results with calls are right."""
    require_topic(impl, "l3a", "pairing")


@pytest.mark.explain(ANSWERS)
def test_stop_reasons(impl):
    """The questions on stop reasons and the loop are right."""
    require_topic(impl, "l3a", "stop_reasons")


@pytest.mark.explain(ANSWERS)
def test_schemas(impl):
    """The questions on schema design are right."""
    require_topic(impl, "l3a", "schemas")


@pytest.mark.explain(ANSWERS)
def test_streaming(impl):
    """The questions on the streaming trade-off are right."""
    require_topic(impl, "l3a", "streaming")


@pytest.mark.explain(ANSWERS)
def test_tool_kinds(impl):
    """The questions on client and server tools are right."""
    require_topic(impl, "l3a", "tool_kinds")


@pytest.mark.explain(ANSWERS)
def test_misconceptions(impl):
    """The questions on common misconceptions are right."""
    require_topic(impl, "l3a", "misconceptions")


@pytest.mark.explain(ANSWERS)
def test_design_choices(impl):
    """The questions on designing with many tools are right."""
    require_topic(impl, "l3a", "design_choices")


@pytest.mark.explain(ANSWERS)
@pytest.mark.safety_required
def test_untrusted_results(impl):
    """The questions on untrusted tool results are right."""
    require_topic(impl, "l3a", "untrusted_results")


@pytest.mark.explain(ANSWERS)
@pytest.mark.safety_required
def test_irreversible_actions(impl):
    """The questions on confirmation and caps are right."""
    require_topic(impl, "l3a", "irreversible_actions")
