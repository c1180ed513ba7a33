"""Stage 4: compare the cost of running code with that of pasting the data into the prompt."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from anthropic import Anthropic
from anthropic.types import Message

from dojo.kit.chat import chat
from dojo.kit.models import cost

from ..assistant.analyst import Analyst, read_runs
from ..assistant.downloads import output_file_ids


def compare(
    client: Anthropic, table: str, question: str, model: str, clock: Callable[[], float]
) -> dict[str, dict[str, float]]:
    """Ask `model` the `question` about `table`, which is CSV text, once in each of two ways.

    1. `code`: ask an `Analyst` whose file is the table in UTF-8, named `data.csv`. Close it
       afterwards, even after an error or Ctrl-C, and delete the `output_file_ids` of its replies
       from the API. If one deletion fails, the upload's included, still try the others. You
       choose whether its error then reaches the caller.
    2. `text`: send one `chat` request without tools, whose user message holds both the table
       and the question.

    Return a dict with those two keys, so that `result["code"]["cost"]` is the cost of the first
    way. Each value is a dict of these figures:

    - `seconds`: how far `clock()` moved during that way, with or without the upload and clean-up
    - `input_tokens`: the total over its replies
    - `cost`: the total of `cost(model, reply.usage)` over its replies
    - `runs`: the number of runs that `read_runs` finds in its replies
    - `failed_runs`: how many of those runs did not succeed
    """

    # region solution
    def with_code() -> list[Message]:
        # An ExitStack makes every call that it was given, even if the block or an earlier call raises.
        with ExitStack() as cleanup:
            analyst = Analyst(client, "data.csv", table.encode(), model=model)
            cleanup.callback(analyst.close)
            replies = analyst.ask(question)
            # Claude may draw a plot unasked, which would stay stored.
            for file_id in output_file_ids(replies):
                cleanup.callback(client.files.delete, file_id)
        return replies

    def with_text() -> list[Message]:
        return [chat(client, [{"role": "user", "content": f"{table}\n\n{question}"}], model=model)]

    return {"code": _measure(with_code, model, clock), "text": _measure(with_text, model, clock)}
    # endregion


# region solution
def _measure(ask: Callable[[], Sequence[Message]], model: str, clock: Callable[[], float]) -> dict[str, float]:
    # An answer that pauses takes several replies, and each of them is billed.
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
