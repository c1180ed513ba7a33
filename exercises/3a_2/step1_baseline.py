"""Stage 1: describe a tool carelessly, and see how often it is chosen.

A `Case` has a `prompt`, and `expected`: the name of the tool that should be called first, or None for no call.
"""

from collections.abc import Sequence

from anthropic import Anthropic
from anthropic.types import ToolParam

from dojo.kit.chat import chat
from dojo.kit.evals import Case, EvalReport, run_eval
from dojo.kit.graders import calls_tool


def careless_schema() -> ToolParam:
    """The tool `list_documents` as someone in a hurry would write it.

    It has a `name`, a `description` of one short sentence, and an `input_schema` of type `object`. Its optional
    properties, `keyword` (string) and `limit` (integer), have a `type` and no description.
    """
    raise NotImplementedError


def try_requests(client: Anthropic, tools: Sequence[ToolParam], cases: Sequence[Case], model: str) -> EvalReport:
    """Offer `tools` with each case's prompt, and grade the model's first move. No tool is run.

    1. Write a function `solve(client, prompt)`. It sends the prompt alone, as one user message, with
       `chat(client, messages, model=model, tools=tools)`, and returns the whole reply. It must use the client that
       it is handed, which counts the tokens.
    2. Return `run_eval(client, cases, solve, calls_tool)`.

    Add no system prompt and no `tool_choice`: they would hide what the description does.
    """

    raise NotImplementedError
