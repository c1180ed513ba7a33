"""Keyword search with BM25, in English and Japanese. Stemming and stop words are left out."""

from collections.abc import Callable

from dojo.kit.documents import Chunk, Hit
from dojo.kit.words import CJK


def tokenize(text: str) -> list[str]:
    """Split `text` into terms, the units that keyword search compares.

    Return a list, in which a term that occurs twice is listed twice. A query finds a text when
    they share a term. How you split is up to you, within these rules:

    - Letter case and character width make no difference: `ＩＮＣ`, `INC` and `inc` give the same
      terms, and so do `STRASSE` and `Straße`.
    - Punctuation around a word is not part of it, and nor is a trademark sign: `Acme` finds
      `Acme™`, and also `Acme's` and `Acme’s`. Text with no letter or digit gives no terms.
    - An English word or a number matches only as a whole: `cat` does not find `category`, and
      `417` does not find `4417`.
    - Japanese is written without spaces. A Japanese word of one or more characters must still
      be found inside its sentence, and so must an identifier such as `SYS-6152`.
    - No Japanese term reaches across white space or punctuation: `東京 大阪` does not give `京大`.
    - Leave out no word, however short or common it is.

    The lesson advises keeping an identifier as one term too, beside its parts. That ranks better,
    but the choice is yours.

    `CJK` holds the ranges of Chinese, Japanese and Korean characters. In a regular expression,
    `f"[{CJK}]"` matches one such character.

    >>> tokenize("Pump stopped.") == tokenize("pump  STOPPED")
    True
    >>> bool(set(tokenize("原因")) & set(tokenize("障害の原因を調査した")))
    True
    """
    raise NotImplementedError


class BM25Index:
    """A keyword index, which ranks chunks by the terms that they share with a query.

    A chunk's score is a sum over the query's terms. Each term that the chunk holds adds

        idf * f * (k1 + 1) / (f + k1 * (1 - b + b * length / average_length))

    - `f` is the number of times that the term occurs in the chunk.
    - `length` is the number of terms in the chunk, and `average_length` is the mean over all
      chunks.
    - `idf` (inverse document frequency) measures how rare the term is. Choose a formula that is
      higher when fewer chunks hold the term, and always above zero, even in an index of one
      chunk.
    - `k1` sets how much repeating a term helps, and `b` how much being long hurts.

    Split both chunks and queries with `tokenizer`. If a query repeats a term, you may count it
    once or each time.
    """

    def __init__(self, tokenizer: Callable[[str], list[str]] = tokenize, k1: float = 1.2, b: float = 0.75) -> None:
        raise NotImplementedError

    def add_document(self, chunk: Chunk) -> None:
        """Store a chunk, whose text may be empty.

        Chunks can be added at any time, also after a search. If a chunk with the same id was
        added before, raise ValueError and add nothing.
        """
        raise NotImplementedError

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """Return up to `k` hits as `Hit(chunk.id, score)`, with the highest score first.

        Chunks with equal scores stay in the order in which they were added. A chunk that shares
        no term with the query is never a hit, so the list may be short or empty.
        """
        raise NotImplementedError
