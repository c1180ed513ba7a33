"""Stage 3: roles with many tools and similar names, and choices on any request."""

from contextlib import suppress
from copy import deepcopy
from itertools import product

import pytest
from hypothesis import strategies as st

from dojo.checking import contracts
from dojo.checking.errors import raises
from dojo.checking.generators import for_all, handler_errors, long_history, many_names, messy_arguments
from dojo.checking.tools import Spy, call, require_same, text
from dojo.kit.models import ALWAYS_THINKING_MODEL, DEFAULT_MODEL, WEB_SEARCH_NAME, WEB_SEARCH_TYPE
from dojo.kit.tools import Tool, ToolError
from dojo.language import tr

SCOPE = "assistant/roles.py::scope"
CHOOSE = "assistant/choice.py::choose"
REQUIRE_FIRST = "assistant/choice.py::require_first"

SIMILAR = ["read", "read_secrets", "unread", "READ", "rea", "read-", "read "]
FAMILIAR = ["list_documents", "read_document", "search_documents", "search_books", "web_search", "help"]


def runs(dispatch, name):
    try:
        dispatch(name, {})
    except ToolError:
        return False
    return True


@pytest.mark.adversarial(SCOPE)
def test_a_large_role_keeps_its_order(impl, rng):
    """The order is that of the tools, whatever collection holds the names."""
    names = many_names(rng, 60)
    tools, wanted = [Spy(name).tool for name in names], names[10:]
    for given in (set(wanted), tuple(sorted(wanted)), wanted[::-1] * 2):
        with contracts.untouched(names=given):
            offered = [tool.name for tool in impl.load(SCOPE)(tools, given).tools]
        require_same(
            [offered, [tool.name for tool in tools]],
            [wanted, names],
            tr("For {count} names in a {name}", count=len(wanted), name=type(given).__name__),
            tr(
                "Offer each named tool once, in the order of `tools`, and leave that list alone. A set has no "
                "fixed order."
            ),
        )
    with raises(ValueError, tr("Two tools of one name outside the role"), tr("The router could run either of them.")):
        impl.load(SCOPE)([*tools, Spy(names[0]).tool], wanted)


