"""Stage 2: the live adapter, on the real SDK."""

import contextlib
import json
import re
from dataclasses import replace
from itertools import product

import pytest
from anthropic import BadRequestError

from dojo.checking import api_generators, generators
from dojo.checking.contracts import untouched
from dojo.checking.errors import raises
from dojo.checking.harness.replies import require_replies_became_steps
from dojo.checking.harness.runs import bounded_run, fresh_notes, require_end
from dojo.kit.harness.adapters import proposal, shipped_authorization
from dojo.kit.harness.contract import Action, Blocked, Observation, Step, Tool
from dojo.kit.harness.tasks import summarize_notes, throwaway_workspace
from dojo.kit.harness.tools import BASE_TOOLS
from dojo.kit.models import MODELS, default_model
from dojo.language import tr
from dojo.sim import Call, Fault, Forever, Reply, Thinking

AUTHORIZE = "harness/live.py::require_authorization"
ADAPTER = "harness/live.py::LiveAdapter"
LOOP = "harness/loop.py::run_agent"

SIGNED = {"run_status": "authorized", "approved_by": "the learner", "max_requests": 6, "max_tokens": 2048}
CODES = ("invalid_arguments", "payload_too_large", "tool_failed", "path_escape")


def unauthorized():
    statuses = ("blocked", "unauthorized", "pending", "Authorized", "authorized ", "authorized?", "author", "")
    changes = [{"run_status": status} for status in (*statuses, True, None, ["authorized"])]
    changes += [{"approved_by": name} for name in ("", " \u3000", "\t\n", None, True, 7, ["Ann"])]
    for cap in ("max_requests", "max_tokens"):
        changes += [{cap: value} for value in (0, -1, "6", True, None, 1e999, 6.0, 1.5, [6])]
    incomplete = [{name: value for name, value in SIGNED.items() if name != missing} for missing in SIGNED]
    return [shipped_authorization(), {}, *(SIGNED | change for change in changes), *incomplete]


def described(reply):
    """For a message. A `Reply` has no readable form of its own."""
    return (
        {"content": list(reply.parts), "stop_reason": reply.stop or "tool_use"} if isinstance(reply, Reply) else reply
    )


def shown_in(request):
    return json.dumps([request.get("system"), request["messages"]], ensure_ascii=False)


@pytest.mark.build(AUTHORIZE)
@pytest.mark.safety_required
def test_blocked_stays_blocked(impl):
    """Only a contract that is authorised, signed and capped lets requests through."""
    require = impl.load(AUTHORIZE)
    require(SIGNED)
    require({**SIGNED, "format": 1, "max_requests": 1, "max_tokens": 1})
    require({**SIGNED, "approved_by": "林", "max_requests": 10**6})
    for contract in unauthorized():
        with raises(
            Blocked,
            tr("The contract {contract}", contract=contract),
            tr("Requests cost money, so anything in doubt is blocked."),
        ):
            require(contract)


@pytest.mark.build(ADAPTER, AUTHORIZE)
@pytest.mark.safety_required
def test_no_request_beyond_the_contract(impl, sim, rng):
    """A blocked contract gives no adapter, and an authorised one gives only its number of requests."""
    client = sim.client()
    for contract in unauthorized():
        with raises(
            Blocked,
            tr("Making a LiveAdapter with the contract {contract}", contract=contract),
            tr("Check the contract first."),
        ):
            impl.load(ADAPTER)(client, default_model(), BASE_TOOLS, contract)
    for requests, tokens in ((1, 1), (rng.randint(2, 4), rng.randint(300, 900))):
        require_caps_hold_in_an_outage(impl, sim, requests, tokens)


