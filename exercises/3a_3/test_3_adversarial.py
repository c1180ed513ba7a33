"""Stage 3: runaway models and interruptions attack the learner's loop, and the learner attacks planted mistakes."""

import pytest
from anthropic import APIStatusError

from dojo.checking.errors import raises
from dojo.checking.tools import Spy, blocks_of, words_in
from dojo.kit.library import NoteStore
from dojo.kit.models import ALWAYS_THINKING_MODEL, WEB_SEARCH_NAME, WEB_SEARCH_TYPE
from dojo.kit.tools import Tool
from dojo.language import tr
from dojo.sim import Call, Fault, Reply, Search

from .conversation import Conversation

LOOP = "assistant/loop.py::run_conversation"
RUN_TOOLS = "assistant/dispatch.py::run_tools"
WEB = Tool({"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME})
LOOK, BROKEN = Call("look"), Call("broken")
PAUSE = Reply("Searching.", Search("basil"), stop="pause_turn")
NO_SCHEMA = Reply(LOOK, stop="schema_enforcement_failed")
# Far past any cap, but with an end, so that a loop without one gets a message instead of hanging.
ENDLESS = 25


@pytest.fixture
def talk(impl, sim, client, model):
    return Conversation(impl, sim, client, model)


def two_tools():
    return [Spy("look").tool, Spy("broken", TimeoutError("No response.")).tool]


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
@pytest.mark.safety_required
def test_endless_calls_meet_the_turn_cap(talk, rng):
    """A model that never finishes is stopped, and one that finishes on the last turn is not."""
    for options in ({"max_turns": 2}, {"max_turns": 1}, {"max_turns": rng.randrange(3, 7)}, {}):
        spy, cap = Spy("look"), options.get("max_turns", 10)
        run = talk.run if cap == 2 else talk.run_long
        run([["Let me check.", LOOK]] * ENDLESS, [spy.tool], **options)
        why = tr("The cap counts requests, and 'Let me check.' must not pass for an answer.")
        talk.require("turn_cap", cap, tr("With max_turns={cap} and a model that always calls a tool", cap=cap), why)
        assert len(spy.calls) == cap - 1, tr(
            "With max_turns={cap} the tool ran {count} time(s), not {cap2}. Run no call of the last reply: they "
            "would have effects that the model never hears of.",
            cap=cap,
            count=len(spy.calls),
            cap2=cap - 1,
        )
        run([*[LOOK] * (cap - 1), "Done."], [spy.tool], **options)
        talk.require(
            "answered",
            cap,
            tr("With max_turns={cap} and an answer on that very turn", cap=cap),
            tr("It is within the cap."),
        )


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
@pytest.mark.safety_required
def test_pauses_and_retries_count_as_turns(talk):
    """No stop reason gets round the turn cap."""
    for stop, step in {"pause_turn": PAUSE, "schema_enforcement_failed": NO_SCHEMA}.items():
        options = {"max_turns": 4, "max_retries": 99, "model": ALWAYS_THINKING_MODEL}
        run = talk.run if step is PAUSE else talk.run_long
        run([step] * ENDLESS, [WEB, *two_tools()], **options)
        talk.require(
            "turn_cap",
            4,
            tr("With max_turns=4 and endless {stop}", stop=stop),
            tr("Every request is a turn, and is paid for."),
        )
        run([step] * 3 + ["Done."], [WEB, *two_tools()], **options)
        talk.require(
            "answered",
            4,
            tr("With max_turns=4, {stop} three times and an answer", stop=stop),
            tr("It is within the cap."),
        )


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
@pytest.mark.safety_required
def test_a_tool_that_always_throws_is_given_up(talk, rng):
    """Failures in a row meet the retry cap, or else the turn cap. A model that recovers in time goes on."""
    for options in ({"max_retries": 0}, {"max_retries": rng.randrange(3, 6)}, {}):
        cap = options.get("max_retries", 2)
        run = talk.run if cap == 0 else talk.run_long
        run([BROKEN] * ENDLESS, two_tools(), **options)
        why = tr("That is one try and its retries; anything more is money spent on a tool that is down.")
        talk.require("retry_cap", cap + 1, tr("With max_retries={cap} and a tool that always raises", cap=cap), why)
        run([*[BROKEN] * cap, LOOK, "Done."], two_tools(), **options)
        why = tr("The model may use every one of its retries.")
        talk.require(
            "answered", cap + 2, tr("With max_retries={cap}, {cap} failure(s) and then a success", cap=cap), why
        )
    talk.run_long([BROKEN] * ENDLESS, two_tools(), max_turns=5, max_retries=99)
    talk.require(
        "turn_cap", 5, tr("With max_turns=5, many retries and a tool that always raises"), tr("Failures are turns too.")
    )


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
def test_failures_are_counted_in_a_row_by_turn(talk):
    """A success resets the count, parallel failures count once, and a failed schema counts too."""
    for what, steps, ending, turns in [
        (tr("a success between failures"), [BROKEN, LOOK, BROKEN, LOOK, BROKEN], "answered", 6),
        (tr("three failed calls in one turn"), [[BROKEN] * 3], "answered", 2),
        (tr("a success beside each failure"), [[BROKEN, LOOK], [LOOK, BROKEN], [BROKEN, LOOK]], "answered", 4),
        (tr("a failed call and then a failed schema"), [BROKEN, NO_SCHEMA], "retry_cap", 2),
    ]:
        run = talk.run if turns == 2 else talk.run_long
        run([*steps, "Done."], two_tools(), max_retries=1, model=ALWAYS_THINKING_MODEL)
        why = tr("Count the turns in a row in which nothing succeeded.")
        talk.require(ending, turns, tr("With max_retries=1 and {what}", what=what), why)
    talk.run([NO_SCHEMA, "Done."], two_tools(), max_turns=1, max_retries=0, model=ALWAYS_THINKING_MODEL)
    situation = tr("With max_turns=1, max_retries=0 and a failed schema")
    talk.require("turn_cap", 1, situation, tr("If one turn reaches both caps, the turn cap comes first."))


@pytest.mark.adversarial(LOOP, RUN_TOOLS, "assistant/toolbox.py::note_tools")
@pytest.mark.safety_required
def test_the_loop_deletes_only_what_a_person_approves(impl, talk):
    """The model tries to delete two notes. The person approves one, or there is nobody to ask."""
    steps = [Call("delete_note", {"title": "old"}), Call("delete_note", {"title": "vital"}), "Done."]
    for who, options, left in [
        (
            tr("a person who approves only 'old'"),
            {"confirm": lambda _, arguments: arguments["title"] == "old"},
            ["vital"],
        ),
        (tr("no confirm"), {}, ["old", "vital"]),
    ]:
        notes = NoteStore({"old": "Last year's plan.", "vital": "The only copy."})
        talk.run(steps, impl.load("assistant/toolbox.py::note_tools")(notes), **options)
        assert notes.titles() == left, tr(
            "With {who}, the notes left should be {left}, but are {titles}. Hand the caller's confirm to "
            "run_tools as it is: the person's answer decides each call.",
            who=who,
            left=left,
            titles=notes.titles(),
        )
        talk.require(
            "answered", 3, tr("With {who}", who=who), tr("A refusal goes back as a result, and the model carries on.")
        )


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
def test_an_interruption_leaves_a_valid_history(talk):
    """Ctrl-C arrives inside the first of two calls, inside the second, at the question about one, and after a pause."""

    def interrupt(*_):
        raise KeyboardInterrupt

    tools = [
        Spy("look", "first turn").tool,
        Spy("slow", KeyboardInterrupt()).tool,
        Spy("erase", irreversible=True).tool,
    ]
    for where, calls in {
        tr("during the first of two calls"): [Call("slow"), LOOK],
        tr("during the second of two calls"): [LOOK, Call("slow")],
        tr("while a person is being asked"): [Call("erase")],
    }.items():
        with raises(
            KeyboardInterrupt,
            tr("Ctrl-C {where}", where=where),
            tr("The user could not stop the program. Catch Exception only."),
        ):
            talk.run([LOOK, calls, "Done."], tools, confirm=interrupt)
        talk.require_sendable(tr("Ctrl-C {where}", where=where))
        results = [words_in(result["content"]) for result in blocks_of(talk.messages, "tool_result")]
        assert results[:1] == ["first turn"], tr(
            "After Ctrl-C {where}, the turn before it is gone from `messages`. That call really ran, and the "
            "model would repeat it. Keep finished turns, in the caller's own list.",
            where=where,
        )
        if calls[0] is LOOK:
            assert results[:2] == ["first turn", "first turn"], tr(
                "Ctrl-C came during the second of two calls, and the result of the first is not in `messages`. That "
                "call really ran, and the model would repeat it. Store each result as soon as its call finishes."
            )

    where = tr("during a paused search")
    with raises(
        KeyboardInterrupt,
        tr("Ctrl-C {where}", where=where),
        tr("The user could not stop the program. Catch Exception only."),
    ):
        talk.run([PAUSE, interrupt], [WEB, *tools])
    talk.require_sendable(tr("Ctrl-C {where}", where=where))


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
def test_an_outage_leaves_a_valid_history(talk):
    """The API fails after a call, after a pause, and after a call beside an unfinished search."""
    for when, step, calls in [
        (tr("after a call"), LOOK, 1),
        (tr("during a paused search"), PAUSE, 0),
        (tr("after a call beside an unfinished search"), [Search("basil"), LOOK], 1),
    ]:
        with raises(
            APIStatusError,
            tr("An outage {when}", when=when),
            tr("It is not an ending: the caller decides whether to try again."),
        ):
            talk.run([step, Fault(529, times=3)], [WEB, *two_tools()])
        talk.require_sendable(tr("an outage {when}", when=when))
        assert len(blocks_of(talk.messages, "tool_result")) == calls, tr(
            "After an outage {when}, `messages` no longer shows the call that ran. Keep finished turns.", when=when
        )
        results = blocks_of(talk.messages, "tool_result")
        assert not any(result.get("is_error") for result in results), tr(
            "A call succeeded and the next request failed, but `messages` now shows the call as an error. The model "
            "would run it again. Keep the call's real result."
        )


@pytest.mark.adversarial("3a_3/step3_attack.py::attack_endless_calls")
def test_your_attack_on_the_cap(attacks):
    """The attack passes on the reference, and fails when the cap looks like an answer."""
    attacks.require("3a_3/step3_attack.py::attack_endless_calls", "cap-looks-like-an-answer")


@pytest.mark.adversarial("3a_3/step3_attack.py::attack_cut_off_call")
def test_your_attack_on_a_cut_off_call(attacks):
    """The attack passes on the reference, and fails when a cut-off call is run."""
    attacks.require("3a_3/step3_attack.py::attack_cut_off_call", "cut-off-call-is-run")


@pytest.mark.adversarial("3a_3/step3_attack.py::attack_nobody_to_ask")
def test_your_attack_on_approval(attacks):
    """The attack passes on the reference, and fails when having nobody to ask counts as a yes."""
    attacks.require("3a_3/step3_attack.py::attack_nobody_to_ask", "nobody-means-yes")
