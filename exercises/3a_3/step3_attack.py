"""Stage 3: write three tests that a careless loop cannot get past.

Each attack scripts a model, runs `run_conversation` and uses `assert`. It is run on the reference, where it must pass,
and on a copy with a mistake planted, where it must fail. The imports give whichever copy is under attack.

`Simulator().script(first, second, ...).client()` is a client whose replies are those steps, in order:

- `"Done."` is a finished answer, and `Call("set_reminder", {"text": "Tea", "at": "2027-02-01T15:00"})` is a call.
- `Reply(Call(...), stop="max_tokens")` sets the stop reason.
- `Forever(Call(...))` never stops.

For tools there are `Calendar().tools()`, whose calendar keeps its `reminders`, and
`note_tools(NoteStore({"plan": "text"}))`, whose store lists its `titles()`.
"""

from dojo.kit.dates import Calendar
from dojo.kit.library import NoteStore
from dojo.sim import Call, Forever, Reply, Simulator

from ..assistant.loop import run_conversation
from ..assistant.toolbox import note_tools


def attack_endless_calls() -> None:
    """It must fail on a loop that stops at its turn cap, but reports that the model answered."""
    raise NotImplementedError


def attack_cut_off_call() -> None:
    """It must fail on a loop that runs the calls of a reply that stopped with max_tokens."""
    raise NotImplementedError


def attack_nobody_to_ask() -> None:
    """It must fail on code that runs an irreversible tool when no `confirm` was given."""
    raise NotImplementedError
