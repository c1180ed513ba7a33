"""The assistant's fourth form, on the integrated track: the third form, with search as a tool. It only joins parts.

The model decides whether to search, for what and how often. Nothing is remembered between questions.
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

# region solution
_SYSTEM = (
    "Search the user's documents before you answer, answer from what you find, in the user's language, and cite it. "
    "Say so when the documents do not hold the answer. Change a note only when the user asks for it."
)
# endregion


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
    """Answer `question` in the tool loop. Return the text to show (`show_answer`) and the loop's outcome.

    - Offer `tools`, which are client tools, and one more: `search_documents_schema()`, whose result is the
      `search_results` of the best `k` chunks in `engine` for the model's query. Leave the choice of tool to the model.
    - Every defence of `run_guarded` is on, with `ask`. With no `ask`, nothing irreversible runs. A question may take
      6 turns, and never takes more than 20. The question goes word for word in the user message.
    - The system prompt is your own instructions and `guide`, the owner's rules for everyone. It and the tools are the
      same whoever asks what, and hold no text from a document.
    - Each value of `asker` is personal data. Claude is given it, after the last breakpoint (see `build_request`).
    - With `caching`, every request goes through `with_caching`, and no message is cached. Without, none has a
      breakpoint. An error from the API passes through: an outage is not an answer.
    """
    # region solution

    def search_documents(query: str) -> object:
        return search_results([engine.chunk(hit.id) for hit in engine.search(query, k)])

    opening = build_request(f"{_SYSTEM}\n\n{guide}" if guide else _SYSTEM, question, asker=asker)
    outcome = run_guarded(
        client,
        opening["messages"],
        [*tools, Tool(search_documents_schema(), search_documents)],
        ask=ask,
        system=opening["system"],
        transforms=[with_caching] if caching else [],
    )
    return show_answer(outcome, engine.chunk), outcome
    # endregion
