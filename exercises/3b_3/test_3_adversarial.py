"""Stage 3: the course attacks the learner's code, and the learner attacks planted mistakes."""

import pytest

from dojo.checking.errors import raises
from dojo.checking.tools import require_same
from dojo.kit.models import BUDGET_THINKING_MODEL, DEFAULT_MODEL
from dojo.language import tr
from dojo.sim import Call, Redacted, Thinking

from .experiments import TOOL, request_for

BUDGET = "assistant/thinking.py::with_budget"
EFFORT = "assistant/thinking.py::with_effort"
LEVEL = "assistant/thinking.py::with_thinking"
READ = "assistant/thoughts.py::read_thoughts"
REPLAY = "assistant/thoughts.py::replay"
CHAT = "assistant/thoughts.py::chat_with_thinking"


@pytest.mark.adversarial(READ, REPLAY)
@pytest.mark.vcr
def test_a_saved_redacted_reply(impl, sim, client):
    """A saved reply with a redacted block is logged without its data, and sent back with it."""
    sim.script([Thinking("Start with hall 1."), Redacted(), "There are 200 trays."])
    request = request_for(DEFAULT_MODEL, thinking={"type": "adaptive", "display": "summarized"})
    reply = client.messages.create(**request)
    logged = impl.load(READ)(reply)
    assert reply.content[1].data not in repr(logged) and logged.redacted == 1, tr(
        "A redacted block should be counted, and its data kept out of the log: it is encrypted, and no use to a reader."
    )
    messages = [*request["messages"], impl.load(REPLAY)(reply), {"role": "user", "content": "And tomorrow?"}]
    sim.client().messages.create(**{**request, "messages": messages})
    require_same(
        [block["type"] for block in sim.log[-1].request["messages"][1]["content"]],
        [block.type for block in reply.content],
        tr("In the next request"),
        tr("Send every block back, also those that you cannot read."),
        where="block_types",
    )


@pytest.mark.adversarial(CHAT, REPLAY, LEVEL, EFFORT, BUDGET)
def test_redacted_thinking_survives_a_tool_call(impl, sim, client):
    """A reply is only redacted thinking and a call. The result's request must carry both, in either form."""
    for model in (DEFAULT_MODEL, BUDGET_THINKING_MODEL):
        sim.script([Redacted(), Call("count_trays")], "There are 200.")
        messages = [{"role": "user", "content": "How many trays?"}]
        reply = impl.load(CHAT)(client, messages, "low", model=model, tools=[TOOL])
        result = {"type": "tool_result", "tool_use_id": reply.content[-1].id, "content": "200"}
        messages.append({"role": "user", "content": [result]})
        impl.load(CHAT)(client, messages, "low", model=model, tools=[TOOL])
        require_same(
            [block["type"] for block in sim.log[-1].request["messages"][1]["content"]],
            [block.type for block in reply.content],
            tr("In the second request to {model}", model=model),
            tr("Without its redacted block the model loses the reasoning behind its call, often with no error."),
            where="block_types",
        )


@pytest.mark.adversarial(BUDGET, EFFORT)
def test_a_budget_does_not_go_with_a_forced_tool(impl, client):
    """The conflict is caught before sending, and the choices that force nothing still work."""
    for target, setting in [(BUDGET, 2048), (EFFORT, "low")]:
        for choice in (
            {"type": "any"},
            {"type": "tool", "name": "count_trays"},
            {"type": "any", "disable_parallel_tool_use": True},
        ):
            with raises(
                ValueError,
                tr("A budget with the tool choice {choice}", choice=choice),
                tr("It is a 400 on just those turns."),
            ):
                impl.load(target)(request_for(BUDGET_THINKING_MODEL, tools=[TOOL], tool_choice=choice), setting)
        for choice in ({"type": "auto"}, {"type": "none"}):
            request = request_for(BUDGET_THINKING_MODEL, tools=[TOOL], tool_choice=choice)
            client.messages.create(**impl.load(target)(request, setting))


@pytest.mark.adversarial("3b_3/step3_attack.py::attack_redacted")
def test_your_attack_on_redacted_thinking(attacks):
    """The attack passes on the reference, and fails on code that drops redacted blocks."""
    attacks.require("3b_3/step3_attack.py::attack_redacted", "redacted-dropped")


@pytest.mark.adversarial("3b_3/step3_attack.py::attack_budget")
def test_your_attack_on_the_budget(attacks):
    """The attack passes on the reference, and fails on code that leaves max_tokens alone."""
    attacks.require("3b_3/step3_attack.py::attack_budget", "budget-does-not-fit")


@pytest.mark.adversarial("3b_3/step3_attack.py::attack_another_model")
def test_your_attack_on_another_model(attacks):
    """The attack passes on the reference, and fails on code that has one form for every model."""
    attacks.require("3b_3/step3_attack.py::attack_another_model", "adaptive-for-all")
