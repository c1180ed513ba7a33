"""The definitions of the assistant's tools. They are all that the model knows about those tools.

Each function returns a `ToolParam`. The tool's name is the function's name without `_schema`, and the
function's docstring says what the tool does. You write only the definitions here, not the code that
runs the tools. For all four:

1. Describe the tool in three or more sentences, in English or Japanese: what it does, when to use
   it, and what it returns. End each sentence with a full stop. Three or four are usually enough.
2. Give exactly the arguments listed, each with its `type` and a `description` of at least a few words.
3. List the required arguments, and no others, under `required`.
4. Make the definition strict by passing it through `strict_tool`.
"""

from anthropic.types import ToolParam

from .strict import strict_tool


def list_documents_schema() -> ToolParam:
    """Define the tool that lists the source and title of documents, and says how many match.

    The tool does not look at the documents' text. Its arguments are:

    - `keyword`: an optional string, which is matched against the source and the title.
    - `limit`: an optional integer from 1 to 100. The default is 20.

    The model must be told both bounds of `limit`. Give it a "minimum" and a "maximum" for
    `strict_tool` to move, or state both in its description.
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
    """Define the tool that returns the text of one document, a page at a time.

    Every page but the last says where the next one starts. The arguments are:

    - `source`: a required string, the document's source as `list_documents` gives it.
    - `start`: an optional integer, the character offset at which to start. The default is 0.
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
    """Define the tool that searches all documents and returns the best passages with their sources.

    Its one argument is `query`, a required string. A model easily confuses this tool with
    `list_documents`, so make the difference clear in the description.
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
    """Define the tool that permanently deletes one of the user's notes, and returns a confirmation.

    It runs only after a person has agreed. Its one argument is `title`, a required string. Do not
    add a `confirm` or `force` argument, because the model would fill it in, not the person.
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
