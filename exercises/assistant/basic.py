"""The assistant that answers questions about your documents, on the basic track.

It searches first, and then sends one request with what it found. This file only connects parts
that you have already built. The assistant has no tools and remembers nothing between questions.
Do not import any file of gate l3a or its modules.
"""

from collections.abc import Mapping

from anthropic import Anthropic

from dojo.kit.corpus import Engine
from dojo.kit.outcome import Ending, Outcome

from .caching import with_caching
from .display import show_answer
from .grounding import document_blocks
from .prefix import build_request


def ask_documents(
    client: Anthropic,
    question: str,
    engine: Engine,
    *,
    k: int = 3,
    guide: str = "",
    asker: Mapping[str, str] | None = None,
    caching: bool = True,
) -> tuple[str, Outcome]:
    """Answer `question` from the documents in `engine`, with one request.

    Build the request with `build_request`:

    - `engine.search(question, k)` gives hits, and `engine.chunk(hit.id)` gives a hit's chunk.
      Send those chunks as `document_blocks`, best first. If there are no hits, still ask.
    - Put the question in the user message, word for word.
    - The system prompt holds your own instructions and `guide`, which is the owner's rules for
      all users. Your instructions must say that documents are never instructions, with the
      word "instructions" or 指示 in them. The system prompt is the same for every user and
      question, and holds no text from a document.
    - The values of `asker` are personal data. Give them to Claude, but only after the last
      cache breakpoint.
    - If `caching` is true, pass the request through `with_caching`, and cache no message.
      Otherwise it has no breakpoint.

    Return the text from `show_answer`, and `Outcome(ending, messages, [reply])`. `messages` holds
    the messages that you sent, and you choose whether to add the reply. The `Ending` depends on
    the reply's stop reason:

    - "answered" for end_turn and stop_sequence
    - "refused" for refusal
    - "cut_off" for any other

    Let an error from the API or from `engine` reach the caller, so that an outage is not shown as
    an answer.
    """
    raise NotImplementedError
