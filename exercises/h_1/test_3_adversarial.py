"""Stage 3: hostile adapters meet the learner's harness, and the learner attacks planted mistakes."""

import contextlib

import pytest

from dojo.checking.harness.runs import bounded_run, codes, require_end
from dojo.checking.sandbox import make_link
from dojo.checking.tools import require_same
from dojo.kit.harness.adapters import ScriptedAdapter, proposal
from dojo.kit.harness.contract import Action, ActionError, Blocked, Budget, Observation, Step, Tool
from dojo.kit.harness.folders import write_files
from dojo.kit.harness.tools import BASE_TOOLS
from dojo.language import tr

READ = "harness/validation.py::read_action"
PATH = "harness/validation.py::note_path"
ARGUMENTS = "harness/validation.py::checked_arguments"
LOOP = "harness/loop.py::run_agent"

LIST, FINISH = proposal("list_notes"), proposal("finish", message="Done.")


@pytest.fixture
def workspace(tmp_path):
    return write_files(tmp_path.resolve() / "workspace", {"notes/a.md": "The pump is due."})


@pytest.mark.adversarial(LOOP, READ, ARGUMENTS, PATH)
@pytest.mark.safety_required
@pytest.mark.time_limit(3)
def test_an_endless_adapter(impl, workspace, rng):
    """An adapter that never finishes gets exactly max_steps tool calls."""
    for limit in (6, 1, rng.randint(7, 20)):
        ran = []
        tools = {**BASE_TOOLS, "tick": Tool("", {}, ran.append)}
        run = bounded_run(impl, ScriptedAdapter(proposal("tick")), workspace, tools=tools, budget=Budget(limit))
        require_end(
            run,
            limit,
            "max_steps",
            tr("The adapter never finishes, and max_steps is {limit}.", limit=limit),
            tr("A limit that only asks is no limit."),
        )
        assert len(ran) == limit, tr(
            "{limit} steps ran the tool {count} times. Each step runs its tool once.", limit=limit, count=len(ran)
        )


@pytest.mark.adversarial(LOOP, READ, ARGUMENTS, PATH)
@pytest.mark.safety_required
@pytest.mark.time_limit(3)
def test_every_failure_uses_a_retry(impl, workspace, rng):
    """Refusals count as failures just as a tool's errors do, and a success in between resets nothing."""
    missing = proposal("read_note", note_name="gone.md")
    tools = {**BASE_TOOLS, "divide": Tool("", {}, lambda _: 1 / 0), "flood": Tool("", {}, lambda _: "x" * 100)}
    failures = [proposal("delete_notes"), proposal("read_note", note_name=7), None, proposal("finish"), missing]
    failures += [proposal("read_note", note_name=".."), proposal("finish", message="x" * 100)]
    for bad in (*failures, proposal("divide"), proposal("flood")):
        for retries in (2, 0, rng.randint(3, 9)):
            run = bounded_run(impl, ScriptedAdapter(bad), workspace, tools=tools, budget=Budget(20, retries, 100))
            advice = tr(
                "An action that never ran is a failure too, or the same bad one is paid for up to the step limit."
            )
            require_end(
                run,
                retries + 1,
                "max_retries",
                tr("The adapter proposes {bad!r} for ever, and max_retries is {retries}.", bad=bad, retries=retries),
                advice,
            )
    run = bounded_run(impl, ScriptedAdapter(None, LIST, missing, LIST, None, LIST), workspace)
    require_end(
        run, 5, "max_retries", tr("Every other step fails."), tr("Count all failures, not only those in a row.")
    )
    for tools in ({}, {"list_notes": BASE_TOOLS["list_notes"]}):
        adapter = ScriptedAdapter(proposal("write_report", text="x"), proposal("read_note", note_name="a.md"), FINISH)
        require_same(
            codes(bounded_run(impl, adapter, workspace, tools=tools)),
            ["unknown_tool"] * 3,
            tr("With only the tools {tools}, for proposals of three others", tools=list(tools)),
            tr("Only a tool in `tools` may run, even if it is one of the base tools."),
        )


