"""What caching does to the cost and latency of whole answers, on either track. Their quality is not judged."""

import time
from collections.abc import Callable, Sequence

from anthropic import Anthropic

from dojo.kit.evals import Case, run_eval
from dojo.kit.exchanges import Clock


def compare_caching(
    client: Anthropic, questions: Sequence[str], ask: Callable[..., object], *, clock: Clock = time.perf_counter
) -> dict[str, dict[str, float]]:
    """Ask every question once without caching, and then every question once with it: `result["cached"]["cost"]`.

    `ask(client, question, caching=...)` is an `ask_documents` with its engine and guide filled in. It may send
    several requests, and all of them count: `run_eval` does that for each `Case`. An API error passes through.

    The rows are "plain" and "cached". Each has the totals `input_tokens` (neither read nor written),
    `cache_write_tokens`, `cache_read_tokens` and `cost`, and `mean_seconds` for a question, by `clock`. Do not round.
    """

    # region solution
    def measure(caching: bool) -> dict[str, float]:
        def solve(metered: Anthropic, question: str) -> object:
            return ask(metered, question, caching=caching)

        report = run_eval(client, map(Case, questions), solve, lambda output, expected: True, clock=clock)
        return {
            "input_tokens": report.input_tokens,
            "cache_write_tokens": sum(result.cache_write_tokens for result in report.results),
            "cache_read_tokens": sum(result.cache_read_tokens for result in report.results),
            "cost": report.cost,
            "mean_seconds": report.mean_seconds,
        }

    return {"plain": measure(False), "cached": measure(True)}
    # endregion
