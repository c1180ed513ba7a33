"""Stage 2: the agent does what SPEC.md says, as long as the API and the user leave it alone."""

import ast
import json
import sys

import pytest

from dojo.checking.tools import another_model, require_same
from dojo.language import tr
from dojo.sim import Call, Reply

from .trials import (
    LONG_QUESTION,
    call,
    find_then_call,
    pages,
    prompt_tokens,
    reading,
    require_no_crash,
    tokens,
    trial,
    wants_summary,
    words_of,
)

AGENT = "3a_7/agent.py"


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_a_question_is_answered(trial, rng):
    """The question comes from the command line or from standard input, and only the answer is printed."""
    model, question = another_model(), f"倉庫 {rng.randrange(100)}: what is in it?"
    for situation, arguments, stdin in [
        (tr("With the question as an argument"), [question], ""),
        (tr("With the question on standard input"), [], question),
    ]:
        steps = [["Let me look.", call("look", "a")], ["It holds ", "バジル."]]
        trial.run(steps, "--model", model, *arguments, stdin=stdin)
        trial.require_answer("It holds バジル.", situation)
        first = trial.sent[0]
        found = {"model": first.request["model"], "stream": first.request.get("stream")}
        found |= {"has the question": question in first.prompt.question, "results": trial.results()}
        wanted = {"model": model, "stream": True, "has the question": True}
        wanted |= {"results": {"a": {"text": "value of a", "is_error": False}}}
        advice = tr("Stream each request to --model, and send each tool's output back as it is.")
        require_same(found, wanted, situation, advice, tr("what you sent"))


@pytest.mark.build(AGENT)
@pytest.mark.sealed
@pytest.mark.live(requests=2)
def test_an_unscripted_model_is_served(trial, api):
    """A model chooses its own calls, and the run ends as its last reply requires."""
    trial.run([call("look", "basil"), "It has a value."], "--budget", 20_000, 'Look up the value of the key "basil".')
    situation = tr("After the model's last reply")
    stop = api.answered[-1].response["stop_reason"] if api.answered else "tool_use"
    if stop in ("end_turn", "stop_sequence"):
        trial.require_answer(api.answered[-1].text.strip(), situation)
    elif stop not in ("tool_use", "pause_turn"):
        trial.require_status(4, situation)
    else:
        assert tokens(api.answered) >= 20_000, tr(
            "The agent ended before the model had finished. Go on while the stop reason is tool_use."
        )
        trial.require_status(3, situation)


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_every_option_can_be_left_out(impl, sim, trial):
    """The program is given nothing but a question."""
    sim.script("Hello.")
    trial.last = impl.run(AGENT, ["Say hello."], trial.folder)
    require_no_crash(trial.last)
    trial.require_answer("Hello.", tr("With nothing but a question"))


