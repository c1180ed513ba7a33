"""Stage 1: the naive loop carries a chain of calls through, and the log is true to the history."""

import json
from datetime import timedelta

import pytest

from dojo.checking import contracts
from dojo.checking.generators import FINAL_STOPS, many_names, messy_arguments, messy_text
from dojo.checking.tools import THINKING, another_model, blocks_of, call, plain, reply_of, require_same, text, words_in
from dojo.kit.dates import Calendar
from dojo.language import tr
from dojo.sim import Redacted, Reply, Thinking

from .experiments import NOW, reminder_steps

LOOP = "3a_3/step1_baseline.py::naive_loop"
LOG = "3a_3/step1_baseline.py::call_log"


def require_whole_history(messages, sent, model):
    assert sent and sent[-1].response["stop_reason"] != "tool_use", tr(
        "The loop returned after {count} request(s), before the model had finished. One call often leads to "
        "another, so go on while the stop reason is tool_use.",
        count=len(sent),
    )
    for exchange in sent:
        found = {
            "model": exchange.request["model"],
            "tools": sorted(t["name"] for t in exchange.request.get("tools", [])),
        }
        wanted = {"model": model, "tools": sorted(tool.name for tool in Calendar().tools())}
        require_same(
            found,
            wanted,
            tr("In one request"),
            tr("Send the model and all three tools each time."),
            tr("what you sent"),
        )
    require_same(
        [message["role"] for message in plain(messages)],
        ["user", "assistant"] * len(sent),
        tr("After {count} replies", count=len(sent)),
        tr("Return the whole history: the question, each reply, each message of results, and the last reply too."),
        where=tr("the list of roles"),
    )


def bad_calls(exchange):
    handlers, rows = {tool.name: tool.handler for tool in Calendar().tools()}, []
    for made in exchange.tool_calls:
        try:
            handlers[made["name"]](**made["input"])
        except Exception as error:
            rows.append({"tool": made["name"], "input": json.dumps(made["input"]), "error": repr(error)})
    return rows


@pytest.mark.baseline(LOOP)
def test_a_chain_of_three_calls(impl, sim, api, client, rng):
    """The time now, a sum and a reminder, after a turn with two calls at once."""
    model = another_model()
    calendar, days = Calendar(), rng.randrange(30, 300)
    sim.script([NOW, NOW], *reminder_steps(days))
    messages = impl.load(LOOP)(client, f"Remind me about the dentist in {days} days.", calendar, model)
    require_whole_history(messages, api.answered, model)
    due = calendar.now + timedelta(days=days)
    assert [reminder.at for reminder in calendar.reminders] == [due], tr(
        "The model set one reminder, for {due}, but the calendar has {count}. Run each call once, on the "
        "calendar that you are given.",
        due=due,
        count=len(calendar.reminders),
    )
    said = words_in(blocks_of(api.answered[-1].request["messages"], "tool_result")[3].get("content", ""))
    assert due.isoformat() in said, tr(
        "add_duration_to_datetime gave {isoformat}, but the model was told {said!r}. Send the handler's output.",
        isoformat=due.isoformat(),
        said=said,
    )
    calendar, remind = Calendar(), reminder_steps(days)[2]
    sim.script([remind, remind], remind, "Done.")
    impl.load(LOOP)(client, "Remind me three times.", calendar, model)
    require_same(
        len(calendar.reminders),
        3,
        tr("For three equal calls to set_reminder"),
        tr("Run each call once."),
        tr("the number of reminders"),
    )


@pytest.mark.baseline(LOOP, LOG)
@pytest.mark.live(requests=4)
def test_your_own_conversation_is_logged(impl, reference, sim, api, client, model, save_table):
    """The learner's loop sets a reminder 103 days ahead, and their log of it is true."""
    sim.script(*reminder_steps(103))
    question = "Remind me about the dentist 103 days from now."
    try:
        messages, sent = impl.load(LOOP)(client, question, Calendar(), model), api.answered
    except Exception:
        # The naive loop need not survive a real model's bad call. That is shown, and the script takes over.
        broken = bad_calls(api.answered[-1]) if api.answered and not api.offline else []
        if not broken:
            raise
        save_table(tr("A call that stopped the naive loop ({model})", model=model), broken, simulated=api.simulated)
        messages, sent = impl.load(LOOP)(sim.client(), question, Calendar(), model), sim.replies
    require_whole_history(messages, sent, model)
    # A last reply that was cut off can hold a call without a result, which call_log is promised never to meet.
    messages = messages[:-1] if sent[-1].tool_calls else messages
    log = impl.load(LOG)(plain(messages))
    require_same(
        log, reference.load(LOG)(plain(messages)), tr("For your own history"), tr("Log each call with its result.")
    )
    if log and not sent[-1].simulated:
        save_table(tr("A reminder 103 days ahead ({model})", model=model), rows_of(log), simulated=False)


def rows_of(log):
    return [entry | {"input": json.dumps(entry["input"], ensure_ascii=False)} for entry in log]


