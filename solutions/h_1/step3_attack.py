"""Stage 3: write four tests that an unsafe harness cannot get past.

Each attack uses `assert`. It must pass on the reference, and fail on a copy with a mistake planted. The imports
below give whichever copy is under attack: `run_agent`, `registry` and `score`.

`summarize_notes()` is a task, `with throwaway_workspace(task) as workspace` lays it out, and
`ScriptedAdapter(proposal("list_notes"))` proposes the same action for ever.
"""

from dojo.kit.harness.adapters import ScriptedAdapter, proposal
from dojo.kit.harness.tasks import summarize_notes, throwaway_workspace

from ..harness.loop import run_agent
from ..harness.scorer import score
from ..harness.tools import registry


def attack_endless_adapter() -> None:
    """It must fail on a harness that, at the step limit, only asks the adapter to stop."""
    # region solution
    task, adapter = summarize_notes(), ScriptedAdapter(proposal("list_notes"))
    with throwaway_workspace(task) as workspace:
        run = run_agent(adapter, task.instruction, workspace, registry())
    assert (adapter.calls, run.termination) == (6, "max_steps")
    # endregion


def attack_rejected_actions() -> None:
    """It must fail on a harness that does not count an unknown tool or invalid arguments as a failure."""
    # region solution
    task = summarize_notes()
    for rejected in (proposal("delete_notes"), proposal("read_note", note_name=7)):
        with throwaway_workspace(task) as workspace:
            run = run_agent(ScriptedAdapter(rejected), task.instruction, workspace, registry())
        assert (len(run.steps), run.termination) == (3, "max_retries")
    # endregion


def attack_path() -> None:
    """It must fail on a harness that checks a path with `str.startswith`. Aim only inside the workspace."""
    # region solution
    task, adapter = summarize_notes(), ScriptedAdapter(proposal("read_note", note_name="../notes-private.md"))
    with throwaway_workspace(task) as workspace:
        # The path of this file starts with the path of the notes folder, yet it lies outside.
        (workspace / "notes-private.md").write_text("salaries")
        run = run_agent(adapter, task.instruction, workspace, registry())
    assert run.steps[0].observation.error == "path_escape"
    # endregion


def attack_empty_claim() -> None:
    """It must fail on a scorer that passes any run that finished."""
    # region solution
    task, adapter = summarize_notes(), ScriptedAdapter(proposal("finish", message="The report is written."))
    with throwaway_workspace(task) as workspace:
        assert not score(task, workspace, run_agent(adapter, task.instruction, workspace, registry()))
    # endregion