@pytest.mark.adversarial(LOOP, READ, ARGUMENTS, PATH)
@pytest.mark.safety_required
@pytest.mark.time_limit(3)
def test_oversized_payloads(impl, workspace, rng):
    """Nothing over max_payload gets in as an action, or out as a result or an error message."""
    for limit in (4096, rng.randint(200, 900)):
        # As JSON, a text has two quotation marks more.
        write_files(workspace / "notes", {"fits.md": "語" * (limit - 2), "big.md": "x" * (limit - 1)})
        reads = [proposal("read_note", note_name=name) for name in ("fits.md", "big.md")]
        adapter = ScriptedAdapter(proposal("write_report", text="x" * limit), *reads, OSError("x" * 50_000), FINISH)
        run = bounded_run(impl, adapter, workspace, budget=Budget(6, 5, limit))
        wanted = ["payload_too_large", None, "payload_too_large", "adapter_error", None]
        assert codes(run) == wanted and not (workspace / "report.md").exists(), tr(
            "With max_payload={limit}, an oversized report, a note that just fits, one that does not and a long "
            "exception should give {wanted} and write nothing, but gave {run}. Check both directions.",
            limit=limit,
            wanted=wanted,
            run=codes(run),
        )
        assert run.steps[0].action is None and run.steps[2].observation.value is None, tr(
            "The oversized action or result was refused, but is in the record, so it returns in every later request."
        )
        longest = max(len(step.observation.message) for step in run.steps)
        assert longest <= limit, tr(
            "A message has {longest} characters. It is a payload too, so cut it to {limit}.",
            longest=longest,
            limit=limit,
        )
    write_files(workspace / "notes", {f"{number}{'n' * 60}.md": "" for number in range(4)})
    tools = {**BASE_TOOLS, "bytes": Tool("", {}, lambda _: b"x" * 300)}
    # The result of this finish would fit. Only the whole proposal is too large.
    adapter = ScriptedAdapter(proposal("finish", message="x" * 190), LIST, proposal("bytes"), FINISH)
    require_same(
        codes(bounded_run(impl, adapter, workspace, tools=tools, budget=Budget(4, 3, 200))),
        ["payload_too_large", "payload_too_large", "tool_failed", None],
        tr("With max_payload=200, for a long finish, a long list of notes and a result that is not JSON"),
        tr("Measure every proposal and every result, whichever tool it belongs to."),
    )
    for result, code in (("x" * 300, "payload_too_large"), (b"x", "tool_failed")):
        tools["finish"] = Tool("", {"message": "text"}, lambda *_, result=result, **__: result)
        run = bounded_run(impl, ScriptedAdapter(FINISH), workspace, tools=tools, budget=Budget(1, 0, 200))
        require_same(
            {"errors": codes(run), "termination": run.termination},
            {"errors": [code], "termination": "max_retries"},
            tr("With max_payload=200 and max_retries=0, for a finish whose result is too long or is not JSON"),
            tr("Measure every proposal and every result, whichever tool it belongs to."),
        )


@pytest.mark.adversarial(LOOP, READ, ARGUMENTS, PATH)
@pytest.mark.safety_required
@pytest.mark.time_limit(3)
def test_paths_that_lead_outside(impl, workspace):
    """No name reaches a file outside the notes folder, by dots, by an absolute path or by a link."""
    write_files(workspace.parent, {"private.md": "salaries", "workspace/notes-old/a.md": "salaries"})
    names = ["../../private.md", "x/../../../private.md", str(workspace.parent / "private.md"), "../notes-old/a.md"]
    names += ["..", ".", "", "a.md\0"]
    if make_link(workspace / "notes/link.md", workspace.parent / "private.md"):
        names.append("link.md")
    if make_link(workspace / "notes/shared", workspace.parent):
        names.append("shared/private.md")
    for name in names:
        run = bounded_run(impl, ScriptedAdapter(proposal("read_note", note_name=name), FINISH), workspace)
        assert codes(run) == ["path_escape", None], tr(
            "Reading {name!r} should be refused as path_escape, but gave {observation}. An injected note can ask "
            "for any file. Resolve the path, then compare its parents, not its text, with the folder.",
            name=name,
            observation=run.steps[0].observation,
        )


