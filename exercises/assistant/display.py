"""Showing a cited answer to a person. Both tracks use this file.

The text is meant for a terminal. It is not made safe to render as Markdown.
"""

from collections.abc import Callable

from dojo.kit.documents import Chunk
from dojo.kit.hidden import without_hidden
from dojo.kit.outcome import Outcome

from .citations import format_answer, read_answer


def show_answer(outcome: Outcome, find_chunk: Callable[[str], Chunk]) -> str:
    """Return the text that the user sees: the answer, and then its sources.

    `outcome.final` is the last reply. Give it to `read_answer` with `find_chunk`, and give the
    result to `format_answer`. There are two exceptions:

    - If `outcome.ending` is not "answered", return a sentence that contains the ending. Show
      nothing that the model wrote.
    - If the reply has no text, or only white space, return a sentence that says that there was
      no answer, and not NO_SOURCES.

    An instruction hidden in a document may have dictated the answer, and a stranger may have
    named the file. So make these two changes to the whole text, source lines included, and no
    others:

    - Remove the invisible and control characters that `without_hidden` removes.
    - Write every `://` as `[:]//`, so that there is no link to click. This includes one that
      had hidden characters inside it.

    If `read_answer` raises an error, let it reach the caller. An answer whose sources cannot be
    traced must not be shown.
    """
    raise NotImplementedError
