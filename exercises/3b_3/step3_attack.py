"""Stage 3: write three tests that wrong code cannot get past.

Each attack uses `assert`. It must pass on the reference, and fail on a copy with a mistake planted. An exception
that you do not catch, such as the API's 400, fails it too. The imports below give whichever copy is under attack.

There are `chat_with_thinking` and `with_thinking`. `Simulator().script([Thinking("Hm."), Redacted(), "Yes."], "No.")`
scripts two replies, and its `client()` is a client that gets them. `DEFAULT_MODEL` refuses a budget, and
`BUDGET_THINKING_MODEL` refuses adaptive thinking.
"""

from dojo.kit.models import BUDGET_THINKING_MODEL, DEFAULT_MODEL
from dojo.sim import Redacted, Simulator, Thinking

from ..assistant.thinking import with_thinking
from ..assistant.thoughts import chat_with_thinking


def attack_redacted() -> None:
    """A conversation that goes on after a reply with a redacted block.

    It must fail on code that leaves redacted blocks out of the history.
    """
    raise NotImplementedError


def attack_budget() -> None:
    """A budget that does not fit the request.

    It must fail on code that sets the budget and leaves `max_tokens` as it was.
    """
    raise NotImplementedError


def attack_another_model() -> None:
    """The same effort on models of different generations.

    It must fail on code that sends adaptive thinking to every model.
    """
    raise NotImplementedError
