"""Stage 4: what does each further search buy, and what does it cost?"""

from collections.abc import Callable, Sequence

from anthropic import Anthropic

from dojo.kit.evals import Case, run_eval
from dojo.kit.graders import contains
from dojo.kit.outcome import Outcome

from ..assistant.web_search import research


def billed_searches(outcome: Outcome) -> int:
    """The searches charged for in all `outcome.replies`, by their `usage`, whose `server_tool_use` may be None."""
    # region solution
    counts = (reply.usage.server_tool_use for reply in outcome.replies)
    return sum(count.web_search_requests for count in counts if count)
    # endregion


def measure_budget(
    client: Anthropic,
    cases: Sequence[Case],
    domains: Sequence[str],
    max_uses: int,
    model: str,
    clock: Callable[[], float],
) -> dict[str, float]:
    """Put each case's prompt to `research` once, in order. `run_eval` can do the counting. Round nothing.

    - `accuracy`: the share of cases whose answer `contains` what is `expected`. A run with no `answer` is wrong
    - `searches`: the `billed_searches` of all the runs
    - `cost`: US dollars for all the runs, tokens and searches together
    - `mean_seconds`: of one run, by `clock`
    """

    # region solution
    def solve(client: Anthropic, question: str) -> Outcome:
        return research(client, question, domains, max_uses=max_uses, model=model)

    def grade(outcome: Outcome, expected: str | list[str]) -> bool:
        return contains(outcome.answer or "", expected)

    report = run_eval(client, cases, solve, grade, clock=clock)
    return {
        "accuracy": report.accuracy,
        "searches": sum(billed_searches(result.output) for result in report.results),
        "cost": report.cost,
        "mean_seconds": report.mean_seconds,
    }
    # endregion
