"""The chunks of many documents, held as offsets so that no text is kept twice."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import overload

from dojo.kit.documents import Chunk, Document


class Chunks(Sequence[Chunk]):
    def __init__(self, documents: Sequence[Document], spans: Mapping[str, Sequence[tuple[int, int]]]) -> None:
        self._texts = {document.source: document.text for document in documents}
        self._sources = list(self._texts)
        self._spans = spans
        self._firsts = list(accumulate((len(spans[source]) for source in self._sources), initial=0))

    def by_id(self, chunk_id: str) -> Chunk:
        source, _, number = chunk_id.rpartition("#")
        if not number.isdecimal() or not 1 <= int(number) <= len(self._spans.get(source, ())):
            raise KeyError(chunk_id)
        return self._chunk(source, int(number))

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[Chunk]:
        return (self._chunk(source, n + 1) for source in self._sources for n in range(len(self._spans[source])))

    @overload
    def __getitem__(self, position: int) -> Chunk: ...
    @overload
    def __getitem__(self, position: slice) -> list[Chunk]: ...
    def __getitem__(self, position: int | slice) -> Chunk | list[Chunk]:
        if isinstance(position, slice):
            return [self[one] for one in range(len(self))[position]]
        position = range(len(self))[position]
        document = bisect_right(self._firsts, position) - 1
        return self._chunk(self._sources[document], position - self._firsts[document] + 1)

    def _chunk(self, source: str, number: int) -> Chunk:
        start, end = self._spans[source][number - 1]
        return Chunk(source, self._texts[source][start:end], number, start)
