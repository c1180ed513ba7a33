"""Where schemas meet handlers. A `Tool` is `Tool(definition, handler, irreversible=False)`.

A handler is called with the call's input as keyword arguments, and with nothing else.
"""

from dojo.kit.library import Library, NoteStore
from dojo.kit.tools import Tool

from .listing import list_documents
from .reading import read_document
from .schemas import delete_note_schema, list_documents_schema, read_document_schema


def document_tools(library: Library) -> list[Tool]:
    """`list_documents` and `read_document` over `library`, with `list_documents_schema` and `read_document_schema`.

    Neither needs a person's approval.
    """
    raise NotImplementedError


def note_tools(notes: NoteStore) -> list[Tool]:
    """The one tool of `delete_note_schema`, which `notes.delete(title)` carries out. It cannot be undone."""
    raise NotImplementedError
