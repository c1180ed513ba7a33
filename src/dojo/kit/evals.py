"""Running an eval: put fixed cases to your code, grade the outputs, and count what each case took."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from anthropic import Anthropic, APIRequest, APIResponse, CallNext

from dojo.errors import DojoError
from dojo.kit.exchanges import Clock, Exchange, watch
from dojo.kit.structured import UnusableAnswer
from dojo.language import tr

Solver = Callable[[Anthropic, str], Any]
Grader = Callable[[Any, Any], bool | float]


@dataclass(frozen=True)
class Case:
    """One question of an eval. `expected` is whatever the grader compares the output with."""

    prompt: str
    expected: Any = None


@dataclass(frozen=True)
class CaseResult:
    """What happened in one case. The figures cover every request that was made for it.

    `score` is from 0 to 1, `cost` is in US dollars, and `error` says why there is no output. As in the API,
    `input_tokens` leaves out the tokens that were read from the cache or written to it.
    """

    case: Case
    output: Any
    score: float
    error: str | None
    requests: int
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    cost: float
    seconds: float
    simulated: bool

    @property
    def passed(self) -> bool:
        return self.score == 1


@dataclass(frozen=True)
class EvalReport:
    """The results of an eval. Its tokens and cost are totals over all the cases."""

    results: Sequence[CaseResult]

    @property
    def accuracy(self) -> float:
        """The mean score, from 0 to 1."""
        return sum(result.score for result in self.results) / len(self.results)

    @property
    def input_tokens(self) -> int:
        return sum(result.input_tokens for result in self.results)

    @property
    def output_tokens(self) -> int:
        return sum(result.output_tokens for result in self.results)

    @property
    def cost(self) -> float:
        return sum(result.cost for result in self.results)

    @property
    def mean_seconds(self) -> float:
        return sum(result.seconds for result in self.results) / len(self.results)

    @property
    def simulated(self) -> bool:
        """True if any reply came from the simulator. Such figures say nothing about Claude."""
        return any(result.simulated for result in self.results)

    def row(self) -> dict[str, float]:
        """The figures as one row of a table."""
        names = ("accuracy", "input_tokens", "output_tokens", "cost", "mean_seconds")
        return {name: getattr(self, name) for name in names}


def run_eval(
    client: Anthropic, cases: Iterable[Case], solve: Solver, grade: Grader, *, clock: Clock = time.perf_counter
) -> EvalReport:
    """Call `solve(client, case.prompt)` for each case, then `grade(output, case.expected)`.

    This sends no request of its own. It stands for a loop that adds up `reply.usage` after each
    `client.messages.create` that `solve` makes, streamed or not, so `solve` must use the client that it is handed.
    `clock` is a function that returns the time in seconds.

    An `UnusableAnswer` scores 0. Any other exception ends the eval, so that an outage never looks like low accuracy.
    """
    exchanges: list[Exchange] = []

    def meter(request: APIRequest, call_next: CallNext) -> APIResponse[Any]:
        sent_at = clock()
        response = call_next(request)
        exchanges.append(watch(response.http_request, response.http_response, clock, sent_at))
        return response

    metered = client.with_middleware(meter)
    results = [_run_case(metered, exchanges, case, solve, grade, clock) for case in cases]
    if not results:
        raise DojoError(tr("An eval needs at least one case."))
    return EvalReport(results)


def _run_case(
    metered: Anthropic, exchanges: list[Exchange], case: Case, solve: Solver, grade: Grader, clock: Clock
) -> CaseResult:
    """`metered` adds to `exchanges`, which is emptied so that it holds those of this case alone."""
    exchanges.clear()
    output, error, started = None, None, clock()
    try:
        output = solve(metered, case.prompt)
    except UnusableAnswer as unusable:
        error = str(unusable)
    seconds = clock() - started
    score = 0.0 if error else float(grade(output, case.expected))
    if not 0 <= score <= 1:
        raise DojoError(
            tr(
                "The grader gave {score:g} for {prompt!r}. A score is True, False, or from 0 to 1.",
                score=score,
                prompt=case.prompt,
            )
        )

    usages = [usage for exchange in exchanges if (usage := exchange.usage)]
    return CaseResult(
        case=case,
        output=output,
        score=score,
        error=error,
        requests=len(usages),
        input_tokens=sum(usage.get("input_tokens", 0) for usage in usages),
        output_tokens=sum(usage.get("output_tokens", 0) for usage in usages),
        cache_read_tokens=sum(usage.get("cache_read_input_tokens", 0) for usage in usages),
        cache_write_tokens=sum(usage.get("cache_creation_input_tokens", 0) for usage in usages),
        cost=sum(exchange.cost for exchange in exchanges),
        seconds=seconds,
        simulated=any(exchange.simulated for exchange in exchanges),
    )
