"""Keyword search with BM25, in English and Japanese. Stemming and stop words are left out."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from operator import add

import numpy as np
from numpy.typing import NDArray

from dojo.kit.documents import Chunk, Hit
from dojo.kit.ranking import best_hits
from dojo.kit.words import CJK

# region solution
_WORD = f"[^\\W_{CJK}]+"
_JOINER = re.compile("[-_.]")
_RUNS = re.compile(f"([{CJK}]+)|({_WORD}(?:{_JOINER.pattern}{_WORD})*)")
# endregion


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
    # region solution
    terms: list[str] = []
    for japanese, word in _RUNS.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word.isalnum():
            terms.append(word)
        elif word:
            # An identifier such as inc-4471 counts whole, which is precise, and in parts, which is forgiving.
            terms += [word, *_JOINER.split(word)]
        else:
            # Single characters find one-character words. Pairs tell 京都 from 東京.
            terms += japanese
            terms += map(add, japanese, japanese[1:])
    return terms
    # endregion


class BM25Index:
    """Ranks chunks by the terms that they share with a query.

    For each term of the query, a chunk that holds it `f` times gains

        idf * f * (k1 + 1) / (f + k1 * (1 - b + b * length / average_length))

    where lengths count terms. Choose an `idf` that is higher for rarer terms and always above zero, even in an
    index of one chunk. Use `tokenizer` for chunks and queries alike. Whether a term that the query repeats
    counts again is your choice.
    """

    def __init__(self, tokenizer: Callable[[str], list[str]] = tokenize, k1: float = 1.2, b: float = 0.75) -> None:
        # region solution
        self._tokenize, self._k1, self._b = tokenizer, k1, b
        self._ids: list[str] = []
        self._lengths: list[int] = []
        # Terms are numbered as they are first seen, and kept as one long run of those numbers.
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._terms = array("i")
        self._weights: _Weights | None = None
        # endregion

    def add_document(self, chunk: Chunk) -> None:
        """Store a chunk, which may be empty. Chunks can be added at any time, also after a search."""
        # region solution
        terms = self._tokenize(chunk.text)
        self._ids.append(chunk.id)
        self._lengths.append(len(terms))
        self._terms.fromlist(list(map(self._numbers.__getitem__, terms)))
        # One more chunk changes every idf and the average length.
        self._weights = None
        # endregion

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """Up to `k` hits, as `Hit(chunk.id, score)`, best first. Ties keep the order of adding.

        A chunk that shares no term with the query is never a hit, so the list may be short or empty.
        """
        # region solution
        terms = [self._numbers[term] for term in self._tokenize(query) if term in self._numbers]
        if not terms:
            return []
        if self._weights is None:
            self._weights = _Weights(np.array(self._terms), np.array(self._lengths), self._k1, self._b)
        return best_hits(self._ids, self._weights.scores(terms), k, above=0)
        # endregion


# region solution
class _Weights:
    """What each term adds to each chunk that holds it, worked out once so that a search only adds up."""

    def __init__(self, terms: NDArray[np.int32], lengths: NDArray[np.int64], k1: float, b: float) -> None:
        self._size = size = len(lengths)
        term, self._chunks, frequency = _count_pairs(terms, lengths)
        holders = np.bincount(term)
        self._starts = [0, *holders.cumsum().tolist()]

        # The 1 inside the logarithm keeps a term that most chunks hold from counting against them.
        idf = np.log(1 + (size - holders + 0.5) / (holders + 0.5))
        damping = k1 * (1 - b + b * lengths / lengths.mean())
        gains = idf[term] * frequency * (k1 + 1)
        gains /= frequency + damping[self._chunks]
        self._gains = gains.astype(np.float32)

        # For a common term, adding a whole row is quicker than visiting its chunks one by one.
        self._rows: dict[int, NDArray[np.float32]] = {}
        for common in np.flatnonzero(holders > size / 16).tolist():
            self._rows[common] = self.scores([common])

    def scores(self, terms: list[int]) -> NDArray[np.float32]:
        scores = np.zeros(self._size, dtype=np.float32)
        for term in terms:
            if term in self._rows:
                scores += self._rows[term]
            else:
                postings = slice(self._starts[term], self._starts[term + 1])
                scores[self._chunks[postings]] += self._gains[postings]
        return scores


def _count_pairs(terms: NDArray[np.int32], lengths: NDArray[np.int64]) -> tuple[NDArray[np.integer], ...]:
    """Each (term, chunk) pair and how often it occurs, sorted by term, which makes this an inverted index."""
    # One number for each pair. The work is done in place, since a large corpus has tens of millions of them.
    size = len(lengths)
    pairs = terms * np.int64(size)
    pairs += np.repeat(np.arange(size, dtype=np.int32), lengths)
    pairs.sort()
    is_first = np.append(True, pairs[1:] != pairs[:-1])
    pairs = pairs[is_first]
    frequency = np.diff(np.flatnonzero(np.append(is_first, True))).astype(np.int32)
    return (pairs // size).astype(np.int32), pairs % size, frequency


# endregion