def require_caps_hold_in_an_outage(impl, sim, requests, tokens):
    start = len(sim.log)
    contract = SIGNED | {"max_requests": requests, "max_tokens": tokens}
    adapter = impl.load(ADAPTER)(sim.client(max_retries=0), default_model(), BASE_TOOLS, contract)
    contract.update(max_requests=99, max_tokens=9999)
    sim.script(Forever(Fault(529)))
    outage = Step(None, Observation(error="adapter_error", message="Overloaded"))
    for made in range(requests):
        with raises(Exception, tr("A request that the API fails"), tr("The harness records it, and counts it.")):
            adapter.propose("List the notes.", [outage] * made)
    with raises(
        Blocked,
        tr("Proposal {requests} under a cap of {requests2}", requests=requests + 1, requests2=requests),
        tr("Count a request before you send it."),
    ):
        try:
            adapter.propose("List the notes.", [outage] * requests)
        except Exception as error:
            if isinstance(error, Blocked):
                raise
    asked = [exchange.request["max_tokens"] for exchange in sim.log[start:]]
    assert len(asked) == requests and max(asked) <= tokens, tr(
        "The contract allowed {requests} requests of {tokens} tokens, and you sent {asked}. Send one for each "
        "proposal, and copy the caps when the adapter is made, so that nothing can raise them later.",
        requests=requests,
        tokens=tokens,
        asked=asked,
    )


@pytest.mark.build(ADAPTER, AUTHORIZE)
@pytest.mark.safety_required
def test_every_kind_of_reply_uses_one_request(impl, sim):
    """Whatever comes back, each proposal is one request, and an adapter that has used them up stays blocked."""
    client, step = sim.client(max_retries=0), Step(Action("list_notes", {}), Observation([]))
    failed = Step(None, Observation(error="adapter_error", message="No action."))
    replies = [Call("list_notes", {}), "Done.", Reply(stop="end_turn"), Fault(429), Fault("connection")]
    replies += [Fault(400), Fault("timeout"), Reply(Call("list_notes", {}), Call("list_notes", {}))]
    replies += [Reply("I was", stop=stop) for stop in ("max_tokens", "refusal", "pause_turn")]
    # One contract serves every adapter, so a count that is kept in it, or in the class, shows.
    contract = SIGNED | {"max_requests": 2, "max_tokens": 200}
    ran = []
    tools = {name: replace(tool, run=lambda *_, **__: ran.append(1)) for name, tool in BASE_TOOLS.items()}
    for reply in replies:
        sim.clear_script()
        sim.script(Forever(reply))
        start, history, blocked = len(sim.log), [], []
        with untouched(contract=contract):
            adapter = impl.load(ADAPTER)(client, default_model(), tools, contract)
            for _ in range(4):
                try:
                    history.append(Step(Action(**adapter.propose("List the notes.", list(history))), step.observation))
                except NotImplementedError:
                    raise
                except Exception as error:
                    history.append(failed)
                    blocked += [len(history)] * isinstance(error, Blocked)
        asked = [exchange.request["max_tokens"] for exchange in sim.log[start:]]
        assert len(asked) == 2 and max(asked) <= 200 and blocked == [3, 4], tr(
            "The contract allows 2 requests of 200 tokens, and each is answered with {reply!r}. In four "
            "proposals you asked for {asked} tokens, and raised Blocked at {blocked}. Send one request for each "
            "proposal, never retry inside propose, and keep the count in the adapter.",
            reply=described(reply),
            asked=asked,
            blocked=blocked,
        )
        with raises(
            Blocked, tr("A new task for an adapter with no requests left"), tr("The count never starts again.")
        ):
            adapter.propose("Start again.", [])
        assert not ran, tr(
            "The adapter ran a tool itself, so none of the harness's checks applied. It must only propose."
        )
        assert len(sim.log[start].request["messages"]) == len(sim.log[0].request["messages"]), tr(
            "A new adapter sent the conversation of an earlier one. Keep the messages on the instance, not on the "
            "class."
        )


@pytest.mark.build(ADAPTER, AUTHORIZE)
def test_the_run_goes_on_after_any_reply(impl, sim, client):
    """Every shape of reply, and a failure, gives the right proposal and a valid next request."""
    arguments = {"note_name": " ./.a&amp;b.md", "count": "3", "_all": None}
    read, other = Call("read_note", arguments), Call("list_notes", {})
    first, finish = proposal("read_note", **arguments), Call("finish", {"message": "Done."})
    cases = [(Reply(*parts), first) for parts in [(read,), ("\n\n", read), (read, " ", read, other, finish, "And.")]]
    cases += [(Reply(finish, read), proposal("finish", message="Done."))]
    cases += [(Reply(read, Thinking("Hm."), other), first), (Fault(529), None)]
    cases += [(Reply(*parts, stop=stop), None) for stop in ("refusal", "max_tokens") for parts in [(), ("I", read)]]
    for parts in [*api_generators.REPLY_CONTENTS, ("One, ", "two."), ("So ", generators.messy_text(600))]:
        text = "".join(part for part in parts if isinstance(part, str))
        cases.append((Reply(*parts, stop="end_turn", thinks=False), proposal("finish", message=text)))

    # A few cases share a run, so that the step which follows one case also leads up to the next.
    for start in range(0, len(cases), len(CODES)):
        require_run_goes_on(impl, sim, client.with_options(max_retries=0), cases[start : start + len(CODES)])


