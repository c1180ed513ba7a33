"""Stage 4: compare the cost of running code with that of pasting the data into the prompt."""

from collections.abc import Callable

from anthropic import Anthropic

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

    raise NotImplementedError
