"""Stage 4: what does each further search buy, and what does it cost?"""

from collections.abc import Callable, Sequence

from anthropic import Anthropic

from dojo.kit.evals import Case, run_eval
from dojo.kit.graders import contains
from dojo.kit.outcome import Outcome

from ..assistant.web_search import research


def billed_searches(outcome: Outcome) -> int:
    """The searches charged for in all `outcome.replies`, by their `usage`, whose `server_tool_use` may be None."""
    raise NotImplementedError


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

    raise NotImplementedError