@pytest.mark.adversarial(SCOPE)
@pytest.mark.safety_required
def test_a_similar_name_is_not_in_the_role(impl, rng):
    """Exactly the named tools are offered and can run, beside other roles and after any earlier call."""
    scope = impl.load(SCOPE)

    @for_all(
        rng, st.sets(st.sampled_from(SIMILAR)).map(sorted), examples=10, always=[([],), (["read"],), (["unread"],)]
    )
    def is_exact(names):
        for routed in (False, True):
            spies, own = [Spy(name) for name in SIMILAR], set(names)
            tools, by_name = [spy.tool for spy in spies], {spy.name: spy for spy in spies}
            dispatch = (lambda name, _, spies=by_name: spies[name]()) if routed else None
            scope(tools, SIMILAR, dispatch)
            role = scope(tools, own, dispatch)
            own.update(SIMILAR)
            scope(tools, SIMILAR, dispatch)
            found = {"offered": [tool.name for tool in role.tools]}
            found["allowed"] = [name for name in SIMILAR * 2 if runs(role.dispatch, name)]
            found["ran"] = [spy.name for spy in spies if spy.calls]
            wanted = [name for name in SIMILAR if name in names]
            require_same(
                found,
                {"offered": wanted, "allowed": wanted * 2, "ran": wanted},
                tr("For the role {names} among the tools {similar}", names=names, similar=SIMILAR),
                tr("Compare whole names exactly, against this role's own copy of them. An empty role can run nothing."),
            )

    tools = [Spy("erase", irreversible=True).tool, Tool({"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME})]
    for tool in tools:
        assert list(scope(tools, [tool.name]).tools) == [tool], tr(
            "A role of only {name} was not offered exactly that Tool. Pass it on whole, or `irreversible` is "
            "lost, and offer no other tool, not even one without a handler.",
            name=tool.name,
        )

    ran = []
    tools += [Spy(name).tool for name in ("read", *FAMILIAR[:4])]
    role = scope(tools, ["read"], lambda name, _: ran.append(name))
    tools.append(Spy("added_later").tool)
    for name in ("erase", "added_later", *FAMILIAR, "x.read", "x__read", "read.all", "ｒｅａｄ", "*", ""):
        runs(role.dispatch, name)
    require_same(
        {"offered": [tool.name for tool in role.tools], "ran": ran},
        {"offered": ["read"], "ran": []},
        tr("For a role of only read, and calls to other names"),
        tr("Compare whole names exactly, against this role's own copy of them. An empty role can run nothing."),
    )


@pytest.mark.adversarial(SCOPE)
@pytest.mark.safety_required
def test_a_role_passes_each_call_on_once(impl):
    """A permitted call runs once with its own arguments, and its output or error comes back unchanged."""
    scope = impl.load(SCOPE)
    contracts.require_dispatch_adds_nothing(lambda spy: scope([spy.tool], ["pay"]).dispatch, "scope")
    contracts.require_dispatch_adds_nothing(
        lambda spy: scope([spy.tool], ["pay"], lambda _, given: spy(**given)).dispatch, "scope"
    )
    names = [f"own_{letter}" for letter in "abcdefghijklmnop"]
    withheld = [Spy("own_payroll").tool, Spy("own_erase", irreversible=True).tool, Tool({"name": "own_remote"})]
    tools = [*(Spy(name).tool for name in names), *withheld]
    role = scope(tools, names)

    def refusal_of(role, name):
        try:
            return str(role.dispatch(name, {"n": "many"}))
        except ToolError as refusal:
            return str(refusal)

    for own, tool in product((names, names[:1], []), withheld):
        narrow = scope(tools, own)
        require_same(
            refusal_of(narrow, tool.name),
            refusal_of(scope(narrow.tools, own), tool.name),
            tr("For a withheld tool, compared with one that does not exist"),
            tr("Use the same words for both, or the model can find out which other tools there are."),
        )
    for name in ("own_payrol", "invented"):
        said = refusal_of(role, name)
        assert all(own in said for own in names) and "own_payroll" not in said, tr(
            "The refusal was {said!r}. List the role's own tools, so that Claude can recover, and no others.", said=said
        )
    schema = {"type": "object", "properties": {"n": {"maximum": 9}}, "required": ["n"], "additionalProperties": False}
    for strict, irreversible in product((False, True), repeat=2):
        tool = Tool({"name": "pay", "strict": strict, "input_schema": schema}, Spy("pay"), irreversible)
        dispatch = scope([tool], ["pay"]).dispatch
        dispatch("pay", {"n": 1})
        for arguments in ({}, {"n": 10}, {"n": 1, "force": None}):
            what = tr("A call with the arguments {arguments}, which break the schema,", arguments=arguments)
            with raises(ToolError, what, tr("Go through run_tool, which checks it.")):
                dispatch("pay", arguments)


@pytest.mark.adversarial(REQUIRE_FIRST)
@pytest.mark.safety_required
def test_only_a_success_of_the_first_tool_opens_the_way(impl, rng):
    """For any sequence of calls, the others run exactly when the first tool has already succeeded."""
    require_first = impl.load(REQUIRE_FIRST)
    contracts.require_dispatch_adds_nothing(
        lambda spy: require_first("pay", lambda _, given: spy(**given)), "require_first"
    )
    outputs = [None, False, "", "Error: only a text.", {"is_error": True}, KeyboardInterrupt(), *handler_errors()]
    always = [[("read", output), ("write", 1), ("read", OSError()), ("write", 1)] for output in outputs]
    always += [[(name, 1), ("write", 1)] * 4 for name in SIMILAR[1:] + FAMILIAR]
    always += [[("write", 1)] * 30, [("read", OSError())] * 30 + [("write", 1)]]
    always += [[("read", 1), ("write", ToolError("No.")), ("read", 1), *[("write", 1)] * 30]]
    claims = messy_arguments()
    step = st.tuples(st.sampled_from(["read", "write", "read_secrets"]), st.sampled_from([1, OSError()]))

    @for_all(rng, st.lists(step, max_size=6), examples=10, always=[(steps,) for steps in always])
    def keeps_the_order(steps):
        ran, wanted, opened = [], [], False

        def dispatch(name, arguments):
            if arguments.get("another_question"):
                return None
            ran.append(name)
            return Spy(name, steps[number][1])()

        # Another question's success must not open the way for this one, whichever of them began first.
        require_first("read", dispatch)("read", {"another_question": True})
        guarded = require_first("read", dispatch)
        require_first("read", dispatch)("read", {"another_question": True})
        for number, (name, output) in enumerate(steps):
            if opened or name == "read":
                wanted.append(name)
                opened = opened or not isinstance(output, BaseException)
            with suppress(Exception, KeyboardInterrupt):
                guarded(name, claims if number % 2 else {})
        require_same(
            ran,
            wanted,
            tr("With read required first, and calls with the outputs {steps}", steps=steps[:4]),
            tr("The way opens when exactly that tool returns without raising, and then it stays open."),
        )


@pytest.mark.adversarial(CHOOSE)
def test_any_request_gets_the_right_choice(impl, rng):
    """One transform serves any sequence of requests, and changes nothing but tool_choice."""
    results = [{"type": "tool_result", "tool_use_id": f"toolu_{n}", "content": "No.", "is_error": True} for n in (1, 2)]
    called = {"role": "assistant", "content": [call("toolu_1", "look"), call("toolu_2", "look")]}
    endings = {
        "question": [{"role": "user", "content": "What is a tool_result?"}],
        "question in blocks": [{"role": "user", "content": [text("type: tool_result"), text("Why?")]}],
        "error results": [called, {"role": "user", "content": results}],
        "question after results": [called, {"role": "user", "content": results}, {"role": "user", "content": "Well?"}],
        "paused": [{"role": "assistant", "content": "Searching."}],
    }
    tools = [{"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME}, Spy("look_up").tool.definition, {"name": "look"}]
    rest = {"max_tokens": 9, "system": "Be brief.", "tools": tools, "tool_choice": {"type": "any", "old": True}}
    settings = [{"model": DEFAULT_MODEL}, {"model": ALWAYS_THINKING_MODEL}]
    settings += [{"model": DEFAULT_MODEL, "thinking": {"type": "enabled", "budget_tokens": 1024}}]
    situations = [(ending, setting) for ending in endings for setting in settings]
    for mode in ("tool", "any", "auto", "none"):
        for parallel in (True, False):
            named = {"name": "look"} if mode == "tool" else {}
            transform = impl.load(CHOOSE)(mode, *named.values(), parallel=parallel)
            for ending, setting in [*situations, *rng.sample(situations, 5), situations[0]]:
                request = {**rest, **setting, "messages": long_history(12) + endings[ending]}
                forces = ending.startswith("question") and setting is settings[0]
                choice = {"type": mode, **named} if forces or mode == "none" else {"type": "auto"}
                if not parallel and mode != "none":
                    choice["disable_parallel_tool_use"] = True
                require_same(
                    transform(deepcopy(request)),
                    request | {"tool_choice": choice},
                    tr(
                        "For {mode} with parallel={parallel} and {setting}, after {endings}",
                        mode=mode,
                        parallel=parallel,
                        setting=setting,
                        endings=endings[ending][-1],
                    ),
                    tr("Decide afresh for each request, from that request alone, and change only tool_choice."),
                )
    for name in ("loo", "LOOK", "look_up_all"):
        with raises(ValueError, tr("Forcing {name}, which is not offered,", name=name), tr("It can never be called.")):
            impl.load(CHOOSE)("tool", name)({**rest, "model": DEFAULT_MODEL, "messages": endings["error results"]})
