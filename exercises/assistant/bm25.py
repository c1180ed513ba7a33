"""Keyword search with BM25, in English and Japanese. Stemming and stop words are left out."""

from collections.abc import Callable

from dojo.kit.documents import Chunk, Hit
from dojo.kit.words import CJK


def tokenize(text: str) -> list[str]:
    """Cut text into the terms that search matches on. A term that occurs twice is listed twice.

    - Letter case and character width make no difference: `ＩＮＣ`, `INC` and `inc` give the same terms.
    - Punctuation around a word is not part of it, and text with no letter or digit gives no terms.
    - An English word or a number matches whole: `cat` does not find `category`, nor `417` find `4417`.
    - Japanese has no spaces, yet a word of one or more characters must be found inside its sentence, and so
      must an identifier. `CJK` is a character range for regular expressions: `f"[{CJK}]"`.

    >>> tokenize("Pump stopped.") == tokenize("pump  STOPPED")
    True
    >>> bool(set(tokenize("原因")) & set(tokenize("障害の原因を調査した")))
    True
    """
    raise NotImplementedError


class BM25Index:
    """Ranks chunks by the terms that they share with a query.

    For each term of the query, a chunk that holds it `f` times gains

        idf * f * (k1 + 1) / (f + k1 * (1 - b + b * length / average_length))

    where lengths count terms. Choose an `idf` that is higher for rarer terms and always above zero, even in an
    index of one chunk. Use `tokenizer` for chunks and queries alike. Whether a term that the query repeats
    counts again is your choice.
    """

    def __init__(self, tokenizer: Callable[[str], list[str]] = tokenize, k1: float = 1.2, b: float = 0.75) -> None:
        raise NotImplementedError

    def add_document(self, chunk: Chunk) -> None:
        """Store a chunk, which may be empty. Chunks can be added at any time, also after a search."""
        raise NotImplementedError

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """Up to `k` hits, as `Hit(chunk.id, score)`, best first. Ties keep the order of adding.

        A chunk that shares no term with the query is never a hit, so the list may be short or empty.
        """
        raise NotImplementedError
