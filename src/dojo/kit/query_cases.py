"""Eval queries for retrieval: a CSV file with the columns `query`, `kind` and `answer`."""

import re
from collections.abc import Sequence
from pathlib import Path

from dojo.errors import DojoError
from dojo.files import read_text
from dojo.kit.case_files import Row, parse_rows
from dojo.kit.documents import Document, Query
from dojo.kit.words import folded, straightened
from dojo.language import tr

MAX_ANSWER_CHARACTERS = 100
MAX_QUERY_CHARACTERS = 1000

_KINDS = {"meaning": "meaning", "意味": "meaning", "identifier": "identifier", "識別子": "identifier"}


def read_queries(path: Path, documents: Sequence[Document]) -> list[Query]:
    """Read the queries from a file, as `parse_queries` does from a text."""
    return parse_queries(read_text(path), str(path), documents)


def parse_queries(text: str, file: str, documents: Sequence[Document]) -> list[Query]:
    """Return the queries in a CSV text.

    Each `answer` is spelled as in `documents`, whatever letter case, width and spacing it was typed in.
    """
    corpus = _Corpus(documents)
    queries = []
    for row in parse_rows(text, file, ("query", "kind", "answer")):
        if (kind := _KINDS.get(folded(row["kind"]))) is None:
            raise row.error(tr("The kind cell says {kind!r}. Write meaning or identifier.", kind=row["kind"][:80]))
        if len(row["query"]) > MAX_QUERY_CHARACTERS:
            raise row.error(
                tr("The query is longer than the limit of {limit:,} characters.", limit=MAX_QUERY_CHARACTERS)
            )
        lang = "ja" if re.search("[ぁ-ヿ一-鿿]", folded(row["query"])) else "en"
        queries.append(Query(row["query"], corpus.answer(row), kind, lang))
    return queries


def require_short_answer(row: Row) -> None:
    if len(row["answer"]) > MAX_ANSWER_CHARACTERS:
        raise row.error(
            tr("The answer is over {limit} characters. Quote only its key words.", limit=MAX_ANSWER_CHARACTERS)
        )


def in_no_document(row: Row) -> DojoError:
    return row.error(
        tr("No document says {answer!r}, so no search could find it. Copy the words from one.", answer=row["answer"])
    )


class _Corpus:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._text = "\0".join(document.text for document in documents)
        squeezed = {character: _squeezed(character) for character in set(self._text)}
        letters = [squeezed[character] for character in self._text]
        self._squeezed = "".join(letters)
        self._offsets = [offset for offset, found in enumerate(letters) for _ in found]

    def answer(self, row: Row) -> str:
        typed = _squeezed(row["answer"])
        require_short_answer(row)
        if (start := self._squeezed.find(typed)) < 0:
            raise in_no_document(row)
        if self._squeezed.find(typed, start + 1) >= 0:
            raise row.error(
                tr(
                    "{answer!r} occurs more than once, so a wrong chunk could count. Quote more words.",
                    answer=row["answer"],
                )
            )
        return self._text[self._offsets[start] : self._offsets[start + len(typed) - 1] + 1]


def _squeezed(text: str) -> str:
    return straightened(folded(text)).replace(" ", "")
