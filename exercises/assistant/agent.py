"""The assistant's third form: it reads documents, and deletes a note once a person agrees. This file only joins parts.

It does not search the documents, stream its answer or remember anything that is not in `history`.
"""

from collections.abc import Callable, Sequence

from anthropic import Anthropic
from anthropic.types import MessageParam

from dojo.kit.library import Library, NoteStore
from dojo.kit.outcome import Outcome
from dojo.kit.tools import Tool, Transform

from .guarded import run_guarded
from .presentation import present
from .toolbox import document_tools, note_tools


def assistant_tools(library: Library, notes: NoteStore) -> list[Tool]:
    """The `document_tools` over `library` and the `note_tools` over `notes`, and no others."""
    raise NotImplementedError


def ask_assistant(
    client: Anthropic,
    question: str,
    tools: Sequence[Tool],
    *,
    history: list[MessageParam] | None = None,
    ask: Callable[[str], str] | None = None,
    transforms: Sequence[Transform] = (),
) -> tuple[str, Outcome]:
    """Answer `question` with `tools`. Return the text to show (`present`, with no host allowed) and the outcome.

    - The question, word for word, is the next user message of `history`, which grows in place even if it starts
      empty. With no `history`, the conversation is a new one.
    - Every defence of `run_guarded` is on, with `ask` and `transforms`. With no `ask`, nothing irreversible runs.
    - The system prompt is yours to write. Put no text from a document or a note in it. Leave the choice of tool to
      the model, and send no request outside the loop.
    - The caps are yours to choose, within bounds. A question may take 6 turns, and never takes more than 20. The
      model may try again after one failed turn, and the fifth failed turn in a row is the last at the latest.
    - An error from the API passes through: an outage is not an answer.
    """
    raise NotImplementedError
