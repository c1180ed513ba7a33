"""The assistant that answers questions about your documents, on the integrated track.

It gives your guarded tool loop, `run_guarded`, a tool that searches. The model decides whether
to search, for what, and how often. This file only connects parts that you have already built.
The assistant remembers nothing between questions.
"""

from collections.abc import Callable, Mapping, Sequence

from anthropic import Anthropic

from dojo.kit.corpus import Engine
from dojo.kit.outcome import Outcome
from dojo.kit.tools import Tool

from .caching import with_caching
from .display import show_answer
from .grounding import search_results
from .guarded import run_guarded
from .prefix import build_request
from .schemas import search_documents_schema


def ask_documents(
    client: Anthropic,
    question: str,
    engine: Engine,
    *,
    k: int = 3,
    guide: str = "",
    asker: Mapping[str, str] | None = None,
    caching: bool = True,
    tools: Sequence[Tool] = (),
    ask: Callable[[str], str] | None = None,
) -> tuple[str, Outcome]:
    """Answer `question` in the tool loop, and return the text from `show_answer` and the loop's
    outcome.

    The tools:

    - Offer `tools`, which are tools that your own code runs, and a search tool with the schema
      `search_documents_schema()`. Leave the choice of tool to the model.
    - The search tool returns the `search_results` of the best `k` chunks for the model's query.
      `engine.search(query, k)` gives hits, and `engine.chunk(hit.id)` gives a hit's chunk.
    - If `engine` raises an error, let the tool raise it, so that the loop sends it as an error.
      The model must not be told that nothing was found.
    - Keep every defence of `run_guarded` on, and pass it `ask`, the function that asks the user
      for approval. If `ask` is None, no irreversible tool may run.
    - Allow a question at least 6 turns, and never more than 20.

    The prompt, which `build_request` can make:

    - Put the question in the user message, word for word.
    - The system prompt holds your own instructions and `guide`, which is the owner's rules for
      all users. The system prompt and the tools are the same for every user and question, and
      hold no text from a document.
    - The values of `asker` are personal data. Give them to Claude, but only after the last
      cache breakpoint.
    - If `caching` is true, pass every request through `with_caching`, and cache no message.
      Otherwise no request has a breakpoint.

    Let an error from the API reach the caller, so that an outage is not shown as an answer.
    """
    raise NotImplementedError