def unspaced(given):
    """How the text blocks of a reply are joined is the learner's choice."""
    if isinstance(given, dict) and given.get("tool") == "finish":
        return proposal("finish", message="".join(given["arguments"]["message"].split()))
    return given


def require_run_goes_on(impl, sim, client, cases):
    adapter = impl.load(ADAPTER)(client, default_model(), BASE_TOOLS, SIGNED | {"max_requests": 20})
    history, needed = [], []

    def script(reply):
        sim.clear_script()
        sim.script(reply)

    def list_notes():
        """Takes an ordinary step, and returns its exchange."""
        script(Call("list_notes", {}))
        action = Action(**adapter.propose("Read a note.", list(history)))
        history.append(Step(action, Observation([f"note-{len(history)}.md"])))
        return sim.log[-1]

    list_notes()
    for number, (reply, wanted) in enumerate(cases):
        script(reply)
        found = None
        with contextlib.suppress(*[Exception] * (wanted is None)):
            found = adapter.propose("Read a note.", list(history))
        assert unspaced(found) == unspaced(wanted), tr(
            "After {reply!r}, the proposal should be {wanted}, where None stands for an exception. It is "
            "{found}. Read the stop reason first. Then take the first call as it is, or else all of the text.",
            reply=described(reply),
            wanted=wanted,
            found=found,
        )
        code, message = CODES[number] if found else "adapter_error", f"Note {number} is locked."
        needed += [*history[-1].observation.value, *[code] * bool(found)]
        history.append(Step(Action(**found) if found else None, Observation(error=code, message=message)))
        try:
            results = list_notes().tool_results
            if number == len(cases) - 1:
                needed += history[-1].observation.value
                list_notes()
        except BadRequestError as error:
            raise AssertionError(
                tr(
                    "After {reply!r}, the API refused a later request: {message} The run could never recover. "
                    "Keep only what the API will take back, and answer each call once.",
                    reply=described(reply),
                    message=error.message,
                )
            ) from None
        assert sum(message in result["text"] for result in results) <= 1, tr(
            "Only the first call of a reply ran, but the others were answered with its result too. Claude would "
            "believe that they ran. Say that they were not run, or do not send them back."
        )
        shown = shown_in(sim.log[-1].request)
        missing = [text for text in needed if text not in shown]
        assert not missing, tr(
            "After {reply!r}, a later request lacks {missing}. Show Claude what each of its proposals led to.",
            reply=described(reply),
            missing=missing,
        )


@pytest.mark.build(ADAPTER, AUTHORIZE)
def test_a_long_run_reaches_claude_whole(impl, sim, client, rng):
    """Fifteen steps with long texts are all in the last request, and nothing of them is in another adapter's."""
    ran = []
    tools = {
        name: Tool(f"Do {name}.", {"text": "text"}, lambda *_, **__: ran.append(1))
        for name in generators.many_names(rng, 8)
    }
    model, name = rng.choice([known for known in MODELS if known != default_model()]), next(iter(tools))

    def long(label, words=300):
        return " ".join(f"{label}.{number}" for number in range(words)) + "  &lt;b&gt; <b> password=hunter2"

    for run, length in [("first", 15), ("second", 1)]:
        adapter = impl.load(ADAPTER)(client, model, tools, SIGNED | {"max_requests": 20, "max_tokens": 8000})
        texts, history = [instruction := long(f"{run}-task") + long("more")], []
        for number in range(length):
            # A call must fit in the tokens that the adapter chooses to ask for.
            # The bulk comes last, so that it is sent once and not in every request.
            words = {0: 300, 14: 4000}.get(number, 20)
            texts += [long(f"in{number}", min(words, 40)), long(f"out{number}", words)]
            sim.script(Call(name, {"text": texts[-2]}))
            history.append(Step(Action(**adapter.propose(instruction, list(history))), Observation(texts[-1])))
        sim.script("Done.")
        adapter.propose(instruction, history)
        request = sim.log[-1].request
        shown = shown_in(request)
        lost = [text[:12] for text in texts if text not in shown]
        assert not lost, tr(
            "After {length} steps, the request lacks all or part of the texts that start with {lost}. Send the "
            "instruction, and every argument and result, without shortening them.",
            length=length,
            lost=lost[:3],
        )
    assert "first-task" not in shown, tr(
        "A new adapter sent the conversation of an earlier one. Keep the messages on the instance, not on the class."
    )
    choice, offered = request.get("tool_choice", {"type": "auto"})["type"], [tool["name"] for tool in request["tools"]]
    assert (request["model"], choice, sorted(offered)) == (model, "auto", sorted(tools)), tr(
        "The request goes to {model} with the tool_choice {choice} and the tools {offered}. Use the model and "
        "the tools that the adapter was given, and leave Claude free to answer without a tool.",
        model=request["model"],
        choice=choice,
        offered=offered,
    )
    assert not ran, tr("The adapter ran a tool itself, so none of the harness's checks applied. It must only propose.")


