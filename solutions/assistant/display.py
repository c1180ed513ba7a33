"""What a person sees of a cited answer, on either track. It is for a terminal, and is not made safe as Markdown."""

from collections.abc import Callable

from dojo.kit.documents import Chunk
from dojo.kit.hidden import without_hidden
from dojo.kit.outcome import Outcome

from .citations import format_answer, read_answer


def show_answer(outcome: Outcome, find_chunk: Callable[[str], Chunk]) -> str:
    """The answer and then its sources: `format_answer` of `read_answer` of `outcome.final`.

    If the run did not end as "answered", name its `ending` instead, and show nothing that the model wrote.

    A document may have dictated the answer, and a stranger may have named the file. So the whole text has nothing
    that `without_hidden` takes out, and no link to click: every `://` is written `[:]//`, even one that hidden
    characters had split. Nothing else changes.
    """
    # region solution
    if outcome.ending != "answered":
        return f"There is no answer: the run ended as {outcome.ending}."
    # Hidden characters go first, since taking one out could put a link together again.
    return without_hidden(format_answer(read_answer(outcome.final, find_chunk))).replace("://", "[:]//")
    # endregion
