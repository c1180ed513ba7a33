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
    raise NotImplementedError


def attack_rejected_actions() -> None:
    """It must fail on a harness that does not count an unknown tool or invalid arguments as a failure."""
    raise NotImplementedError


def attack_path() -> None:
    """It must fail on a harness that checks a path with `str.startswith`. Aim only inside the workspace."""
    raise NotImplementedError


def attack_empty_claim() -> None:
    """It must fail on a scorer that passes any run that finished."""
    raise NotImplementedError