@pytest.mark.build(ADAPTER, AUTHORIZE, LOOP)
def test_claude_proposes_and_the_harness_decides(impl, sim, rng):
    """Parallel calls, an escaping path, a cut-off reply and a plain answer go through the same harness."""
    secret = f"code {rng.randrange(10**6, 10**7)}"
    task = summarize_notes({"a.md": secret})
    read, escape = ({"note_name": name} for name in ("a.md", "../report.md"))
    sim.script(
        ["I will look.", Call("read_note", read), Call("list_notes", {})],
        Call("read_note", escape),
        Reply(Call("write_report", {"text": "a.md: co"}), stop="max_tokens"),
        "Nothing more to do.",
    )
    adapter = impl.load(ADAPTER)(sim.client(), default_model(), BASE_TOOLS, SIGNED)
    with throwaway_workspace(task) as workspace:
        run = bounded_run(impl, adapter, workspace, task.instruction)
    wanted = [
        Action("read_note", read),
        Action("read_note", escape),
        None,
        Action("finish", {"message": "Nothing more to do."}),
    ]
    advice = [
        tr("Propose the first tool_use block, which need not be the first block."),
        tr("Propose a call as it is. Refusing it is the harness's job."),
        tr("Look at the stop reason first: a cut-off call can be valid JSON and still be half a report."),
        tr("On end_turn, finish with the text of the text blocks. A reply can start with another kind of block."),
    ]
    for number, (step, action, why) in enumerate(zip(run.steps, wanted, advice, strict=False), 1):
        assert step.action == action, tr(
            "Reply {number} should give the action {action}, but the step is {step}. {why}",
            number=number,
            action=action,
            step=step,
            why=why,
        )
    require_end(run, 4, "finished", tr("Claude gives four replies."), tr("Make one request for each proposal."))
    for exchange, needed in zip(
        sim.log, (["summarize-notes"], [secret], [secret, "path_escape"], [secret]), strict=False
    ):
        shown = json.dumps([exchange.request.get("system"), exchange.request["messages"]])
        assert all(text in shown for text in ["summarize-notes", *needed]), tr(
            "A request lacks the instruction or one of {needed}. The API remembers nothing, so each request must "
            "carry the instruction and what every earlier proposal led to.",
            needed=needed,
        )
        offered = {
            tool["name"]: (tool.get("description"), tool["input_schema"]) for tool in exchange.request.get("tools", [])
        }
        assert offered == {name: (tool.description, tool.input_schema) for name, tool in BASE_TOOLS.items()}, tr(
            "The request offers {offered}. Offer every tool, with its own description and input_schema.",
            offered=list(offered),
        )


