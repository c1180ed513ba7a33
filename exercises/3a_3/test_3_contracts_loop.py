"""Stage 3: the loop at real sizes, under every API error, and on conversations that nobody scripted by hand."""

from functools import partial
from itertools import count, product

import pytest
from hypothesis import strategies as st

from dojo.checking import contracts
from dojo.checking.generators import FINAL_STOPS, for_all, handler_errors, long_history, messy_arguments, messy_text
from dojo.checking.tools import (
    THINKING,
    Spy,
    blocks_of,
    call,
    plain,
    reply_of,
    require_exact,
    require_same,
    text,
    words_in,
)
from dojo.kit.models import WEB_SEARCH_NAME, WEB_SEARCH_TYPE
from dojo.kit.tools import Tool, ToolError
from dojo.language import tr
from dojo.sim import Call, Read, Reply, Search

from .experiments import asking

LOOP = "assistant/loop.py::run_conversation"
RUN_TOOLS = "assistant/dispatch.py::run_tools"
REDACTED = {"type": "redacted_thinking", "data": "c2lnbmVk"}


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
def test_the_loop_is_repeatable(impl, sim, client, rng):
    """The same run sends the same request, with the tools in the caller's order."""
    contracts.require_loop_is_repeatable(sim, client, rng, impl.load(LOOP), "run_conversation")


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
def test_the_loop_loses_nothing(impl, sim, client):
    """Each request holds the whole history, however long it is."""
    contracts.require_loop_loses_nothing(sim, client, impl.load(LOOP), "run_conversation")


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
@pytest.mark.safety_required
def test_every_api_error_reaches_the_caller(impl, sim, client):
    """No class of API error is swallowed, and no ending forgets or repeats a call that ran before it."""
    contracts.require_loop_reports_errors(sim, client, impl.load(LOOP), "run_conversation")
    contracts.require_loop_forgets_no_call(sim, client, impl.load(LOOP), "run_conversation")
    contracts.require_caps_forget_no_call(
        sim, client, partial(impl.load(LOOP), max_turns=3, max_retries=1), "run_conversation"
    )


@pytest.mark.adversarial(LOOP)
def test_any_reply_leaves_a_valid_history(impl, sim, client, rng):
    """A second question is accepted after every shape of reply."""
    contracts.require_loop_stays_valid(sim, client, rng, impl.load(LOOP))


def search(call_id):
    return {"type": "server_tool_use", "id": call_id, "name": WEB_SEARCH_NAME, "input": {"query": "basil"}}


def found_by(opened):
    return {"type": "web_search_tool_result", "tool_use_id": opened["id"], "content": []}


