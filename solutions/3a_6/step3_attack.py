"""Stage 3: write three tests that careless routing cannot get past.

Each attack uses `assert`. It is run on the reference, where it must pass, and on a copy with a mistake planted, where
it must fail. The imports give whichever copy is under attack.

- `Simulator().script("Done.").client()` is a client for `run_conversation`. The simulated model obeys `tool_choice`.
- `DEFAULT_MODEL` accepts a forced tool and `ALWAYS_THINKING_MODEL` does not. Pass one as `model`.
- For tools there are `Calendar().tools()`: get_current_datetime, add_duration_to_datetime and set_reminder, which takes
  `{"text": "Tea", "at": "2027-02-01T15:00"}` and adds to the calendar's `reminders`.
- `contextlib.suppress` lets you carry on past a `ToolError`.
"""

import contextlib

from dojo.kit.dates import Calendar
from dojo.kit.models import ALWAYS_THINKING_MODEL, DEFAULT_MODEL
from dojo.kit.tools import ToolError
from dojo.sim import Simulator

from ..assistant.choice import choose
from ..assistant.loop import run_conversation
from ..assistant.roles import scope


def attack_hidden_tool() -> None:
    """It must fail on a `scope` whose `tools` are right, but whose `dispatch` runs a tool from outside the role."""
    # region solution
    calendar = Calendar()
    reader = scope(calendar.tools(), ["get_current_datetime"])
    with contextlib.suppress(ToolError):
        reader.dispatch("set_reminder", {"text": "Tea", "at": "2027-02-01T15:00"})
    assert calendar.reminders == []
    # endregion


def attack_endless_forcing() -> None:
    """It must fail on a `choose` that forces a tool in every round."""
    # region solution
    outcome = run_conversation(
        Simulator().client(),
        [{"role": "user", "content": "What is the date?"}],
        Calendar().tools()[:1],
        model=DEFAULT_MODEL,
        max_turns=3,
        transforms=[choose("any")],
    )
    assert outcome.ending == "answered"
    # endregion


def attack_model_that_refuses() -> None:
    """It must fail on a `choose` that forces a tool on a model that does not accept it. A transform takes a dict."""
    # region solution
    request = {
        "model": ALWAYS_THINKING_MODEL,
        "messages": [{"role": "user", "content": "What is the date?"}],
        "tools": [tool.definition for tool in Calendar().tools()],
    }
    assert choose("any")(request)["tool_choice"] == {"type": "auto"}
    # endregion
