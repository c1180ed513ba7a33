"""Labelled retrieval data: the sample corpus, or a folder in the BEIR layout."""

import json
import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dojo.assistant.places import heading_of
from dojo.errors import DojoError
from dojo.files import read_text
from dojo.kit import sample
from dojo.kit.documents import Chunk
from dojo.kit.folder import read_folder
from dojo.language import tr, translatable

MAX_BYTES = 1_000_000_000
COLUMNS = ("query-id", "corpus-id", "score")
SAMPLE = translatable("sample corpus")


@dataclass(frozen=True)
class Dataset:
    """Each query comes with the grade of every relevant chunk, by chunk id."""

    name: str
    chunks: Sequence[Chunk]
    queries: list[tuple[str, dict[str, float]]]
    heading_of: Callable[[Chunk], str]


def sample_dataset(chunks: Sequence[Chunk]) -> Dataset:
    queries = [(q.text, {chunk.id: 1.0 for chunk in chunks if q.answered_by(chunk)}) for q in sample.queries()]
    documents = {document.source: document for document in read_folder(sample.DOCS).documents}
    return Dataset(SAMPLE, chunks, queries, lambda chunk: heading_of(documents[chunk.source], chunk))


def read_beir(folder: Path) -> Dataset:
    """`corpus.jsonl`, `queries.jsonl`, and `qrels.tsv` or `qrels/test.tsv`. Unlabelled queries are left out."""
    if not folder.is_dir():
        raise DojoError(
            tr("{folder} is not a folder. A data set has corpus.jsonl, queries.jsonl and qrels.tsv.", folder=folder)
        )
    chunks, titles = _passages(folder / "corpus.jsonl")
    queries = _records(folder / "queries.jsonl")
    qrels = folder / "qrels" / "test.tsv" if (folder / "qrels").is_dir() else folder / "qrels.tsv"
    grades: dict[str, dict[str, float]] = {}
    for where, query, passage, grade in _labels(qrels):
        if query not in queries or passage not in chunks:
            unknown = tr("query {id!r}", id=query) if query not in queries else tr("passage {id!r}", id=passage)
            raise DojoError(
                tr("{where} names {unknown}, which the data set does not have.", where=where, unknown=unknown)
            )
        if grade > 0:
            grades.setdefault(query, {})[chunks[passage].id] = grade
    if not grades:
        raise DojoError(tr("{qrels} marks no passage as relevant.", qrels=qrels))
    labelled = [(queries[key]["text"], relevant) for key, relevant in grades.items()]
    return Dataset(folder.resolve().name, list(chunks.values()), labelled, lambda chunk: titles[chunk.id])


def _passages(path: Path) -> tuple[dict[str, Chunk], dict[str, str]]:
    """The chunks by `_id`, and their titles by chunk id. Rows with the same `document` are the chunks of one file."""
    documents: dict[str, dict[str, dict[str, Any]]] = {}
    for key, record in _records(path).items():
        source = key if record.get("document") in (None, "") else f"document {record['document']}"
        documents.setdefault(source, {})[key] = record
    chunks, titles = {}, {}
    for source, records in documents.items():
        for number, (key, record) in enumerate(records.items(), 1):
            title = str(record.get("title") or "")
            chunks[key] = Chunk(source, f"{title}\n{record['text']}".strip(), number)
            titles[chunks[key].id] = title
    return chunks, titles


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    # Not splitlines(), which also breaks at characters that JSON allows inside a string.
    for number, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1):
        if line.strip():
            yield f"{path}:{number}", line


def _key(value: object) -> str:
    return unicodedata.normalize("NFKC", str(value)).strip().strip('"')


def _records(path: Path) -> dict[str, dict[str, Any]]:
    records = {}
    for where, line in _lines(path):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            raise DojoError(
                tr("{where} is not valid JSON. The file needs one object on each line.", where=where)
            ) from None
        if not isinstance(record, dict) or "_id" not in record or not isinstance(record.get("text"), str):
            raise DojoError(tr('{where} needs an "_id" and a "text" string.', where=where))
        if (key := _key(record["_id"])) in records:
            raise DojoError(tr("{where} repeats the id {key!r}.", where=where, key=key))
        records[key] = record
    return records


def _labels(path: Path) -> Iterator[tuple[str, str, str, float]]:
    """A header that has BEIR's names says which column is which. Otherwise they are in BEIR's order."""
    header = list(COLUMNS)
    for position, (where, line) in enumerate(_lines(path)):
        cells = [_key(cell) for cell in line.rstrip().split("\t")]
        names = [cell.lower().replace("_", "-") for cell in cells]
        if position == 0 and set(COLUMNS) <= set(names):
            header = names
            continue
        row = dict(zip(header, cells, strict=False))
        if len(cells) > len(header) or not all(row.get(name) for name in COLUMNS):
            raise DojoError(
                tr("{where} needs three columns separated by tabs: {columns}.", where=where, columns=", ".join(COLUMNS))
            )
        try:
            grade = float(row["score"])
        except ValueError:
            if position == 0:
                continue
            grade = math.nan
        if not math.isfinite(grade):
            raise DojoError(tr("{where}: the score {score!r} is not a number.", where=where, score=row["score"]))
        yield where, row["query-id"], row["corpus-id"], grade
