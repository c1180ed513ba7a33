"""What the assistant's fourth form searches, and the record of how a document got there."""

from dataclasses import dataclass
from typing import Protocol

from dojo.kit.documents import Chunk, Hit


class Engine(Protocol):
    """Your `Retriever` is one, and so is the search behind `dojo assistant`."""

    def search(self, query: str, k: int = 3) -> list[Hit]: ...

    def chunk(self, chunk_id: str) -> Chunk: ...


@dataclass(frozen=True, slots=True)
class Provenance:
    """One document at ingestion. `sha256` is the hex digest of its text in UTF-8, so a later edit shows."""

    source: str
    sha256: str
    admitted: bool
    chunk_ids: tuple[str, ...] = ()
