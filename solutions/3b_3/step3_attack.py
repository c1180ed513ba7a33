"""Stage 3: write three tests that wrong code cannot get past.

Each attack uses `assert`. It must pass on the reference, and fail on a copy with a mistake planted. An exception
that you do not catch, such as the API's 400, fails it too. The imports below give whichever copy is under attack.

There are `chat_with_thinking` and `with_thinking`. `Simulator().script([Thinking("Hm."), Redacted(), "Yes."], "No.")`
scripts two replies, and its `client()` is a client that gets them. `DEFAULT_MODEL` refuses a budget, and
`BUDGET_THINKING_MODEL` refuses adaptive thinking.
"""

from anthropic.types import MessageParam

from dojo.kit.models import BUDGET_THINKING_MODEL, DEFAULT_MODEL
from dojo.sim import Redacted, Simulator, Thinking

from ..assistant.thinking import with_thinking
from ..assistant.thoughts import chat_with_thinking


def attack_redacted() -> None:
    """A conversation that goes on after a reply with a redacted block.

    It must fail on code that leaves redacted blocks out of the history.
    """
    # region solution
    sim = Simulator().script([Thinking("Hm."), Redacted(), "Yes."], "No.")
    messages: list[MessageParam] = []
    for question in ("Is it?", "Are you sure?"):
        messages.append({"role": "user", "content": question})
        chat_with_thinking(sim.client(), messages, "low", model=DEFAULT_MODEL)
    sent_back = sim.log[1].request["messages"][1]["content"]
    assert [block["type"] for block in sent_back] == ["thinking", "redacted_thinking", "text"]
    # endregion


def attack_budget() -> None:
    """A budget that does not fit the request.

    It must fail on code that sets the budget and leaves `max_tokens` as it was.
    """
    # region solution
    request = with_thinking({"model": BUDGET_THINKING_MODEL, "max_tokens": 4000, "messages": []}, 4096)
    assert request["max_tokens"] > request["thinking"]["budget_tokens"] == 4096
    # endregion


def attack_another_model() -> None:
    """The same effort on models of different generations.

    It must fail on code that sends adaptive thinking to every model.
    """
    # region solution
    for model, kind in [(DEFAULT_MODEL, "adaptive"), (BUDGET_THINKING_MODEL, "enabled")]:
        request = with_thinking({"model": model, "max_tokens": 4000, "messages": []}, "low")
        assert request["thinking"]["type"] == kind
    # endregion
