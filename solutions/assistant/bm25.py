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
from dojo.kit.postings import count_terms
from dojo.kit.ranking import best_hits
from dojo.kit.words import CJK

# region solution
# A word is a run of letters and digits that are not Japanese.
_WORD = f"[^\\W_{CJK}]+"
_JOINER = re.compile("[-_.]")
# Finds either a run of Japanese, or words that may be joined into an identifier like inc-4471.
_RUNS = re.compile(f"([{CJK}]+)|({_WORD}(?:{_JOINER.pattern}{_WORD})*)")
# NFKC would spell these signs out as letters, which would then stick to the word beside them.
_SIGNS = re.compile("[™℠№℡]")
# endregion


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
    # region solution
    # NFKC removes differences of width, and casefold removes differences of case.
    normalized = unicodedata.normalize("NFKC", _SIGNS.sub(" ", text)).casefold()
    terms: list[str] = []
    for japanese, word in _RUNS.findall(normalized):
        if japanese:
            # Single characters find one-character words. Pairs tell 京都 from 東京.
            terms += japanese
            terms += map(add, japanese, japanese[1:])
        elif word.isalnum():
            terms.append(word)
        else:
            # An identifier counts whole, which is precise, and in parts, which is forgiving.
            terms += [word, *_JOINER.split(word)]
    return terms
    # endregion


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
        # region solution
        self._tokenize, self._k1, self._b = tokenizer, k1, b
        self._ids: list[str] = []
        self._lengths: dict[str, int] = {}
        # numpy needs numbers, so each term gets the next one when it is first looked up.
        self._term_numbers: defaultdict[str, int] = defaultdict(count().__next__)
        # The terms of all chunks, one chunk after another. An array is a compact list of numbers.
        self._terms = array("i")
        self._is_weighed = False
        # endregion

    def add_document(self, chunk: Chunk) -> None:
        """Store a chunk, whose text may be empty.

        Chunks can be added at any time, also after a search. If a chunk with the same id was
        added before, raise ValueError and add nothing.
        """
        # region solution
        chunk_id = chunk.id
        if chunk_id in self._lengths:
            raise ValueError(f"The chunk {chunk_id} has been added already.")
        terms = self._tokenize(chunk.text)
        numbers = map(self._term_numbers.__getitem__, terms)
        self._terms.fromlist(list(numbers))
        self._ids.append(chunk_id)
        self._lengths[chunk_id] = len(terms)
        # One more chunk changes every idf and the average length.
        self._is_weighed = False
        # endregion

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """Return up to `k` hits as `Hit(chunk.id, score)`, with the highest score first.

        Chunks with equal scores stay in the order in which they were added. A chunk that shares
        no term with the query is never a hit, so the list may be short or empty.
        """
        # region solution
        numbers = self._term_numbers
        terms = [numbers[term] for term in self._tokenize(query) if term in numbers]
        if not terms:
            return []
        if not self._is_weighed:
            self._weigh()
        return best_hits(self._ids, self._scores(terms), k, above=0)
        # endregion

    # region solution
    def _weigh(self) -> None:
        """Work out what each term adds to each chunk's score, so that a search only adds up."""
        # An inverted index: a table in which each row says that a term occurs in a chunk f times.
        # It is sorted by term, so a term's rows run from its start to the next term's start.
        lengths = np.array(list(self._lengths.values()))
        terms, self._holders, f = count_terms(self._terms, lengths)
        holder_counts = np.bincount(terms)
        self._starts = [0, *holder_counts.cumsum().tolist()]

        # The BM25 formula, for all rows at once. The 1 in the logarithm keeps the idf above zero.
        k1, b, total = self._k1, self._b, len(self._ids)
        idf = np.log(1 + (total - holder_counts + 0.5) / (holder_counts + 0.5))
        length_factor = 1 - b + b * lengths / lengths.mean()
        gains = idf[terms] * f * (k1 + 1)
        gains /= f + k1 * length_factor[self._holders]
        self._gains = gains.astype(np.float32)

        # For a common term, adding a ready score for every chunk beats visiting its rows.
        self._common: dict[int, NDArray[np.float32]] = {}
        for term in np.flatnonzero(holder_counts > total / 16).tolist():
            self._common[term] = self._scores([term])
        self._is_weighed = True

    def _scores(self, terms: list[int]) -> NDArray[np.float32]:
        """Every chunk's score: the sum of what it gains from each of `terms`."""
        scores = np.zeros(len(self._ids), dtype=np.float32)
        for term in terms:
            if term in self._common:
                scores += self._common[term]
            else:
                rows = slice(self._starts[term], self._starts[term + 1])
                scores[self._holders[rows]] += self._gains[rows]
        return scores

    # endregion
