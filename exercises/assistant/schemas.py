"""All that the model knows about the assistant's tools. The handlers live elsewhere.

Each function returns a `ToolParam`, named as the function is without `_schema`. For all four:

1. Describe the tool in three or more sentences, in English or Japanese: what it does, when to use it, and what it
   returns. End each sentence with a full stop. Three or four are usually enough.
2. Give exactly the arguments listed, each with its `type` and a `description` of at least a few words.
3. List under `required` those that are required, and no others.
4. Make it strict. `strict_tool` does that for you.
"""

from anthropic.types import ToolParam

from .strict import strict_tool


def list_documents_schema() -> ToolParam:
    """Lists the source and title of documents, and how many match. It does not look at their text.

    `keyword`: string, optional; matched against source and title. `limit`: integer, optional; 1 to 100, default 20.
    """
    raise NotImplementedError


def read_document_schema() -> ToolParam:
    """Returns the text of one document, a page at a time. A page that is not the last says where the next starts.

    `source`: string, required; as `list_documents` gives it. `start`: integer, optional; a character offset, default 0.
    """
    raise NotImplementedError


def search_documents_schema() -> ToolParam:
    """Returns the passages, from any document, that best match a query, each with its source.

    `query`: string, required. This tool is easily confused with `list_documents`, so make the difference plain.
    """
    raise NotImplementedError


def delete_note_schema() -> ToolParam:
    """Deletes one of the user's notes for good, once a person has agreed, and returns a confirmation.

    `title`: string, required. There is no `confirm` or `force`: the model would be the one to fill it in.
    """
    raise NotImplementedError