def flaw_in(messages):
    """What the docstring forbids in a history, or None. It is quicker than asking the simulator."""
    contents = [message["content"] for message in plain(messages)]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    answered = {block.get("tool_use_id") for block in blocks}
    for block in blocks:
        if block["type"] in ("tool_use", "server_tool_use") and block["id"] not in answered:
            return tr(
                "A {type} block has no result. Clean up after every reply of the run, however the last one ended.",
                type=block["type"],
            )
    for content in contents:
        if not content:
            return tr("A message is empty. Leave that reply out.")
        if isinstance(content, list) and content[-1]["type"] in ("thinking", "redacted_thinking"):
            return tr("A message ends in thinking. Leave that reply out, or only its thinking if it has a call.")
    return None


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
def test_any_two_replies_leave_a_valid_history(impl, client, rng):
    """What one reply leaves open is mended, whatever the next reply holds and however it ends the run."""
    look, opened = call("toolu_1", "look"), search("srvtoolu_1")
    searching = [([text("So."), opened], "pause_turn"), ([opened, look], "tool_use")]
    others = [([look, *rest], "tool_use") for rest in ([], [THINKING], [REDACTED, text(" ")], [THINKING, opened])]
    others += [([text("So.")], "pause_turn"), ([look], "schema_enforcement_failed")]
    contents = [[text("So."), THINKING], [], [text("So.")], [call("toolu_2", "unknown")], [search("srvtoolu_2")]]
    stops = [*FINAL_STOPS, "tool_use", "pause_turn", "schema_enforcement_failed", "new_reason", None]
    always = [*product(searching, contents[:1], stops, [2]), *product(others, contents[1:2], ["refusal"], [2])]
    always += product(searching, contents[3:], ["end_turn", "tool_use", "schema_enforcement_failed"], [3])
    tools = [Spy("look").tool, Tool({"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME})]

    @for_all(rng, *map(st.sampled_from, (searching + others, contents, stops, [2, 3])), examples=15, always=always)
    def stays_valid(first, last, stop, max_turns):
        blocks, first_stop = first
        last = [found_by(opened), *last] if last and opened in blocks else last
        replies = [reply_of(*blocks, stop=first_stop), reply_of(*last, stop=stop), reply_of(stop="refusal")]
        messages, options = asking(), {"max_turns": max_turns, "max_retries": 0}
        impl.load(LOOP)(client, messages, tools, send=lambda *_: replies.pop(0), **options)
        flaw = flaw_in(messages)
        assert not flaw, tr(
            "After a reply of {first} that stopped with {first_stop}, and one of {last} that stopped with {stop}, the "
            "API would refuse the next question. {flaw}",
            first=[block["type"] for block in blocks],
            first_stop=first_stop,
            last=[block["type"] for block in last],
            stop=stop,
            flaw=flaw,
        )


def replying(moves, sent):
    """A `send` whose model makes these moves, and then answers. It is quicker than the simulator."""
    ids, remaining = count(), iter(moves)

    def send(client, request):
        sent.append(len(request["messages"]))
        move = next(remaining, None)
        if move is None:
            return reply_of(text("Done."), stop="end_turn")
        if move == "pause":
            return reply_of(text("Searching."), stop="pause_turn")
        if move == "bad schema":
            return reply_of(text("{"), stop="schema_enforcement_failed")
        blocks = []
        for name in move.split("+"):
            if name == "search":
                opened = search(f"srvtoolu_{len(sent)}")
                blocks += [opened, found_by(opened), text("So.")]
            else:
                blocks.append(call(f"toolu_{next(ids)}", name))
        return reply_of(*blocks)

    return send


def expected_run(moves, max_turns, max_retries):
    """The ending, the number of turns and the number of times that `ok` runs."""
    failures = runs = 0
    for turn, move in enumerate(moves, start=1):
        if turn == max_turns:
            return "turn_cap", turn, runs
        if move == "pause":
            continue
        successes = move.split("+").count("ok")
        runs += successes
        failures = 0 if successes else failures + 1
        if failures > max_retries:
            return "retry_cap", turn, runs
    return "answered", len(moves) + 1, runs


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
@pytest.mark.safety_required
def test_any_run_keeps_to_its_caps(impl, client, rng):
    """Any mix of successes and failures ends where the docstring says, whatever the history already holds."""
    failures = ["broken", "refusing", "declined", "unknown", "bad schema"]
    moves = st.lists(
        st.sampled_from(["ok", "ok+ok", "broken+ok", "ok+declined", "broken+unknown", "pause", *failures]), max_size=6
    )
    always = [(["ok"] * 30, 31, 0), (["ok"] * 30, 25, 0), (failures, 9, 4), (["broken", "ok"] * 6, 20, 1)]
    always += [([failure] * 4, 9, 1) for failure in (*failures, "broken+broken", "declined+unknown", "search+broken")]
    always += [(["broken", "pause"] * 3, 9, 1), (["ok", "pause", "ok", "bad schema", "ok"], 5, 1)]
    always += [(["ok", "broken", "broken"], 9, 1), (["broken", "broken", "ok", "bad schema", "broken"], 9, 2)]
    always += [(["ok"] * 3, 1, 0, True), (["pause"] * 3, 2, 9, True), (["broken"] * 3, 9, 0, True)]

    @for_all(rng, moves, st.integers(1, 7), st.integers(0, 2), always=always)
    def ends_in_time(moves, max_turns, max_retries, crowded=False):
        if moves[max_turns - 1 : max_turns] == ["bad schema"]:
            return  # Both caps may apply to that turn. Either ending is safe, so another check looks at which.
        ok, sent = Spy("ok", "Error: this is only a text."), []
        spies = [
            ok,
            Spy("broken", OSError("Half done.")),
            Spy("refusing", ToolError("No.")),
            Spy("declined", irreversible=True),
        ]
        failed = {"type": "tool_result", "tool_use_id": "toolu_old", "content": "No.", "is_error": True}
        messages = [*asking(), {"role": "assistant", "content": [call("toolu_old", "ok")]}]
        messages += [{"role": "user", "content": [failed]}, {"role": "assistant", "content": "Sorry."}, *asking()]
        if crowded:
            messages[:0] = long_history(60)
            spies += [Spy(f"other_{number}") for number in range(60)]
        options = {"max_turns": max_turns, "max_retries": max_retries, "confirm": lambda *_: False}
        outcome = impl.load(LOOP)(client, messages, [spy.tool for spy in spies], send=replying(moves, sent), **options)
        ending, turns, runs = expected_run(moves, max_turns, max_retries)
        require_same(
            {"ending": outcome.ending, "requests": len(sent), "turns": outcome.turns, "runs of ok": len(ok.calls)},
            {"ending": ending, "requests": turns, "turns": turns, "runs of ok": runs},
            tr(
                "With max_turns={max_turns}, max_retries={max_retries} and replies that call {moves}",
                max_turns=max_turns,
                max_retries=max_retries,
                moves=moves[:8],
            ),
            tr("Only ok succeeds. Count the requests of this run, and its turns in a row in which nothing succeeded."),
        )
        results = blocks_of(messages, "tool_result")
        require_same(
            sum("Half done." in words_in(result["content"]) for result in results),
            len(spies[1].calls),
            tr("For a run that ended as {ending}, with calls to a tool that raises OSError", ending=ending),
            tr("Even a call that failed may have had its effect, so keep every call that ran."),
            tr("the number of their results in the history"),
        )
        kept = sum(not result.get("is_error") for result in results)
        assert kept == runs, tr(
            "A run ended as {ending} after {runs} successful call(s), but the history holds {kept} of their results. "
            "Keep every call that ran, or the model will make it again.",
            ending=ending,
            runs=runs,
            kept=kept,
        )


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
@pytest.mark.safety_required
def test_the_loop_runs_and_asks_once(impl, client):
    """Through the loop too, a call runs once, and each call needs a True of its own."""
    loop = impl.load(LOOP)

    def run(spy, moves=("pay",), confirm=lambda *_: True, **options):
        return loop(client, asking(), [spy.tool], confirm=confirm, send=replying(moves, []), max_retries=9, **options)

    contracts.require_runs_once(run, "run_conversation", irreversible=True)
    for routed in (False, True):
        spy, answers = Spy("pay", irreversible=True), [True, False, "no", 1, True]
        options = {"dispatch": lambda *_, spy=spy: spy()} if routed else {}
        run(spy, ["pay", "pay+pay", "pay", "pay"], lambda *_, left=answers: left.pop(0) if left else False, **options)
        left_over = list(answers)
        answers.append(True)  # for a loop that falls back on the confirm of an earlier run
        run(spy, confirm=None, **options)
        require_same(
            {"runs": len(spy.calls), "answers left": left_over},
            {"runs": 2, "answers left": []},
            tr("For five equal calls, where confirm gives True, False, 'no', 1 and True, and a sixth with no confirm"),
            tr("Hand the caller's confirm to run_tools as it is: the person's answer decides each call."),
        )


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
@pytest.mark.safety_required
def test_an_interruption_forgets_no_finished_call(impl, client):
    """When Ctrl-C or SystemExit comes among four calls, the finished ones keep their results."""
    for (cause, stop), at_the_question in product(
        {"Ctrl-C": KeyboardInterrupt(), "SystemExit": SystemExit()}.items(), (False, True)
    ):
        messages, slow = asking(), Spy("slow", stop, irreversible=at_the_question)
        tools = [Spy("a", "Paid A.").tool, Spy("b", "Paid B.").tool, slow.tool]
        options = {"send": replying(["a+b+slow+a"], []), "confirm": lambda *_, slow=slow: slow()}
        run = partial(impl.load(LOOP), client, messages, tools, **options)
        contracts.require_error_passes(stop, run, "run_conversation")
        results = {block["tool_use_id"]: block for block in blocks_of(messages, "tool_result")}
        require_same(
            {key: "error" if block.get("is_error") else words_in(block["content"]) for key, block in results.items()},
            {"toolu_0": "Paid A.", "toolu_1": "Paid B.", "toolu_2": "error", "toolu_3": "error"},
            tr("After {cause} in the third of four calls", cause=cause),
            tr("Keep the real result of each call that finished, and give each of the others an error result."),
        )
    stop = KeyboardInterrupt()
    messages, tools = asking(), [Spy("pay", TimeoutError("Late.")).tool, Spy("slow", stop).tool]
    run = partial(impl.load(LOOP), client, messages, tools, send=replying(["pay+slow"], []))
    contracts.require_error_passes(stop, run, "run_conversation")
    require_same(
        [block["tool_use_id"] for block in blocks_of(messages, "tool_result") if block.get("is_error")],
        ["toolu_0", "toolu_1"],
        tr("After a call that raised TimeoutError, and Ctrl-C in the next call of the same reply"),
        tr("Even a call that failed may have had its effect, so keep every call that ran."),
        tr("the list of error results in the history"),
    )


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
def test_text_around_calls_stays_in_the_history(impl, client):
    """Text before, between and after the calls of a reply is stored in its place."""
    blocks = [text("First."), call("toolu_1", "look"), text("Next."), call("toolu_2", "look"), text("Last.")]
    messages, replies = asking(), [reply_of(*blocks), reply_of(text("Done."), stop="end_turn")]
    impl.load(LOOP)(client, messages, [Spy("look").tool], send=lambda *_: replies.pop(0))
    contracts.require_history_is_sent(messages, [*asking(), {"role": "assistant", "content": blocks}])


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
@pytest.mark.safety_required
def test_a_call_is_kept_among_any_blocks_and_before_any_ending(impl, client):
    """Wherever a call stands in its reply and whatever comes next, it is approved, run and stored as it was made."""
    arguments, receipt = messy_arguments(), messy_text(20_000)
    pay = call("toolu_1", "pay", **arguments)
    opened = search("srvtoolu_1")
    for blocks, stop, last in (
        ([pay, THINKING], "end_turn", [text("Done.")]),
        ([pay, REDACTED], "stop_sequence", []),
        ([THINKING, pay, text(" ")], "end_turn", [THINKING]),
        ([text("\n"), pay, text("So.")], "model_context_window_exceeded", []),
        ([opened, pay], "refusal", []),
        ([pay, opened], None, []),
        ([pay], "schema_enforcement_failed", [text("{")]),
        ([pay], "pause_turn", [opened]),
        ([pay], "tool_use", [call("toolu_2", "pay")]),
    ):
        spy, messages, asked = Spy("pay", receipt, irreversible=True), asking(), []
        replies = [reply_of(*blocks), reply_of(*last, stop=stop)]
        options = {"send": lambda *_, left=replies: left.pop(0), "max_turns": 2, "max_retries": 0}
        options["confirm"] = lambda _, shown, asked=asked: asked.append(dict(shown)) or True
        impl.load(LOOP)(client, messages, [spy.tool], **options)
        results = {block["tool_use_id"]: words_in(block["content"]) for block in blocks_of(messages, "tool_result")}
        stored = [block["input"] for block in blocks_of(messages, "tool_use") if block["id"] == "toolu_1"]
        require_exact(
            {"asked": asked, "ran": spy.calls, "stored": stored, "result": results.get("toolu_1")},
            {"asked": [arguments], "ran": [arguments], "stored": [arguments], "result": receipt},
            tr(
                "For a reply made of {kinds}, and then one that stops with {stop}",
                kinds=[block["type"] for block in blocks],
                stop=stop,
            ),
            tr("Ask about the call and run it as it was made. Then keep it with its result, however the run ends."),
        )
    spy = Spy("pay")
    impl.load(LOOP)(client, asking(), [], dispatch=lambda *_: spy(), send=replying(["pay"], []))
    advice = tr("Only a tool on offer may run. Pass `tools` to run_tools as they are, even if there are none.")
    require_same(len(spy.calls), 0, tr("With no tools and a dispatch"), advice, tr("the number of runs"))


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
def test_extensions_cannot_spoil_the_history(impl, client):
    """The errors of send and of a transform get through, and edits deep in a request or a call last for one use."""
    loop = impl.load(LOOP)
    for error in (*handler_errors(), KeyboardInterrupt()):

        def fail(*_, error=error):
            raise error

        for options in ({"send": fail}, {"transforms": [fail], "send": replying([], [])}):
            contracts.require_error_passes(error, lambda o=options: loop(client, asking(), [], **o), "run_conversation")

    def spoil(request):
        request["tools"][0]["input_schema"]["properties"]["n"]["type"] = "spoiled"
        for message in request["messages"]:
            for block in message["content"]:
                fields = block if isinstance(block, dict) else vars(block)
                fields.get("input", fields)["spoiled"] = True
        return request

    tool, messages = Spy("look").tool, [{"role": "user", "content": [text("Look.")]}]
    with contracts.untouched(definition=tool.definition):
        outcome = loop(client, messages, [tool], transforms=[spoil], send=replying(["look", "look"], []))
    assert "spoiled" not in repr([messages, outcome.replies]), tr(
        "A transform edited a block deep inside its request, and the history changed with it. Copy the request "
        "with deepcopy, which also copies the SDK's blocks."
    )


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
def test_citations_and_searches_stay_in_the_history(impl, sim, client):
    """A second question is sent with the first answer exactly as it came, and with the system prompt."""
    tools = [Tool({"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME}), Spy("look").tool]
    messages, history = asking("What temperature does basil need?"), []
    system = f" {messy_text(20)}\n"
    sim.script([Search("basil temperature"), Read(), " Again.\n", " Again.\n", Call("look")], "Warm.", "Yes.", "Hi.")
    for _ in range(2):
        impl.load(LOOP)(client, messages, tools, system=system)
        messages += asking("Really?")
    for exchange in sim.replies:
        contracts.require_history_is_sent(exchange.request["messages"], history)
        history = [*exchange.request["messages"], {"role": "assistant", "content": exchange.response["content"]}]
        contracts.require_whole(words_in(exchange.request.get("system", "")), system, "run_conversation")
    impl.load(LOOP)(client, asking(), [], system="")
    advice = tr("Leave out an empty system prompt, and keep nothing from an earlier run.")
    require_same(sorted(sim.replies[-1].request), ["max_tokens", "messages", "model"], tr("With system=''"), advice)


@pytest.mark.adversarial(LOOP, RUN_TOOLS)
def test_many_pauses_and_any_blank_text_are_handled(impl, sim, client):
    """Pauses are no failures, however many there are, and text of any kind of white space is left out."""
    tools, messages = [Tool({"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME}), Spy("look").tool], asking()
    pauses = [Reply(blank, Search("basil", pages=[]), stop="pause_turn") for blank in ("\t", "\u3000", "\r\n") * 3]
    sim.script(*pauses, ["\t", Call("look")], Reply("Done.", stop="stop_sequence"))
    outcome = impl.load(LOOP)(client, messages, tools, max_turns=11, max_retries=0)
    require_same(
        {
            "ending": outcome.ending,
            "searches": len(blocks_of(messages, "server_tool_use")),
            "blank": [block["text"] for block in blocks_of(messages, "text") if not block["text"].strip()],
        },
        {"ending": "answered", "searches": 9, "blank": []},
        tr("With nine pauses that open with blank text, then a call, then an answer"),
        tr("Send each paused reply back, and store every block except blank text."),
    )
