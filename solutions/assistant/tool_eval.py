"""Grading the assistant's choice of tools by code. It does not judge their arguments, or what the answer says."""

import time
from collections.abc import Sequence

from anthropic import Anthropic

from dojo.kit.evals import Case, EvalReport, run_eval
from dojo.kit.exchanges import Clock
from dojo.kit.outcome import Outcome
from dojo.kit.tools import Tool

from .agent import ask_assistant


def grade_choice(outcome: Outcome, expected: Sequence[str]) -> bool:
    """Whether the run ended as "answered" and asked for exactly the `expected` tools, in that order.

    Go by `outcome.calls`, so a call counts even if it failed or was declined. Only a tool's first call counts,
    since a long document takes several reads. An empty `expected` means that no tool should be called.
    """
    # region solution
    chosen = dict.fromkeys(call.name for call in outcome.calls)
    return outcome.ending == "answered" and list(chosen) == list(expected)
    # endregion


def evaluate(
    client: Anthropic, cases: Sequence[Case], tools: Sequence[Tool], *, clock: Clock = time.perf_counter
) -> EvalReport:
    """The report of `run_eval`, timed by `clock`: each case is put once to `ask_assistant`, and to `grade_choice`.

    A result's `output` is its `Outcome`. Every case is a new conversation. Nobody is there to approve a call, so
    an eval deletes nothing. An error from the API passes through, or it would read as a wrong choice.
    """
    # region solution

    def solve(metered: Anthropic, prompt: str) -> Outcome:
        _, outcome = ask_assistant(metered, prompt, tools)
        return outcome

    return run_eval(client, cases, solve, grade_choice, clock=clock)
    # endregion
