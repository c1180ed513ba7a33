"""Reading a document by the page. A result is sent again with every later request, so its size has a limit."""

from dojo.kit.library import Library
from dojo.kit.tools import ToolError

PAGE = 8000


def read_document(library: Library, source: str, start: int = 0) -> str:
    """A string that holds the document's next `PAGE` characters, from the offset `start`, unchanged.

    If more text follows, add a short remark that gives, in plain digits, the `start` of the next page. Otherwise
    add nothing. An empty document gives "". `library.find(source)` is the document, or None.

    Raise `ToolError` for an unknown source, quoting it and naming `list_documents` as the way to find one. Raise it
    too, naming `start`, unless that is 0 or an int that points at a character of the text. True is no int here.
    """
    # region solution
    document = library.find(source)
    if document is None:
        raise ToolError(f"There is no document {source!r}. Call list_documents to see the sources.")
    length = len(document.text)
    if type(start) is not int or not 0 <= start < max(length, 1):
        raise ToolError(f"start cannot be {start!r}: {source} has {length} characters, counted from 0.")
    end = start + PAGE
    remark = f"\n\n[The document goes on. Read it with start={end}.]" if end < length else ""
    return document.text[start:end] + remark
    # endregion
