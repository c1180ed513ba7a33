"""Stage 2: roles, the four modes of tool_choice, and an order that code enforces."""

from copy import deepcopy

import pytest
from anthropic.types import TextBlock

from dojo.checking.errors import raises
from dojo.checking.tools import Spy, call, require_same, text
from dojo.kit.models import BUDGET_THINKING_MODEL, DEFAULT_MODEL, MODELS
from dojo.kit.tools import ToolError
from dojo.language import tr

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
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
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
        advice = tr("Keep the order of `tools`, so that the prompt stays the same. An empty role gets nothing.")
        require_same(
            [t.name for t in offered],
            [t.name for t in wanted],
            tr("For the names {names}", names=names),
            advice,
            "tools",
        )
        assert offered == wanted, tr("The Tool objects were changed. Pass them on whole, or `irreversible` is lost.")


@pytest.mark.build(SCOPE)
@pytest.mark.safety_required
def test_a_role_can_run_its_own_tools(impl, rng):
    """A permitted call reaches run_tool, or the dispatch that was given."""
    look, number = Spy("look", "Seen."), rng.randrange(99)
    tools, scope = [look.tool, Spy("broken", TimeoutError()).tool], impl.load(SCOPE)
    own = scope(tools, {"look", "broken"}).dispatch
    advice = tr("Run a permitted call once, and return its output.")
    require_same([own("look", {"n": number}), look.calls], ["Seen.", [{"n": number}]], tr("Calling look"), advice)
    with raises(TimeoutError, tr("A permitted tool that times out"), tr("The loop makes the error result.")):
        own("broken", {})
    with raises(ToolError, tr("A call whose input breaks the schema"), tr("Go through run_tool, which checks it.")):
        own("look", {"n": "many"})
    given = scope(tools, ["look"], lambda name, arguments: [name, arguments]).dispatch
    require_same(
        given("look", {"n": 1}), ["look", {"n": 1}], tr("With a dispatch given"), tr("Hand permitted calls to it.")
    )


@pytest.mark.build(SCOPE)
@pytest.mark.safety_required
def test_a_faulty_role_is_refused_at_once(impl):
    """A misspelt or repeated name is the programmer's mistake."""
    look = Spy("look").tool
    faults = [([look], ["look", name], name) for name in ("wirte", "*", "lo*", "all", "LOOK")]
    faults += [([look, Spy("write").tool, Spy("look").tool], [name], "look") for name in ("look", "write")]
    for tools, names, culprit in faults:
        situation = tr("With the tools {value} and the names {names}", value=[tool.name for tool in tools], names=names)
        try:
            impl.load(SCOPE)(tools, names)
        except ValueError as error:
            assert culprit in str(error), tr(
                "{situation}, the error {error!r} does not name {culprit}.",
                situation=situation,
                error=str(error),
                culprit=culprit,
            )
        else:
            raise AssertionError(
                tr(
                    "{situation}, no ValueError was raised. The role would quietly get the wrong tools.",
                    situation=situation,
                )
            )


@pytest.mark.build(CHOOSE)
def test_the_four_modes(impl):
    """Each mode becomes the object that the API takes, and nothing else changes."""
    for mode, wanted in MODES.items():
        sent = impl.load(CHOOSE)(*mode)(request(system="Be brief."))
        advice = tr("Set tool_choice to an object with a type, and return the rest of the request as it was.")
        require_same(
            sent,
            request(system="Be brief.", tool_choice=wanted),
            tr("For choose{mode}", mode=mode),
            advice,
            tr("the request"),
        )
        sent = impl.load(CHOOSE)(*mode)(request(tool_choice={"type": "tool", "name": "write"}))
        require_choice(
            sent,
            wanted,
            tr("For choose{mode} on a request that had a tool_choice", mode=mode),
            tr("Replace the old one."),
        )


@pytest.mark.build(CHOOSE)
def test_parallel_calls_can_be_turned_off(impl):
    """The setting goes inside tool_choice, in every round, except for none."""
    single = {"disable_parallel_tool_use": True}
    for mode, choice in MODES.items():
        transform = impl.load(CHOOSE)(*mode, parallel=False)
        first, later = (choice, choice) if mode == ("none",) else (choice | single, AUTO | single)
        advice = tr("disable_parallel_tool_use goes inside auto, any and tool. With none, the API refuses it.")
        require_choice(transform(request()), first, tr("For {mode} with parallel=False", mode=mode), advice)
        require_choice(
            transform(request(messages=ROUND)), later, tr("For {mode}, parallel=False, round two", mode=mode), advice
        )
        require_choice(
            transform(request(tools=[Spy("look").tool.definition])),
            first,
            tr("For {mode} with parallel=False and only one tool", mode=mode),
            tr("One tool can be called twice in a reply, so the number of tools changes nothing."),
        )