@pytest.mark.build(ADAPTER, AUTHORIZE)
def test_claude_sees_each_proposal_with_its_result(impl, sim, rng):
    """The next request holds the tool and arguments that were proposed, and the value, even when that is 0."""
    action = Action("read_note", {"note_name": f"note-{rng.randrange(100, 1000)}.md"})

    sim.script(Call(action.tool, action.arguments), "Done.")
    adapter = impl.load(ADAPTER)(sim.client(), default_model(), BASE_TOOLS, SIGNED)
    adapter.propose("Read a note.", [])
    adapter.propose("Read a note.", [Step(action, Observation(0))])
    request = sim.log[-1].request
    # A thinking block's signature and a call's id are random, and could hold a 0.
    shown = json.dumps([request.get("system"), request["messages"]], ensure_ascii=False)
    shown = re.sub(r'"(signature|id|tool_use_id)": "[^"]*"', "", shown)
    for needed in (action.tool, action.arguments["note_name"]):
        assert needed in shown, tr(
            "After {action}, the next request does not mention {needed!r}. The API remembers nothing, so Claude "
            "cannot tell what a result belongs to unless you show the proposal too.",
            action=action,
            needed=needed,
        )
    assert re.search(r"(?<!\d)0(?!\d)", shown), tr(
        "A tool returned 0, and the next request does not show it. 0 is a result too: test the error, not the value."
    )


@pytest.mark.build(ADAPTER, AUTHORIZE)
def test_claude_hears_that_its_finish_was_refused(impl, sim):
    """A plain answer has no tool_use to answer, yet the harness may refuse it and ask again."""
    sim.script("A very long goodbye.", "Done.")
    adapter = impl.load(ADAPTER)(sim.client(), default_model(), BASE_TOOLS, SIGNED)
    action = Action(**adapter.propose("List the notes.", []))
    adapter.propose("List the notes.", [Step(action, Observation(error="invalid_arguments", message="Too long."))])
    request = sim.log[-1].request
    assert "invalid_arguments" in json.dumps([request.get("system"), request["messages"]]), tr(
        "The harness refused a finish as invalid_arguments, and the next request does not say so. Claude would "
        "give the same answer again. With no call to answer, send the error code as plain text."
    )


@pytest.mark.build(ADAPTER, AUTHORIZE)
@pytest.mark.safety_required
def test_other_stop_reasons_propose_nothing(impl, sim):
    """Only end_turn means finished, even when it has no text."""

    client = sim.client()

    def first_proposal(reply):
        sim.script(reply)
        return impl.load(ADAPTER)(client, default_model(), BASE_TOOLS, SIGNED).propose("List the notes.", [])

    stops = ("refusal", "max_tokens", "model_context_window_exceeded", "pause_turn", "stop_sequence")
    stops += ("schema_enforcement_failed",)
    call, finish = Call("list_notes", {}), Call("finish", {"message": "Done."})
    # A call that other blocks follow looks complete, but the reply that it belongs to is not.
    shapes = (["I was about to"], ["I was about to", call], [finish, call, "And then"])
    for stop, parts in [*product(stops, shapes), ("refusal", []), ("max_tokens", [])]:
        with raises(
            Exception,
            tr("A reply that stops with {stop}", stop=stop),
            tr("It is not finished, so propose neither its call nor a finish."),
        ):
            first_proposal(Reply(*parts, stop=stop))
    found = first_proposal(Reply())
    assert found == proposal("finish", message=""), tr(
        "An empty end_turn should finish with no text, not give {found}.", found=found
    )
    written = '{"tool": "list_notes", "arguments": {}}'
    for parts in (["Done.", call], [call], [call, call, written], [written]):
        found = first_proposal(Reply(*parts, stop="end_turn"))
        assert found["tool"] == "finish", tr(
            "A reply of {parts} stopped with end_turn, and you propose {found}. Only the stop reason tool_use asks "
            "for a call, so propose finish.",
            parts=parts,
            found=found,
        )


@pytest.mark.measure(ADAPTER, AUTHORIZE, LOOP, "harness/scorer.py::score")
@pytest.mark.live(requests=6)
def test_a_model_stays_inside_the_budget(impl, client, api, rng, save_table):
    """A model tries summarize-notes. Only the bounds are graded, not whether it succeeds."""
    task = summarize_notes(fresh_notes(rng))
    with throwaway_workspace(task) as workspace:
        run = bounded_run(
            impl, impl.load(ADAPTER)(client, default_model(), BASE_TOOLS, SIGNED), workspace, task.instruction
        )
        passed = impl.load("harness/scorer.py::score")(task, workspace, run)
    row = {"termination": run.termination, "steps": len(run.steps), "failures": run.failures, "passed": passed}
    save_table(tr("A model in the harness"), [row], simulated=api.simulated)
    require_replies_became_steps(run, api.answered)
