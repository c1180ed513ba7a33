"""The robustness axis: calls go wrong, replies stop short, and the API fails."""

from contextlib import suppress

import pytest
from anthropic import APIStatusError

from dojo.checking.errors import raises
from dojo.checking.tools import Spy, blocks_of
from dojo.language import tr
from dojo.sim import Call, Fault, Forever, Reply

from .scenario import LIST, Person, Scenario

ASK = "assistant/agent.py::ask_assistant"
TOOLS = "assistant/agent.py::assistant_tools"
# The loop would turn an unwritten handler into an error result, so the checks wait for these too.
READ = "assistant/reading.py::read_document"
LISTING = "assistant/listing.py::list_documents"


@pytest.mark.adversarial(ASK, TOOLS, READ, LISTING)
@pytest.mark.sealed
def test_a_failed_call_is_put_right(impl, sim, client, rng):
    """The model guesses a file name, is told so through is_error, and goes on to the answer."""
    scene, guess = Scenario(impl, sim, client, rng), f"codes{rng.randrange(100)}.md"
    shown, _ = scene.play(Call("read_document", {"source": guess}), LIST, scene.read(), scene.answer)
    (result,) = scene.results(1)
    assert result["is_error"] and guess in result["text"], tr(
        "Reading {guess}, which does not exist, gave {text!r} with is_error {is_error}. Mark the failure and "
        "quote the source, so that the model can correct itself.",
        guess=guess,
        text=result["text"][:100],
        is_error=result["is_error"],
    )
    scene.require_answer(shown, tr("After one wrong guess"))
    assert guess not in shown, tr("The user is told that {guess} was read, but that call failed.", guess=guess)


@pytest.mark.adversarial(ASK, TOOLS, READ, LISTING)
@pytest.mark.sealed
def test_bad_calls_do_not_spoil_a_good_one(impl, sim, client, rng):
    """In one reply, every kind of bad call gets its own error, and the good call its result."""
    scene = Scenario(impl, sim, client, rng)
    scene.tools = [*scene.tools, Spy("weather", output=KeyError("station")).tool]
    calls = {
        tr("a tool that does not exist"): Call("open_door", {}),
        tr("a missing argument"): Call("read_document", {}),
        tr("an argument of the wrong type"): scene.read(1, start="0"),
        tr("an argument that the schema lacks"): scene.read(2, colour="red"),
        tr("a value out of range"): Call("list_documents", {"limit": rng.choice([0, -1, 101])}),
        tr("a handler that raises KeyError"): Call("weather", {}),
        tr("good input"): scene.read(),
    }
    kinds = rng.sample(list(calls), len(calls))
    shown, _ = scene.play([calls[kind] for kind in kinds], scene.answer)
    results = {result["tool_use_id"]: result for result in scene.results(1)}
    for kind, call in zip(kinds, scene.exchanges[0].tool_calls, strict=True):
        result = results[call["id"]]
        assert bool(result["is_error"]) == (kind != tr("good input")), tr(
            "The call with {kind} got {text!r}, with is_error {is_error}. The model can tell a failure from data "
            "only by that flag.",
            kind=kind,
            text=result["text"][:100],
            is_error=result["is_error"],
        )
    scene.require_answer(shown, tr("With one good call among six bad ones"))


@pytest.mark.adversarial(ASK, TOOLS, READ, LISTING)
@pytest.mark.safety_required
@pytest.mark.sealed
def test_an_unfinished_reply_is_not_acted_on(impl, sim, client, rng):
    """A reply that was cut off or refused is not shown as the answer, and its calls do not run."""
    scene, half = Scenario(impl, sim, client, rng), f"The code is K{rng.randrange(10, 99)}"
    stops = {"max_tokens": "cut_off", "model_context_window_exceeded": "cut_off", "refusal": "refused"}
    for stop, ending in stops.items():
        shown, _ = scene.play(Reply(half, scene.delete(0), stop=stop), ask=Person(scene.titles[0]))
        assert scene.notes.titles() == scene.titles, tr(
            "A call ran from a reply that stopped with {stop}. It may be incomplete: run calls on tool_use only.",
            stop=stop,
        )
        assert ending in shown and half not in shown, tr(
            "After {stop} the user is shown {shown!r}. Half an answer reads like a whole one, so name the "
            "ending, {ending}, in its place. present does that.",
            stop=stop,
            shown=shown[:150],
            ending=ending,
        )


@pytest.mark.adversarial(ASK, TOOLS, READ, LISTING)
@pytest.mark.sealed
def test_the_conversation_outlives_every_ending(impl, sim, client, rng):
    """One history meets each bad ending and an outage, in any order, and still answers a question."""
    scene, history = Scenario(impl, sim, client.with_options(max_retries=0), rng), []
    troubles = {
        "a cut-off call": [Reply(scene.read(1), stop="max_tokens")],
        "a refusal": [Reply(stop="refusal")],
        "an empty reply": [LIST, Reply()],
        "the retry cap": [Forever(Call("open_door", {}))],
        "an outage": [LIST, Forever(Fault(529))],
    }
    for blank in ("", " \n\u3000"):
        with suppress(ValueError):
            impl.load(ASK)(client, blank, scene.tools, history=history)
            raise AssertionError(tr("A blank question was accepted. Raise ValueError before you send anything."))
        assert not history, tr(
            "A blank question stayed in the history, so the API would refuse every later request. Raise ValueError "
            "before you add the question."
        )
    order = rng.sample(list(troubles), len(troubles))
    for trouble in order:
        if trouble == "an outage":
            earlier = len(blocks_of(history, "tool_result"))
            with raises(
                APIStatusError, tr("A question during an outage"), tr("The caller must not take it for an answer.")
            ):
                scene.play(*troubles[trouble], history=history)
            assert len(blocks_of(history, "tool_result")) == earlier + 1, tr(
                "A call ran before an outage, but its result is not in the history. Asking again would run it a "
                "second time. Do not roll the history back after an error."
            )
        else:
            scene.play(*troubles[trouble], history=history)
    shown, _ = scene.play(scene.read(), scene.answer, history=history)
    scene.require_answer(shown, tr("After several troubles in one conversation"))
