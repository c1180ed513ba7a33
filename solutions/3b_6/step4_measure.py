"""Stage 4: what does running code cost, beside simply pasting the data into the prompt?"""

from collections.abc import Callable, Sequence
from contextlib import closing

from anthropic import Anthropic
from anthropic.types import Message

from dojo.kit.chat import chat
from dojo.kit.models import cost

from ..assistant.analyst import Analyst, read_runs


def compare(
    client: Anthropic, table: str, question: str, model: str, clock: Callable[[], float]
) -> dict[str, dict[str, float]]:
    """Ask `model` about the CSV text `table` in two ways, once each, and return both rows: `result["code"]["cost"]`.

    1. `code`: an `Analyst` on the table in UTF-8, named `data.csv`. Close it afterwards.
    2. `text`: one `chat` request without tools, whose user message holds both the table and the question.

    A row has `seconds`, from `clock()` before and after that way, and four sums over its replies: `input_tokens`,
    `cost` (by `cost(model, reply.usage)`), `runs` (by `read_runs`) and `failed_runs` (those that did not succeed).
    """

    # region solution
    def with_code() -> list[Message]:
        with closing(Analyst(client, "data.csv", table.encode(), model=model)) as analyst:
            return analyst.ask(question)

    def with_text() -> list[Message]:
        return [chat(client, [{"role": "user", "content": f"{table}\n\n{question}"}], model=model)]

    return {"code": _measure(with_code, model, clock), "text": _measure(with_text, model, clock)}
    # endregion


# region solution
def _measure(ask: Callable[[], Sequence[Message]], model: str, clock: Callable[[], float]) -> dict[str, float]:
    started = clock()
    replies = ask()
    runs = read_runs(replies)
    return {
        "seconds": clock() - started,
        "input_tokens": sum(reply.usage.input_tokens for reply in replies),
        "cost": sum(cost(model, reply.usage) for reply in replies),
        "runs": len(runs),
        "failed_runs": sum(not run.succeeded for run in runs),
    }


# endregion
