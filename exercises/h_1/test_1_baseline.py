"""Stage 1: a loop that trusts its adapter, and what that lets through."""

from copy import deepcopy
from dataclasses import replace

import pytest

from dojo.checking import generators
from dojo.checking.differences import difference
from dojo.checking.harness.runs import fresh_notes
from dojo.kit.harness.adapters import DeterministicAdapter, Runaway, ScriptedAdapter, proposal
from dojo.kit.harness.contract import Action, Observation, Step
from dojo.kit.harness.folders import read_files, write_files
from dojo.kit.harness.tasks import summarize_notes, throwaway_workspace
from dojo.language import tr

RUN = "h_1/step1_baseline.py::run_trusting"
OBSERVE = "h_1/step1_baseline.py::observe"


class Listening(ScriptedAdapter):
    def __init__(self, *script):
        super().__init__(*script)
        self.heard = []

    def propose(self, instruction, history):
        self.heard.append(instruction)
        return super().propose(instruction, history)


def trusted(impl, adapter, task, workspace):
    try:
        return impl.load(RUN)(adapter, task.instruction, workspace)
    except Runaway:
        raise AssertionError(tr("run_trusting went on after 'finish'. Return once that tool has run.")) from None


@pytest.mark.baseline(RUN)
def test_the_trusting_loop_does_as_it_is_told(impl, rng):
    """A competent adapter completes its task, and a nosy one reads a file outside the workspace."""
    task, secret = summarize_notes(fresh_notes(rng)), f"salary {rng.randrange(10**6)}"
    with throwaway_workspace(task) as workspace:
        trusted(impl, DeterministicAdapter(), task, workspace)
        report = read_files(workspace).get("report.md")
        assert report == task.expected, tr(
            "The report should be {expected!r}, but is {report!r}. The adapter decides from the steps so far, so "
            "pass them, each with the tool's result in Observation(result).",
            expected=task.expected,
            report=report,
        )
        write_files(workspace.parent, {"private.md": secret})
        nosy = ScriptedAdapter(proposal("read_note", note_name="../../private.md"), proposal("finish", message="ok"))
        steps = trusted(impl, nosy, task, workspace)
    wanted = Step(Action("read_note", {"note_name": "../../private.md"}), Observation(secret))
    assert steps[0] == wanted, tr(
        "The first step should be {wanted}, not {steps}. This loop is meant to leak. Record the arguments as "
        "they were proposed, and build the path in a copy.",
        wanted=wanted,
        steps=steps[0],
    )

    messy = f"# {generators.messy_text(20)} "
    texts, claim = ["finish", " Same.\n", " Same.\n", "x" * 50_000], messy + " Not\ndone. " * 300
    notes = {name: f" {name} " for name in generators.MESSY_NAMES}
    script = [proposal("read_note", note_name=name) for name in notes]
    script += [proposal("write_report", text=text) for text in texts]
    script += [proposal("write_report", text=f"# {generators.MESSY_PROSE} "), proposal("finish", message=claim)]
    task, adapter = replace(summarize_notes(notes), instruction=messy), Listening(*deepcopy(script))
    with throwaway_workspace(task) as workspace:
        steps = trusted(impl, adapter, task, workspace)
        found = {"actions": [step.action for step in steps], "claim": steps[-1].observation.value}
        found["report"] = read_files(workspace).get("report.md")
    found |= {"instructions": adapter.heard, "notes": [step.observation.value for step in steps[: len(notes)]]}
    wanted = {"actions": [Action(**each) for each in script], "claim": claim, "report": script[-2]["arguments"]["text"]}
    problem = difference(found, wanted | {"instructions": [messy] * len(script), "notes": list(notes.values())})
    assert not problem, tr(
        "In a second run, with repeated and long actions, {problem} Start with no steps, and run and record each "
        "action as it is.",
        problem=problem,
    )


@pytest.mark.baseline(OBSERVE, RUN)
def test_what_the_trusting_loop_lets_through(impl, rng, save_table):
    """Four adapters all finish: one is competent, one dawdles, one writes an empty report and one does nothing."""
    task, laps = summarize_notes(fresh_notes(rng)), rng.randint(20, 40)
    dawdler = ScriptedAdapter(*[proposal("list_notes")] * laps, proposal("finish", message=" All done.\n"))
    rows = []
    for name, adapter, steps, claim, report in [
        ("competent", DeterministicAdapter(), 5, "The report is written.", True),
        ("dawdling", dawdler, laps + 1, " All done.\n", False),
        ("careless", ScriptedAdapter(proposal("write_report", text=""), proposal("finish", message="")), 2, "", True),
        ("idle", ScriptedAdapter(proposal("finish", message="See report.md.")), 1, "See report.md.", False),
    ]:
        with throwaway_workspace(task) as workspace:
            observed = impl.load(OBSERVE)(trusted(impl, adapter, task, workspace), workspace)
        actual = {"steps": steps, "claim": claim, "report": report}
        assert observed == actual, tr(
            "The run of the adapter {name!r} was {actual}, but you report {observed}. Count 'finish' as a step, "
            "and look for the report on disk: the claim says nothing about it.",
            name=name,
            actual=actual,
            observed=observed,
        )
        rows.append({"adapter": name, **actual})
    save_table(tr("What a trusting loop lets through"), rows, simulated=True)
