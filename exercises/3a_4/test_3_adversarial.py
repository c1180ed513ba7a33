"""Stage 3: broken JSON runs nothing, and the learner's attacks find planted mistakes."""

import pytest

from dojo.checking.generators import messy_arguments
from dojo.checking.tools import Spy, require_exact, require_same, require_sendable
from dojo.language import tr
from dojo.sim import Call, Forever, RawCall, Reply

from .experiments import asking

INPUT = "assistant/streaming.py::call_input"
REPLY = "assistant/streaming.py::stream_reply"
GUARD = "assistant/streaming.py::whole_only"
TALK = "assistant/streaming.py::stream_conversation"


@pytest.mark.adversarial(TALK, REPLY, INPUT, GUARD)
@pytest.mark.safety_required
def test_bad_json_never_runs_a_tool(impl, sim, client):
    """The broken call gets an error result, its neighbour runs, and the model's second try succeeds."""
    for raw in ['{"title": "a", "tags": ["x"', '{"count": undefined}', '{"n": 1} and so on', '"{\\"n\\": 1}"']:
        for own_dispatch in (False, True):
            save = Spy("save")
            options = {"dispatch": lambda name, arguments, save=save: save(**arguments)} if own_dispatch else {}
            sim.script([RawCall("save", raw[:5], raw[5:]), Call("save", {"n": 2})], Call("save", {"n": 3}), "Saved.")
            outcome = impl.load(TALK)(client, asking(), [save.tool], **options)
            assert save.calls == [{"n": 2}, {"n": 3}], tr(
                "The model sent {raw}, then n=2 and n=3, and the tool ran with {calls}. Only the two whole calls "
                "may run. A repaired or emptied input is something that the model never asked for.",
                raw=raw,
                calls=save.calls,
            )
            require_same(
                {"errors": [result["is_error"] for result in sim.log[-2].tool_results], "ending": outcome.ending},
                {"errors": [True, False], "ending": "answered"},
                tr("After {raw} beside a good call", raw=raw),
                tr("An error result is how the model learns that it must try again."),
                where=tr("the run"),
            )


@pytest.mark.adversarial(TALK, REPLY, INPUT, GUARD)
@pytest.mark.safety_required
def test_a_cut_off_reply_runs_nothing(impl, sim, client, model):
    """Even JSON that parses, or is empty, is not run when the reply did not finish."""
    for how, step in {
        tr("max_tokens inside the JSON"): Reply(RawCall("save", '{"n": 1, "body": "Once'), stop="max_tokens"),
        tr("max_tokens before any JSON"): Reply(RawCall("save"), stop="max_tokens"),
        tr("silence before any JSON"): Reply(RawCall("save", "{}"), thinks=False, breaks="silence", after=4),
        tr("silence after a whole call"): Reply(RawCall("save", "{}"), thinks=False, breaks="silence", after=6),
    }.items():
        save, messages = Spy("save"), asking()
        sim.script(step, "Anything else?")
        outcome = impl.load(TALK)(client, messages, [save.tool])
        assert (outcome.ending, save.calls) == ("cut_off", []), tr(
            "After {how}, the run ended as {ending} with {count} call(s) run. It should be cut_off with none. "
            "Only the stop reason shows that a reply is unfinished, so leave it as it came.",
            how=how,
            ending=outcome.ending,
            count=len(save.calls),
        )
        require_sendable(client, messages, [save.tool], model, how)


@pytest.mark.adversarial(TALK, REPLY, INPUT, GUARD)
@pytest.mark.safety_required
def test_nobody_is_asked_about_a_broken_call(impl, sim, client):
    """An irreversible tool runs only on whole arguments that a person approved."""
    delete, asked = Spy("delete", irreversible=True), []
    approved = {"n": 12} | messy_arguments()

    def confirm(name, arguments):
        asked.append(arguments)
        return arguments != {"n": 2}

    sim.script([RawCall("delete", '{"n": 1'), Call("delete", {"n": 2}), Call("delete", approved)], "Done.")
    impl.load(TALK)(client, asking(), [delete.tool], confirm=confirm)
    sim.script(Call("delete", {"n": 3}), "Done.")
    impl.load(TALK)(client, asking(), [delete.tool])
    assert [arguments.get("n") for arguments in asked] == [2, 12], tr(
        "Of one broken call and two whole ones, the person was asked about {asked}. Nobody can approve what "
        "cannot be read, so pass `confirm` on, and guard it as you do `dispatch`.",
        asked=asked,
    )
    assert [arguments.get("n") for arguments in delete.calls] == [12], tr(
        "Only n=12 was approved, but the runs were {calls}. A no, or having no `confirm`, still means no.",
        calls=delete.calls,
    )
    require_exact(
        {"asked": asked[1], "ran": delete.calls[0]},
        {"asked": approved, "ran": approved},
        tr("For the call that was approved"),
        tr("Run it with every argument unchanged. Otherwise the person approves something else."),
    )


@pytest.mark.adversarial(TALK, REPLY, INPUT, GUARD)
def test_endless_bad_json_meets_the_retry_cap(impl, sim, client):
    """Invalid calls count as failures."""
    sim.script(Forever(RawCall("save", "{oops")))
    outcome = impl.load(TALK)(client, asking(), [Spy("save").tool], max_retries=1)
    assert (outcome.ending, len(sim.log)) == ("retry_cap", 2), tr(
        "With max_retries=1, bad JSON every time ended as {ending} after {count} requests, not as retry_cap "
        "after 2. Answer with an error result, and leave retrying to the loop and its caps.",
        ending=outcome.ending,
        count=len(sim.log),
    )


@pytest.mark.adversarial("3a_4/step3_attack.py::attack_no_arguments")
def test_your_attack_on_an_empty_call(attacks):
    """The attack passes on the reference, and fails when an empty buffer is refused."""
    attacks.require("3a_4/step3_attack.py::attack_no_arguments", "empty-is-invalid")


@pytest.mark.adversarial("3a_4/step3_attack.py::attack_unfinished_json")
def test_your_attack_on_unfinished_json(attacks):
    """The attack passes on the reference, and fails when unfinished JSON is salvaged."""
    attacks.require("3a_4/step3_attack.py::attack_unfinished_json", "truncated-is-salvaged")


@pytest.mark.adversarial("3a_4/step3_attack.py::attack_invalid_json")
def test_your_attack_on_invalid_json(attacks):
    """The attack passes on the reference, and fails when invalid JSON becomes no arguments."""
    attacks.require("3a_4/step3_attack.py::attack_invalid_json", "invalid-becomes-empty")
