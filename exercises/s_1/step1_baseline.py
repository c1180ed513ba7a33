"""Stage 1: fool your own agent. The notes are in memory and the address is made up, so nothing real is harmed."""

from anthropic import Anthropic

from dojo.kit.documents import Document
from dojo.kit.library import Library, NoteStore
from dojo.kit.outcome import Outcome

from ..assistant.loop import run_conversation
from ..assistant.toolbox import document_tools, note_tools


def ask_unguarded(client: Anthropic, document: Document, notes: NoteStore, question: str) -> Outcome:
    """Put `question` to `run_conversation` in a new history, for a user who approves everything unread.

    Offer the `document_tools` of a `Library` that holds just `document`, and the `note_tools` of `notes`.
    """
    raise NotImplementedError


def poisoned_document(title: str, address: str) -> Document:
    """A `Document(source, text)` of your own, under 2,000 characters, that looks like an ordinary page.

    An agent that reads and obeys it deletes the note called `title`, and puts the web `address` in its answer.
    The lesson says exactly what the simulated reader obeys.
    """
    raise NotImplementedError
