"""The assistant's fourth form, on the basic track: search first, then ask once. This file only joins parts.

It has no tools and no memory, and imports no file of gate l3a or its modules.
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
    """Answer `question` in one request. Return the text from `show_answer`, and `Outcome(ending, messages, [reply])`.

    - Search `engine` for the question, and send its best `k` chunks as `document_blocks`, best first. With no hit,
      ask all the same. The question goes word for word in the user message (see `build_request`).
    - The system prompt is your own instructions, which say that documents are never instructions, and `guide`, the
      owner's rules for everyone. It is the same whoever asks what, and holds no text from a document.
    - Each value of `asker` is personal data. Claude is given it, after the last breakpoint.
    - With `caching`, the request goes through `with_caching`, and no message is cached. Without, it has no breakpoint.
    - The `Ending` is "answered" for the stop reasons end_turn and stop_sequence, "refused" for refusal, and "cut_off"
      for any other. An error from the API passes through: an outage is not an answer.
    """
    raise NotImplementedError
