"""Stage 2: roles, the four modes of tool_choice, and an order that code enforces."""

from copy import deepcopy

import pytest
from anthropic.types import TextBlock

from dojo.checking.errors import raises
from dojo.checking.tools import Spy, call, require_same, text
from dojo.kit.models import BUDGET_THINKING_MODEL, DEFAULT_MODEL, MODELS
from dojo.kit.tools import ToolError

SCOPE = "assistant/roles.py::scope"
CHOOSE = "assistant/choice.py::choose"
REQUIRE_FIRST = "assistant/choice.py::require_first"

AUTO = {"type": "auto"}
MODES = {("auto",): AUTO, ("none",): {"type": "none"}, ("any",): {"type": "any"}}
MODES[("tool", "look")] = {"type": "tool", "name": "look"}
FORCING = [("any",), ("tool", "look")]
QUESTION = {"role": "user", "content": "Look."}
CALLED = {"role": "assistant", "content": [call("toolu_1", "look")]}
RESULT = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "Seen."}
ROUND = [QUESTION, CALLED, {"role": "user", "content": [RESULT]}]


def request(**changes):
    tools = [Spy("look").tool.definition, Spy("write").tool.definition]
    return deepcopy({"model": DEFAULT_MODEL, "max_tokens": 2048, "messages": [QUESTION], "tools": tools} | changes)


def require_choice(sent, wanted, situation, advice):
    require_same(sent.get("tool_choice"), wanted, situation, advice, "tool_choice")


@pytest.mark.build(SCOPE)
def test_a_role_is_offered_its_own_tools(impl, rng):
    """The named tools are offered unchanged, in the order of the full list."""
    tools = [Spy(f"tool_{number}", irreversible=True).tool for number in rng.sample(range(99), 6)]
    for wanted in ([tools[1], tools[2], tools[4]], []):
        names = [tool.name for tool in reversed(wanted)]
        offered = list(impl.load(SCOPE)(tools, names).tools)
        advice = "Keep the order of `tools`, so that the prompt stays the same. An empty role gets nothing."
        require_same([t.name for t in offered], [t.name for t in wanted], f"For the names {names}", advice, "tools")
        assert offered == wanted, "The Tool objects were changed. Pass them on whole, or `irreversible` is lost."


@pytest.mark.build(SCOPE)
def test_a_role_can_run_its_own_tools(impl, rng):
    """A permitted call reaches run_tool, or the dispatch that was given."""
    look, number = Spy("look", "Seen."), rng.randrange(99)
    tools, scope = [look.tool, Spy("broken", TimeoutError()).tool], impl.load(SCOPE)
    own = scope(tools, {"look", "broken"}).dispatch
    advice = "Run a permitted call once, and return its output."
    require_same([own("look", {"n": number}), look.calls], ["Seen.", [{"n": number}]], "Calling look", advice)
    with raises(TimeoutError, "A permitted tool that times out", "The loop makes the error result."):
        own("broken", {})
    with raises(ToolError, "A call whose input breaks the schema", "Go through run_tool, which checks it."):
        own("look", {"n": "many"})
    given = scope(tools, ["look"], lambda name, arguments: [name, arguments]).dispatch
    require_same(given("look", {"n": 1}), ["look", {"n": 1}], "With a dispatch given", "Hand permitted calls to it.")


@pytest.mark.build(SCOPE)
def test_a_faulty_role_is_refused_at_once(impl):
    """A misspelt or repeated name is the programmer's mistake."""
    look = Spy("look").tool
    for tools, names, culprit in (([look], ["look", "wirte"], "wirte"), ([look, Spy("look").tool], ["look"], "look")):
        situation = f"With the tools {[tool.name for tool in tools]} and the names {names}"
        try:
            impl.load(SCOPE)(tools, names)
        except ValueError as error:
            assert culprit in str(error), f"{situation}, the error {str(error)!r} does not name {culprit}."
        else:
            raise AssertionError(f"{situation}, no ValueError was raised. The role would quietly get the wrong tools.")


@pytest.mark.build(CHOOSE)
def test_the_four_modes(impl):
    """Each mode becomes the object that the API takes, and nothing else changes."""
    for mode, wanted in MODES.items():
        sent = impl.load(CHOOSE)(*mode)(request(system="Be brief."))
        advice = "Set tool_choice to an object with a type, and return the rest of the request as it was."
        require_same(sent, request(system="Be brief.", tool_choice=wanted), f"For choose{mode}", advice, "the request")
        sent = impl.load(CHOOSE)(*mode)(request(tool_choice={"type": "tool", "name": "write"}))
        require_choice(sent, wanted, f"For choose{mode} on a request that had a tool_choice", "Replace the old one.")


@pytest.mark.build(CHOOSE)
def test_parallel_calls_can_be_turned_off(impl):
    """The setting goes inside tool_choice, in every round, except for none."""
    single = {"disable_parallel_tool_use": True}
    for mode, choice in MODES.items():
        transform = impl.load(CHOOSE)(*mode, parallel=False)
        first, later = (choice, choice) if mode == ("none",) else (choice | single, AUTO | single)
        advice = "disable_parallel_tool_use goes inside auto, any and tool. With none, the API refuses it."
        require_choice(transform(request()), first, f"For {mode} with parallel=False", advice)
        require_choice(transform(request(messages=ROUND)), later, f"For {mode}, parallel=False, round two", advice)


