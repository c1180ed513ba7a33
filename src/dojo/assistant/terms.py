"""The terms that the default search compares: the capstone's tokens, with names split into words, and stemmed."""

import re
from collections.abc import Callable
from itertools import pairwise

from Stemmer import Stemmer

Tokenize = Callable[[str], list[str]]

_FILLERS = frozenset("a an and are as at be by for from in is of on or that the this to was were with".split())  # noqa: SIM905
# These say little in a question, but a document may mean something by them, as in WHO, IT or a will.
_ASKING = frozenset(
    """about any been being but can could did do does had has have how i if into it its me my our should so such than
    their them then there these they those we what when where which while who whom why will would you your""".split()  # noqa: SIM905
)
_NAME = re.compile(r"[A-Za-z0-9]+")
# A capital inside a name, as in parseHTTP or HTTPHeader. The capital comes first, so that a search skips to the next.
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z0-9].)[a-z])")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_stemmer = Stemmer("english", 0)


class _Stems(dict[str, str]):
    """Each word is stemmed once. A filler's stem is empty."""

    def __missing__(self, word: str) -> str:
        stem = self[word] = "" if word in _FILLERS else _stemmer.stemWord(word)
        return str(stem)


_stems = _Stems()


def _stem(words: list[str]) -> list[str]:
    return list(filter(None, map(_stems.__getitem__, words)))


def terms(text: str, tokenize: Tokenize) -> list[str]:
    """`parseHTTPHeader` counts whole, and as parse, http and header."""
    return _stem(_tokens(text, tokenize))


def query_terms(query: str, tokenize: Tokenize) -> list[str]:
    tokens = [token for token in _tokens(query, tokenize) if token not in _FILLERS]
    shouted = {word.lower() for word in _WORD.findall(query) if len(word) > 1 and word.isupper()}
    return _stem([token for token in tokens if token not in _ASKING or token in shouted] or tokens)


def word_pairs(text: str) -> list[str]:
    """Each two neighbouring words as one term. Japanese has its pairs of characters already."""
    words = (word.lower() for word in _WORD.findall(text))
    stems = _stem([word for word in words if word not in _ASKING])
    return [f"{first}+{second}" for first, second in pairwise(stems)]


def _tokens(text: str, tokenize: Tokenize) -> list[str]:
    if not _HUMP.search(text):
        return tokenize(text)
    names = filter(_HUMP.search, _NAME.findall(text))
    return tokenize(" ".join([text, *(word for name in names for word in _WORD.findall(name))]))
