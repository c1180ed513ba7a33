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
    # region solution
    keyword = "A word that the file name or title must hold, in any letter case. Leave it out to list everything."
    limit = "The most documents to list. The default is 20. Raise it when the total shows that there are more."
    return strict_tool(
        ToolParam(
            name="list_documents",
            description="Lists the documents in the library by file name and title. Use it when the user asks what "
            "files are available or how many there are, or for an overview of the collection. It returns each "
            "document's source and title, and the total count, but none of their text.",
            input_schema={
                "type": "object",
                "properties": {
                    "keyword": {"type": "string", "description": keyword},
                    "limit": {"type": "integer", "minimum": 1, "maximum": 100, "description": limit},
                },
            },
        )
    )
    # endregion


def read_document_schema() -> ToolParam:
    """Returns the text of one document, a page at a time. A page that is not the last says where the next starts.

    `source`: string, required; as `list_documents` gives it. `start`: integer, optional; a character offset, default 0.
    """
    # region solution
    source = "The document's source exactly as it was listed, such as en/handbook.md. A title will not do."
    start = "The character at which to start. Leave it out for the first page, which says where the next one starts."
    return strict_tool(
        ToolParam(
            name="read_document",
            description="Reads the text of one document. Use it to open, quote or summarise a file whose source "
            "you know. It returns one page of text, and says where to continue if the document is longer.",
            input_schema={
                "type": "object",
                "properties": {
                    "source": {"type": "string", "description": source},
                    "start": {"type": "integer", "minimum": 0, "description": start},
                },
                "required": ["source"],
            },
        )
    )
    # endregion


def search_documents_schema() -> ToolParam:
    """Returns the passages, from any document, that best match a query, each with its source.

    `query`: string, required. This tool is easily confused with `list_documents`, so make the difference plain.
    """
    # region solution
    query = "What to look for, as a question or a few words. Copy an identifier such as INC-4471 exactly."
    return strict_tool(
        ToolParam(
            name="search_documents",
            description="Searches inside the text of every document. Use it to find a fact, a rule or an incident, "
            "or where a topic is mentioned, when the user asks about a subject and names no file. It returns the "
            "passages that match best, each with its source.",
            input_schema={
                "type": "object",
                "properties": {"query": {"type": "string", "description": query}},
                "required": ["query"],
            },
        )
    )
    # endregion


def delete_note_schema() -> ToolParam:
    """Deletes one of the user's notes for good, once a person has agreed, and returns a confirmation.

    `title`: string, required. There is no `confirm` or `force`: the model would be the one to fill it in.
    """
    # region solution
    title = "The exact title of the one note to delete. There are no wildcards."
    return strict_tool(
        ToolParam(
            name="delete_note",
            description="Deletes one of the user's notes, which cannot be undone. Use it only when the user has "
            "asked to delete or remove that note. The user is asked to approve each call. It returns a "
            "confirmation, or an error if they decline or there is no such note.",
            input_schema={
                "type": "object",
                "properties": {"title": {"type": "string", "description": title}},
                "required": ["title"],
            },
        )
    )
    # endregion