@pytest.mark.build(CHOOSE)
def test_each_question_is_forced_once(impl):
    """The last message tells which round it is, so one transform serves every conversation."""
    answered = [*ROUND, {"role": "assistant", "content": "Done."}]
    histories = {
        "a first question": ([QUESTION], True),
        "tool results": (ROUND, False),
        "tool results and a note": ([QUESTION, CALLED, {"role": "user", "content": [RESULT, text("Go on.")]}], False),
        "a paused reply": ([QUESTION, {"role": "assistant", "content": [text("Searching.")]}], False),
        "a second question": ([*answered, {"role": "user", "content": [text("Again.")]}], True),
        "a question of SDK blocks": ([{"role": "user", "content": [TextBlock(type="text", text="Look.")]}], True),
    }
    for mode, choice in MODES.items():
        transform = impl.load(CHOOSE)(*mode)
        for last, (messages, is_first) in histories.items():
            wanted = choice if is_first or mode not in FORCING else AUTO
            advice = "Only forcing is released, and only the last message says when: do not count calls or messages."
            require_choice(transform(request(messages=messages)), wanted, f"For {mode} after {last}", advice)


@pytest.mark.build(CHOOSE)
def test_forcing_depends_on_the_model_and_its_thinking(impl):
    """Where the API might refuse a forced tool, the choice is auto."""
    settings = [({"model": model.id}, model.forced_tool) for model in MODELS.values()]
    settings += [
        ({"model": "claude-not-in-the-table"}, False),
        ({"model": BUDGET_THINKING_MODEL, "thinking": {"type": "enabled", "budget_tokens": 1024}}, False),
        ({"thinking": {"type": "adaptive"}}, True),
        ({"thinking": {"type": "disabled"}}, True),
    ]
    for mode, choice in MODES.items():
        for setting, can_force in settings:
            wanted = choice if can_force or mode not in FORCING else AUTO
            advice = "Forcing gets a 400 on some models, and with a thinking budget. Fall back there, and only there."
            require_choice(impl.load(CHOOSE)(*mode)(request(**setting)), wanted, f"For {mode} with {setting}", advice)


@pytest.mark.build(CHOOSE)
def test_an_impossible_choice_is_refused(impl):
    """A mistake in the choice shows before any request is paid for."""
    choose = impl.load(CHOOSE)
    for mode in (("required",), ("tool",), ("any", "look"), ("auto", "look")):
        with raises(ValueError, f"choose{mode}", "There are four modes, and only 'tool' has a name."):
            choose(*mode)
    bare = {key: value for key, value in request().items() if key != "tools"}
    transform = choose("tool", "erase")
    for sent in (*(request(model=model) for model in MODELS), dict(bare)):
        with raises(ValueError, f"Naming a tool that is not offered, on {sent['model']},", "It can never be called."):
            transform(sent)
    for mode in ("auto", "any", "none"):
        require_choice(choose(mode)(dict(bare)), None, f"For {mode} with no tools", "There is nothing to choose from.")
        advice = "An empty role has no tools either, so there is nothing to choose from."
        require_choice(choose(mode)(request(tools=[])), None, f"For {mode} with tools=[]", advice)


@pytest.mark.build(REQUIRE_FIRST)
def test_other_tools_wait_for_the_first(impl):
    """Only a call to the first tool that succeeds opens the way."""
    ran = []

    def dispatch(name, arguments):
        if arguments.get("fail"):
            raise TimeoutError
        ran.append(name)
        return arguments.get("output")

    def require_shut(gate, when):
        try:
            gate("write", {})
        except ToolError as error:
            assert "look" in str(error), f"The refusal {str(error)!r} does not name look. Tell Claude what to call."
        else:
            raise AssertionError(f"write was not refused {when}. Raise ToolError until look has succeeded.")

    gate = impl.load(REQUIRE_FIRST)("look", dispatch)
    require_shut(gate, "as the first call")
    require_shut(gate, "on a second try")
    with raises(TimeoutError, "A first tool that times out", "Let its exception through."):
        gate("look", {"fail": True})
    require_shut(gate, "after look had failed")
    outputs = [gate("look", {"output": 0})]
    try:
        outputs += [gate("write", {"output": 1}), gate("write", {"output": 2})]
    except ToolError:
        raise AssertionError(
            "look returned 0, and one of the next two calls to write was still refused. Any return opens the way, "
            "even an empty one, and it stays open."
        ) from None
    require_same(outputs, [0, 1, 2], "For look, write, write", "Return each output.")
    require_same(ran, ["look", "write", "write"], "In all", "A refused call must not run.", "the list of calls run")
    require_shut(impl.load(REQUIRE_FIRST)("look", dispatch), "by a new dispatch, after another had opened")
