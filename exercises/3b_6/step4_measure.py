"""Stage 4: what does running code cost, beside simply pasting the data into the prompt?"""

from collections.abc import Callable

from anthropic import Anthropic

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

    raise NotImplementedError
