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
    raise NotImplementedError


def read_document_schema() -> ToolParam:
    """Define the tool that returns the text of one document, a page at a time.

    Every page but the last says where the next one starts. The arguments are:

    - `source`: a required string, the document's source as `list_documents` gives it.
    - `start`: an optional integer, the character offset at which to start. The default is 0.
    """
    raise NotImplementedError


def search_documents_schema() -> ToolParam:
    """Define the tool that searches all documents and returns the best passages with their sources.

    Its one argument is `query`, a required string. A model easily confuses this tool with
    `list_documents`, so make the difference clear in the description.
    """
    raise NotImplementedError


def delete_note_schema() -> ToolParam:
    """Define the tool that permanently deletes one of the user's notes, and returns a confirmation.

    It runs only after a person has agreed. Its one argument is `title`, a required string. Do not
    add a `confirm` or `force` argument, because the model would fill it in, not the person.
    """
    raise NotImplementedError