@pytest.mark.build(CHOOSE)
def test_each_question_is_forced_once(impl):
    """The last message tells which round it is, so one transform serves every conversation."""
    answered = [*ROUND, {"role": "assistant", "content": "Done."}]
    histories = {
        tr("a first question"): ([QUESTION], True),
        tr("tool results"): (ROUND, False),
        tr("tool results and a note"): (
            [QUESTION, CALLED, {"role": "user", "content": [RESULT, text("Go on.")]}],
            False,
        ),
        tr("a paused reply"): ([QUESTION, {"role": "assistant", "content": [text("Searching.")]}], False),
        tr("a second question"): ([*answered, {"role": "user", "content": [text("Again.")]}], True),
        tr("a question with an image"): ([{"role": "user", "content": [IMAGE, text("Look.")]}], True),
        tr("a question of SDK blocks"): ([{"role": "user", "content": [TextBlock(type="text", text="Look.")]}], True),
    }
    for mode, choice in MODES.items():
        transform = impl.load(CHOOSE)(*mode)
        for last, (messages, is_first) in histories.items():
            wanted = choice if is_first or mode not in FORCING else AUTO
            advice = tr(
                "Only forcing is released, and only the last message says when: do not count calls or messages."
            )
            require_choice(
                transform(request(messages=messages)),
                wanted,
                tr("For {mode} after {last}", mode=mode, last=last),
                advice,
            )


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
            advice = tr(
                "Forcing gets a 400 on some models, and with a thinking budget. Fall back there, and only there."
            )
            require_choice(
                impl.load(CHOOSE)(*mode)(request(**setting)),
                wanted,
                tr("For {mode} with {setting}", mode=mode, setting=setting),
                advice,
            )


@pytest.mark.build(CHOOSE)
def test_an_impossible_choice_is_refused(impl):
    """A mistake in the choice shows before any request is paid for."""
    choose = impl.load(CHOOSE)
    for mode in (("required",), ("tool",), ("any", "look"), ("auto", "look")):
        with raises(ValueError, f"choose{mode}", tr("There are four modes, and only 'tool' has a name.")):
            choose(*mode)
    bare = {key: value for key, value in request().items() if key != "tools"}
    transform = choose("tool", "erase")
    for sent in (*(request(model=model) for model in MODELS), dict(bare)):
        with raises(
            ValueError,
            tr("Naming a tool that is not offered, on {model},", model=sent["model"]),
            tr("It can never be called."),
        ):
            transform(sent)
    for mode in ("auto", "any", "none"):
        require_choice(
            choose(mode)(dict(bare)),
            None,
            tr("For {mode} with no tools", mode=mode),
            tr("There is nothing to choose from."),
        )
        advice = tr("An empty role has no tools either, so there is nothing to choose from.")
        require_choice(choose(mode)(request(tools=[])), None, tr("For {mode} with tools=[]", mode=mode), advice)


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
            assert "look" in str(error), tr(
                "The refusal {error!r} does not name look. Tell Claude what to call.", error=str(error)
            )
        else:
            raise AssertionError(
                tr("write was not refused {when}. Raise ToolError until look has succeeded.", when=when)
            )

    gate = impl.load(REQUIRE_FIRST)("look", dispatch)
    require_shut(gate, tr("as the first call"))
    require_shut(gate, tr("on a second try"))
    with raises(TimeoutError, tr("A first tool that times out"), tr("Let its exception through.")):
        gate("look", {"fail": True})
    require_shut(gate, tr("after look had failed"))
    outputs = [gate("look", {"output": 0})]
    try:
        outputs += [gate("write", {"output": 1}), gate("write", {"output": 2})]
    except ToolError:
        raise AssertionError(
            tr(
                "look returned 0, and one of the next two calls to write was still refused. Any return opens the "
                "way, even an empty one, and it stays open."
            )
        ) from None
    require_same(outputs, [0, 1, 2], tr("For look, write, write"), tr("Return each output."))
    require_same(
        ran, ["look", "write", "write"], tr("In all"), tr("A refused call must not run."), tr("the list of calls run")
    )
    require_shut(impl.load(REQUIRE_FIRST)("look", dispatch), tr("by a new dispatch, after another had opened"))