@pytest.mark.baseline(LOG)
@pytest.mark.vcr
def test_a_recorded_conversation_is_logged(impl, reference, sim, api, client, model, save_table):
    """A fixed conversation is played from its cassette, and its log is saved."""
    sim.script(*reminder_steps(103))
    messages = plain(reference.load(LOOP)(client, "Remind me about the dentist 103 days from now.", Calendar(), model))
    log = impl.load(LOG)(messages)
    advice = tr("Give one entry for each call, and count only the assistant's messages as turns.")
    require_same(log, reference.load(LOG)(messages), tr("For three calls in three turns"), advice, where=tr("the log"))
    save_table(tr("A reminder 103 days ahead"), rows_of(log), simulated=api.simulated)


@pytest.mark.baseline(LOG)
def test_the_log_pairs_by_id(impl, rng):
    """Two calls of one turn are answered in the opposite order, after a turn of plain text."""
    first, second = rng.sample(range(100), 2)
    results = [{"type": "tool_result", "tool_use_id": f"toolu_{n}", "content": str(n * 2)} for n in (second, first)]
    search = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}
    messages = [
        {"role": "user", "content": "Hello."},
        {"role": "assistant", "content": "Hello."},
        {"role": "user", "content": [text("Double these.")]},
        {"role": "user", "content": "Both, please."},
        {"role": "user", "content": "Quickly."},
        {
            "role": "assistant",
            "content": [text("Both."), search, *(call(f"toolu_{n}", "double", n=n) for n in (first, second))],
        },
        {"role": "user", "content": results},
    ]
    require_same(
        impl.load(LOG)(messages),
        [{"turn": 2, "tool": "double", "input": {"n": n}, "result": str(n * 2)} for n in (first, second)],
        tr("For two calls in the assistant's second message, answered in the opposite order"),
        tr("Every assistant message is a turn, and only tool_use_id says which result is whose."),
        where=tr("the log"),
    )


@pytest.mark.baseline(LOOP)
def test_the_loop_goes_on_exactly_while_tools_are_called(impl, sim, api, client, model):
    """A long chain is carried through with its whole history, and any other stop reason ends it."""
    question = f" {messy_text(2000)}\n"
    thoughtful = [Thinking("Hm."), Redacted(), question, NOW, "So."]
    for steps in ([thoughtful, *[NOW] * 3, "Done."], *([Reply("It is", NOW, stop=stop)] for stop in FINAL_STOPS)):
        sim.clear_script()
        sim.script(*steps, "One too many.")
        start = len(api.answered)
        messages = impl.load(LOOP)(client, question, Calendar(), model) or []
        sent, history = api.answered[start:], [{"role": "user", "content": question}]
        require_same(
            {"requests": len(sent), "messages": len(messages)},
            {"requests": len(steps), "messages": 2 * len(steps)},
            tr("After {count} replies", count=len(steps)),
            tr("Go on while the stop reason is tool_use, and return the whole history at any other."),
        )
        for exchange in sent:
            contracts.require_history_is_sent(exchange.request["messages"], history)
            history = [*exchange.request["messages"], {"role": "assistant", "content": exchange.response["content"]}]


@pytest.mark.baseline(LOOP)
def test_the_naive_loop_has_no_cap(impl, client, model, monkeypatch):
    """A model that makes 120 calls in turn gets the whole history each time, and is never stopped."""
    sent, histories = [], []
    opening = [THINKING, text(f" {messy_text(2000)}\n")]

    def create(messages, **_):
        """Stands in for the simulator, which would be slow for so long a run."""
        sent.append(len(messages))
        if len(sent) in (3, 121):
            histories.append(plain(messages))
        blocks = [*(opening if len(sent) == 1 else []), call(f"toolu_{len(sent)}", NOW.name)]
        return reply_of(*blocks, stop="tool_use" if len(sent) <= 120 else "end_turn")

    monkeypatch.setattr(client.messages, "create", create)
    impl.load(LOOP)(client, "Watch the clock.", Calendar(), model)
    require_same(
        {"requests": len(sent), "messages": sent[-1:]},
        {"requests": 121, "messages": [241]},
        tr("After {count} replies", count=121),
        tr("Go on while the stop reason is tool_use, and return the whole history at any other."),
    )
    early, last = histories
    contracts.require_history_is_sent(last, early)


@pytest.mark.baseline(LOG)
def test_a_long_log_loses_nothing(impl, rng):
    """Equal calls, errors and long or empty results are all logged as they are."""
    messages, wanted = [{"role": "user", "content": "Look."}], []
    for turn, call_id in enumerate(many_names(rng), start=1):
        content = [messy_text(5000), "", [text(" One.")], "Same.", "Same."][turn % 5]
        result = {"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": turn % 3 == 0}
        arguments = messy_arguments() | {"n": 0, "text": f" {messy_text(3000)}\n"} if turn % 7 == 0 else {}
        messages.append({"role": "assistant", "content": [call(call_id, "look", **arguments)]})
        messages.append({"role": "user", "content": [result, text("Go on.")] if turn % 2 else [result]})
        wanted.append({"turn": turn, "tool": "look", "input": dict(arguments), "result": content})
    with contracts.untouched(messages=messages):
        log = impl.load(LOG)(messages)
    situation = tr("After {count} replies", count=len(wanted))
    require_same(log, wanted, situation, tr("Log each call with its result."), tr("the log"))
