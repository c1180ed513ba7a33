"""Stage 4: what does each level of thinking buy, and what does it cost?"""

from collections.abc import Callable, Mapping, Sequence

from anthropic import Anthropic
from anthropic.types import Message

from dojo.kit.evals import Case, run_eval
from dojo.kit.hard_questions import gives_answer

from ..assistant.thoughts import chat_with_thinking, read_thoughts


def compare_levels(
    client: Anthropic, cases: Sequence[Case], model: str, levels: Sequence[str | int], clock: Callable[[], float]
) -> dict[str | int, dict[str, float]]:
    """Run the eval once at each level, in order, and return a row for each: `result["high"]["cost"]`.

    Use `run_eval` and `gives_answer`. Each case is one `chat_with_thinking` request to `model`, with the case's
    prompt as its only message. A row has `accuracy`, `mean_seconds` and `cost` from the report, and
    `thinking_tokens`, added up over the cases by `read_thoughts`. Each of `report.results` has its `output`.
    """

    # region solution
    def measure(level: str | int) -> dict[str, float]:
        def solve(metered: Anthropic, prompt: str) -> Message:
            return chat_with_thinking(metered, [{"role": "user", "content": prompt}], level, model=model)

        report = run_eval(client, cases, solve, gives_answer, clock=clock)
        return {
            "accuracy": report.accuracy,
            "mean_seconds": report.mean_seconds,
            "cost": report.cost,
            "thinking_tokens": sum(read_thoughts(result.output).thinking_tokens for result in report.results),
        }

    return {level: measure(level) for level in levels}
    # endregion


def choose_level(rows: Mapping[str | int, Mapping[str, float]], target: float, max_seconds: float) -> str | int | None:
    """The cheapest level whose `accuracy` is at least `target` and whose `mean_seconds` is at most `max_seconds`.

    Of two that cost the same, the earlier. None if no level will do: then the prompt or the model must change.
    """
    # region solution
    enough = [level for level, row in rows.items() if row["accuracy"] >= target and row["mean_seconds"] <= max_seconds]
    return min(enough, key=lambda level: rows[level]["cost"], default=None)
    # endregion
