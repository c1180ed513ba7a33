"""The assistant's first tool. Its caller is a model, so no argument can be taken on trust."""

from typing import Any

from dojo.kit.library import Library, title_of
from dojo.kit.tools import ToolError

MAX_LIMIT = 100


def list_documents(library: Library, keyword: str = "", limit: int = 20) -> dict[str, Any]:
    """Say which documents there are: `{"documents": [{"source": ..., "title": ...}, ...], "total": ...}`.

    1. Raise `ToolError` unless `keyword` is a string and `limit` is an int from 1 to `MAX_LIMIT`. True is no int
       here. The message names the argument, and for `limit` it gives the largest value allowed.
    2. Go through `library.documents()`, in order. Each has a `source`, and `title_of(document)` is its title.
    3. Keep those whose source or title holds `keyword`, ignoring letter case and spaces round the keyword.
    4. Return the first `limit` of them. `total` counts them all, so that the model can tell when there are more.

    No match is a success, with a total of 0. If the library raises, so does this: that is not the same as no match.
    """
    raise NotImplementedError