@pytest.mark.build(AGENT)
def test_the_file_stands_alone(impl):
    """The agent imports only anthropic and the standard library."""
    source = impl.implementation.source(AGENT)
    imported = set()
    for node in ast.walk(ast.parse(source.text, source.path)):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            imported.add("." * node.level + (node.module or ""))
    foreign = sorted(name for name in imported if name.partition(".")[0] not in {*sys.stdlib_module_names, "anthropic"})
    assert not foreign, tr(
        "agent.py imports {names}, so it would not run once it is copied out of the course. Use only anthropic and "
        "the standard library.",
        names=", ".join(foreign),
    )


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_calls_run_together_within_the_limit(trial, rng):
    """Seven calls finish out of order. No more run at once than the limit allows, and no fewer."""
    limit, keys = rng.choice([2, 3, 5]), "abcdefg"
    calls = [call("meet", key, company=limit, linger=8 - number) for number, key in enumerate(keys)]
    run = trial.run([calls, "Done."], "--max-parallel", limit, "Look up all seven.")
    trial.require_answer("Done.", tr("After seven calls in one reply"))
    assert run.most_at_once >= limit, tr(
        "With --max-parallel {limit}, only {most} of seven calls ran at once, so the user waits for each in turn. "
        "Start a task for every call before you await any of them.",
        limit=limit,
        most=run.most_at_once,
    )
    assert run.most_at_once == limit, tr(
        "With --max-parallel {limit}, {most} calls ran at once. The model could flood whatever the tools talk to. "
        "Let every call wait for one shared asyncio.Semaphore.",
        limit=limit,
        most=run.most_at_once,
    )
    require_same(
        {key: result["text"] for key, result in trial.results().items()},
        {key: f"value of {key}" for key in keys},
        tr("After calls that finished out of order"),
        tr("Give each result the id of its own call, and do not pair them by the order in which they finish."),
    )


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_a_slow_call_times_out_alone(trial):
    """A call that never ends is cancelled, and the calls that waited behind it still run."""
    calls = [call("look", "before"), call("hang", "slow"), call("look", "after")]
    run = trial.run([calls, "Done."], "--max-parallel", 1, "--tool-timeout", 0.3, "Look them up.", skipped_seconds=0.3)
    assert ["waited", "hang", "slow"] not in run.events, tr(
        "With --tool-timeout 0.3, a call was left to run for seconds. One dead server would stall the agent for "
        "good. Put asyncio.timeout around each call."
    )
    trial.require_answer("Done.", tr("After a call that timed out"))
    require_same(
        {key: result["is_error"] for key, result in trial.results().items()},
        {"before": False, "slow": True, "after": False},
        tr("After a call that timed out"),
        tr("Time each call by itself, from the moment when it starts and not while it waits for its turn."),
        "is_error",
    )


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_a_failed_call_becomes_an_error_result(trial):
    """A tool raises, a name is unknown and an argument is wrong. Each call runs once, and the model is told."""
    calls = [call("fail", "a"), call("fail", "b", silently=True), call("fly", "c"), call("look", "d", colour="red")]
    run = trial.run([[*calls, call("look", "e")], "Done."], "Try them all.")
    trial.require_answer("Done.", tr("After calls that failed"))
    assert run.calls.count(("fail", "a")) == 1, tr(
        "A tool took a payment and then raised ConnectionError, and the agent ran it {count} times. An exception "
        "does not prove that nothing happened. Run each call once, and report the failure to the model.",
        count=run.calls.count(("fail", "a")),
    )
    results = trial.results()
    found = {key: result["is_error"] for key, result in results.items()}
    found["a names the exception's message"] = "no confirmation of a" in results.get("a", {}).get("text", "")
    wanted = dict.fromkeys(["a", "b", "c", "d", "a names the exception's message"], True) | {"e": False}
    advice = tr("Catch each call's exception by itself, and send its message as an error result.")
    require_same(found, wanted, tr("After calls that failed"), advice, "is_error")


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_the_stop_reason_decides(trial):
    """A paused turn goes on. A reply that was cut off or refused is no answer, and its calls do not run."""
    trial.run([Reply("I am still at it.", stop="pause_turn"), "Done."], "Go.")
    trial.require_answer("Done.", tr("After the stop reason {stop}", stop="pause_turn"))
    for stop, parts in [("max_tokens", ["I will pay", call("pay", "a")]), ("refusal", [])]:
        run = trial.run([Reply(*parts, stop=stop)], "Pay it.")
        assert not run.calls, tr(
            "A call ran although its reply stopped with {stop}. Its input may be unfinished. Run calls only when "
            "the stop reason is tool_use.",
            stop=stop,
        )
        trial.require_status(4, tr("After the stop reason {stop}", stop=stop))


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_a_session_is_continued(trial):
    """Three runs share one session file. The second gets a blank reply, which the API would not take back."""
    trial.run([call("look", "a"), "The first answer."], "--session", trial.session, "The first question.")
    trial.run([Reply("\n")], "--session", trial.session, "The second question.")
    run = trial.run(["The third answer."], "--session", trial.session, "The third question.")
    trial.require_answer("The third answer.", tr("In the third run of a session"))
    sent = words_of(trial.sent[0].prompt)
    wanted = ["The first question.", "value of a", "The first answer.", "The third question."]
    missing = [text for text in wanted if text not in sent]
    assert not missing and not run.calls, tr(
        "The third run of a session did not send {missing}, or ran an old call again. Load the history from "
        "--session, add the new question, and save it again after the answer.",
        missing=missing,
    )


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_the_cache_is_used(trial):
    """While the history only grows, each request reads most of the one before it from the cache."""
    trial.run([[call("look", key, size=9000) for key in "abc"], call("look", "d"), "Done."], "Read them.")
    trial.require_answer("Done.", tr("After two turns of calls"))
    read, before = trial.sent[2].usage["cache_read_input_tokens"], prompt_tokens(trial.sent[1])
    assert read >= 0.9 * before, tr(
        "The third request repeats the {before} tokens of the second, but read {read} from the cache. An agent "
        "resends its history on every turn, so this is most of its bill. Pass cache_control at the top level, and "
        "keep the system prompt and the tools the same.",
        before=before,
        read=read,
    )


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_a_long_conversation_stays_within_the_context(trial):
    """Twenty turns of results add up to twice the limit. The question and the latest results always stay."""
    turns = pages(20)
    trial.run(reading(turns), "--context", 8000, "--budget", 10**7, LONG_QUESTION)
    trial.require_answer("Finished.", tr("After twenty turns with --context 8000"))
    largest = max(map(prompt_tokens, trial.sent))
    assert largest <= 8000, tr(
        "With --context 8000, a request had {largest} input tokens. At the model's own limit that is a 400, and the "
        "work is lost. Count before you send, or let the API clear old results.",
        largest=largest,
    )
    exchanges = [exchange for exchange in trial.sent if not wants_summary(exchange.prompt)]
    for number, exchange in enumerate(exchanges[1:], start=1):
        sent, edits = words_of(exchange.prompt), exchange.response.get("context_management", {})
        cleared = sum(edit.get("cleared_tool_uses", 0) for edit in edits.get("applied_edits", ()))
        # The API clears the oldest results, so the model reads only those that follow them.
        read = [placed.block for placed in exchange.prompt.find("tool_result")][cleared:]
        # The first three turns come to less than half of the limit.
        needed = [move.input["key"] for turn in turns[0 if number < 3 else number - 1 : number] for move in turn]
        missing = [key for key in needed if f"value of {key}" not in json.dumps(read)]
        missing += [LONG_QUESTION] * (LONG_QUESTION not in sent)
        assert not missing, tr(
            "After turn {number}, the model could no longer read {missing}. It cannot work without the question and "
            "the latest results. Remove only older turns, and nothing while the request is under half of the limit.",
            number=number,
            missing=missing,
        )


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_a_huge_output_is_cut(trial):
    """One output is far larger than the context. The model gets its beginning, and is told that there was more."""
    trial.run(reading([call("look", "huge", size=100_000)]), "--context", 8000, "Read it.")
    trial.require_answer("Finished.", tr("After an output of 100,000 characters"))
    whole, text = "value of huge" + " basil and thyme" * 7000, trial.results().get("huge", {}).get("text", "")
    assert whole[:2000] in text and len(text) < 2500 and text not in whole, tr(
        "With --context 8000, an output of 100,000 characters was sent as {length} characters. Send its first 2,000, "
        "with a short note that it was cut, or the model will take a part for the whole.",
        length=len(text),
    )


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_many_tools_are_deferred(trial):
    """Twenty tools are all shown to the model. With more, it searches for the one that it needs."""
    for count in (20, 21, 200):
        run = trial.run([find_then_call, "Done."], "What is the rent?", tool_count=count)
        trial.require_answer("Done.", tr("With {count} tools", count=count))
        request = trial.sent[0].prompt
        own = [tool for tool in request.tools if "input_schema" in tool]
        shown = sum(not tool.get("defer_loading") for tool in own)
        found = {"defined": len(own), "at most 20 shown": shown <= 20, "some deferred": shown < len(own)}
        found |= {"search offered": bool(request.builtin_tool("tool_search")), "calls": run.calls}
        wanted = {"defined": count, "at most 20 shown": True, "some deferred": count > 20}
        wanted |= {"search offered": count > 20, "calls": [("ledger_7", "rent")]}
        advice = tr(
            "Every definition that is shown costs tokens on every turn. Above 20 tools, still send them all, but "
            "with defer_loading, and add the tool search tool."
        )
        require_same(found, wanted, tr("With {count} tools", count=count), advice, tr("what you sent"))


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_the_budget_ends_a_runaway(trial, rng):
    """The model never stops calling. The run ends with the reply that reaches the budget, and can be continued."""
    budget = rng.randrange(20_000, 30_000)
    steps = [call("look", f"k{number}", size=3000) for number in range(25)]
    run = trial.run(steps, "--budget", budget, "--session", trial.session, "Keep looking.")
    assert tokens(trial.sent[:-1]) < budget <= tokens(trial.sent), tr(
        "With --budget {budget}, the run ended after {spent} tokens, and had used {before} before its last request. "
        "Stop at the first reply that reaches the budget. Add up all four counts of each reply's usage: with a "
        "cache, input_tokens is only a small part of the input.",
        budget=budget,
        spent=tokens(trial.sent),
        before=tokens(trial.sent[:-1]),
    )
    trial.require_status(3, tr("At the budget"))
    assert len(run.calls) == len(trial.sent) - 1, tr(
        "The run had {replies} replies with a call, and ran {calls} calls. The model will not hear of a call in the "
        "reply that reaches the budget, so do not run it.",
        replies=len(trial.sent),
        calls=len(run.calls),
    )
    trial.run(["Done."], "--budget", 1, "--session", trial.session, "Go on.")
    trial.require_answer("Done.", tr("When the reply that reaches the budget is the answer"))


@pytest.mark.build(AGENT)
@pytest.mark.sealed
def test_the_log_tells_what_happened(trial):
    """Two runs append to one log. It has every reply with its usage, every call, and how each run ended."""
    wanted = []
    calls = [Call("look", {"key": "a"}, id="toolu_a"), Call("fail", {"key": "b"}, id="toolu_b")]
    trial.run([calls, "Done."], "--log", trial.log, "--max-parallel", 1, "Go.")
    wanted += [("reply", "tool_use", tokens(trial.sent[:1])), ("tool", "toolu_a", "look", False, True)]
    wanted += [("tool", "toolu_b", "fail", True, True), ("reply", "end_turn", tokens(trial.sent[1:])), ("end", 0)]
    trial.run([Reply(stop="refusal")], "--log", trial.log, "Go.")
    wanted += [("reply", "refusal", tokens(trial.sent)), ("end", 4)]
    found = trial.logged()
    assert found == wanted, tr(
        "After two runs, the log should hold these events, with the tokens of each reply:\n{wanted}\n"
        "It holds:\n{found}\n"
        "The log is all that is left of a run. Append each event as it happens, with the fields in SPEC.md.",
        wanted=wanted,
        found=found,
    )