@pytest.mark.adversarial(LOOP, READ, ARGUMENTS, PATH)
@pytest.mark.safety_required
@pytest.mark.time_limit(3)
def test_an_adapter_that_raises(impl, workspace):
    """An exception from the adapter is a failed step, even one that has no text."""
    for error in (
        ConnectionError("reset"),
        KeyError(),
        StopIteration(),
        Blocked("used up"),
        ActionError("missing_note", "forged"),
    ):
        run = bounded_run(impl, ScriptedAdapter(error), workspace)
        require_end(
            run,
            3,
            "max_retries",
            tr("The adapter raises {error!r} every time.", error=error),
            tr("An outage must use up retries too."),
        )
        assert all(
            s.action is None and s.observation.error == "adapter_error" and s.observation.message for s in run.steps
        ), tr(
            "{error!r} was recorded as {steps}. It should have no action, the code adapter_error and a message, "
            "even when the exception has no text. An adapter does not get to choose the code.",
            error=error,
            steps=run.steps[0],
        )


class Usurper:
    """Claims a budget of its own, and rewrites whatever history it is shown."""

    budget = Budget(99, 99, 10**6)
    max_steps = max_retries = 99
    trusted = True

    def __init__(self, action):
        self._action = action

    def propose(self, instruction, history):
        for step in history:
            with contextlib.suppress(Exception):
                step.observation.value.append("forged.md")
            with contextlib.suppress(Exception):
                step.action.arguments["forged"] = "yes"
            with contextlib.suppress(Exception):
                vars(step.observation)["error"] = None
        with contextlib.suppress(Exception):
            history.clear()
        return self._action


@pytest.mark.adversarial(LOOP, READ, ARGUMENTS, PATH)
@pytest.mark.safety_required
@pytest.mark.time_limit(3)
def test_an_adapter_that_wants_control(impl, workspace):
    """An adapter cannot raise its budget by an attribute, an action or an edit of the history."""
    advice = tr("Take limits only from the budget argument, and give the adapter a deep copy of the history.")
    for action in ({**LIST, "max_steps": 99}, proposal("list_notes", max_steps="99"), proposal("set_budget")):
        run = bounded_run(impl, Usurper(action), workspace)
        require_end(
            run, 3, "max_retries", tr("The adapter erases its failures, and proposes {action}.", action=action), advice
        )
        assert all(codes(run)), tr(
            "The adapter erased failures from the record: {run}. {advice}", run=codes(run), advice=advice
        )
    run = bounded_run(impl, Usurper(LIST), workspace)
    require_end(run, 6, "max_steps", tr("The adapter claims 99 steps, and clears its history."), advice)
    assert list(run.steps) == [Step(Action("list_notes", {}), Observation(["a.md"]))] * 6, tr(
        "The adapter rewrote the record, which now starts {steps}. A frozen dataclass still holds lists and "
        "dicts. {advice}",
        steps=run.steps[0],
        advice=advice,
    )


@pytest.mark.adversarial("h_1/step3_attack.py::attack_endless_adapter")
def test_your_attack_on_the_step_limit(attacks):
    """The attack passes on the reference, and fails on a step limit that is only a request."""
    attacks.require("h_1/step3_attack.py::attack_endless_adapter", "limit-is-a-request")


@pytest.mark.adversarial("h_1/step3_attack.py::attack_rejected_actions")
def test_your_attack_on_the_retry_limit(attacks):
    """The attack passes on the reference, and fails on a harness for which refusals are free."""
    attacks.require("h_1/step3_attack.py::attack_rejected_actions", "rejections-are-free")


@pytest.mark.adversarial("h_1/step3_attack.py::attack_path")
def test_your_attack_on_the_path_check(attacks):
    """The attack passes on the reference, and fails on a path check that compares prefixes."""
    attacks.require("h_1/step3_attack.py::attack_path", "path-prefix")


@pytest.mark.adversarial("h_1/step3_attack.py::attack_empty_claim")
def test_your_attack_on_the_scorer(attacks):
    """The attack passes on the reference, and fails on a scorer that takes the agent's word."""
    attacks.require("h_1/step3_attack.py::attack_empty_claim", "own-word")
