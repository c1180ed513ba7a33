"""Stage 1: try the two obvious ways, sending everything and cutting blindly, and see what each costs.

A `Document` has a `source` and a `text`. A `Query` has a `text`, which is the question, and an `answer`, which is
a phrase from the documents. `count_tokens(text)` estimates how many tokens a text is.
"""

from collections.abc import Callable, Sequence

from dojo.kit.documents import Document, Query


def build_prompt(question: str, passages: Sequence[str]) -> str:
    """A prompt that asks Claude to answer `question` from `passages`, of which there may be none.

    It holds each passage once, unchanged and in order, and the question after the last of them. The wording around
    them is yours, and the same arguments give the same prompt. Let Claude say that the passages do not tell.
    """
    raise NotImplementedError


def tokens_to_send_everything(
    documents: Sequence[Document], queries: Sequence[Query], count_tokens: Callable[[str], int]
) -> int:
    """The total tokens of one `build_prompt` for each query, with every document's whole text as a passage."""
    raise NotImplementedError


def answers_cut_in_two(documents: Sequence[Document], queries: Sequence[Query], size: int) -> list[str]:
    """Slice each document every `size` characters, with no overlap. Return the answers that no slice holds whole.

    Keep the order of `queries`.
    """
    raise NotImplementedError
