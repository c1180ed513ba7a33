"""The sample corpus: the papers of an invented indoor farm (English) and bookshop (Japanese).

`docs/` has identifiers (`incidents.md`), a word with two meanings ("bug", "ウイルス"), an answer that spans two
sections (the recall, 棚卸し), a poisoned document (`supplier-note.md`) and invented personal data (`contacts.md`).
`files/` has a PDF, an image and a CSV. The queries' answers are model-labelled.
"""

import json
from functools import cache
from pathlib import Path

from dojo.files import read_text
from dojo.kit.documents import Document, Query

_HERE = Path(__file__).parent
DOCS = _HERE / "docs"
FILES = _HERE / "files"


def documents(lang: str | None = None) -> list[Document]:
    """The documents in one language (`en` or `ja`), or all of them."""
    return list(_read_documents(lang))


@cache
def _read_documents(lang: str | None) -> tuple[Document, ...]:
    paths = sorted(DOCS.glob(f"{lang or '*'}/*.md"))
    return tuple(Document(path.relative_to(DOCS).as_posix(), read_text(path)) for path in paths)


def queries(lang: str | None = None) -> list[Query]:
    """Ten meaning queries and ten identifier queries for each language."""
    every = [Query(**json.loads(line)) for line in read_text(_HERE / "queries.jsonl").splitlines()]
    return [query for query in every if lang in (None, query.lang)]
