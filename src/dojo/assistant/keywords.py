"""Keyword search that judges a chunk by its own words, and by its heading, its document and its phrases.

Every part is one of the capstone's BM25 indexes. docs/retrieval.md says on which data the weights were chosen.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, Self

from dojo.assistant.terms import Tokenize, query_terms, terms, word_pairs
from dojo.kit.documents import Chunk, Hit, Index
from dojo.kit.progress import Track
from dojo.language import translatable

# Beside a chunk's own score, which has the weight 1.
DOCUMENT, HEADING, DEFINITION, PREVIOUS, PHRASE = 0.8, 0.9, 0.4, 0.1, 0.8
CANDIDATES, RESCORED = 200, 40
# The name after a keyword such as class or fn, or that of a function whose body opens with a brace.
_DEFINED = re.compile(
    r"\b(?:class|struct|enum|trait|interface|fn|def|func|function|impl)\s+(\w+)\s*[({:<]"
    r"|\b(?!if\b|for\b|while\b|switch\b|catch\b)(\w++) ?\([^;\n=()]{0,200}\)[ \w,]{0,40}\s*\{"
)
_CODE_MARK = re.compile("[({:<]")

NewIndex = Callable[[Tokenize], Index]


class _Analysed(str):
    """Terms as the text that an index takes. Splitting that again would take up to 30% of the indexing."""

    def __new__(cls, found: list[str]) -> Self:
        return super().__new__(cls, " ".join(found))

    def __init__(self, found: list[str]) -> None:
        self.terms = found

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        # For an index that keeps its chunks: only the text is worth saving.
        return str, (str(self),)


def _split(text: str) -> list[str]:
    return list(text.terms) if isinstance(text, _Analysed) else text.split()


class Indexes(NamedTuple):
    """What is kept between runs. Each index holds terms with spaces between them, so a text is analysed once."""

    chunks: Index
    documents: Index
    headings: Index
    definitions: Index


def build_indexes(
    new_index: NewIndex, tokenize: Tokenize, chunks: Sequence[Chunk], heading_of: Callable[[Chunk], str], track: Track
) -> Indexes:
    """The chunks of one document must come one after another."""
    indexes = Indexes(*(new_index(_split) for _ in Indexes._fields))
    samples: dict[int, str] = {}

    def add(index: Index, chunk: Chunk, analysed: str) -> None:
        index.add_document(Chunk(chunk.source, analysed, chunk.number))
        samples[id(index)] = samples.get(id(index)) or analysed

    # The chunks of a section share its heading.
    @lru_cache(1)
    def analyse(text: str) -> str:
        return _Analysed(terms(text, tokenize))

    for source, group in groupby(track(chunks, translatable("Indexing")), lambda chunk: chunk.source):
        whole: list[str] = []
        for chunk in group:
            own = terms(chunk.text, tokenize)
            add(indexes.chunks, chunk, _Analysed(own))
            # Single characters say little of a document, and would be half of a Japanese one's terms.
            whole += [term for term in own if len(term) > 1]
            if heading := heading_of(chunk):
                add(indexes.headings, chunk, analyse(heading))
            elif _CODE_MARK.search(chunk.text) and (names := _DEFINED.findall(chunk.text)):
                add(indexes.definitions, chunk, analyse(" ".join(map("".join, names))))
        add(indexes.documents, Chunk(source, ""), _Analysed(whole))
    # An index may put its work off until a search matches something. That work is worth keeping too.
    for index in indexes:
        index.search(samples.get(id(index), "")[:200], 1)
    return indexes


def count_holders(tokenize: Tokenize, chunks: Iterable[Chunk]) -> Counter[str]:
    """How many chunks hold each term."""
    return Counter(term for chunk in chunks for term in set(terms(chunk.text, tokenize)))


class KeywordSearch:
    def __init__(
        self, indexes: Indexes, new_index: NewIndex, tokenize: Tokenize, text_of: Callable[[str], str]
    ) -> None:
        self._indexes, self._new_index, self._tokenize = indexes, new_index, tokenize
        self._pairs_of = lru_cache(10_000)(lambda chunk_id: word_pairs(text_of(chunk_id)))

    def search(self, query: str, k: int = 3) -> list[Hit]:
        analysed, depth = _Analysed(query_terms(query, self._tokenize)), max(k, CANDIDATES)
        own, documents, headings, definitions = (dict(index.search(analysed, depth)) for index in self._indexes)
        scores = {}
        for chunk_id in own | headings:
            source, _, number = chunk_id.rpartition("#")
            scores[chunk_id] = (
                own.get(chunk_id, 0)
                + DOCUMENT * documents.get(f"{source}#1", 0)
                + HEADING * headings.get(chunk_id, 0)
                + DEFINITION * definitions.get(chunk_id, 0)
                + PREVIOUS * own.get(f"{source}#{int(number) - 1}", 0)
            )
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:RESCORED]
        for chunk_id, score in self._phrase_scores(query, best):
            scores[chunk_id] += PHRASE * score
        return sorted(map(Hit._make, scores.items()), key=lambda hit: -hit.score)[: max(k, 0)]

    def coverage(self, query: str, holders: Counter[str], total: int) -> float:
        """The best chunk's own score, as a share of what one of average length gets for holding each term once."""
        wanted = query_terms(query, self._tokenize)
        best = self._indexes.chunks.search(_Analysed(wanted), 1)
        rarities = (math.log(1 + (total - holders[term] + 0.5) / (holders[term] + 0.5)) for term in wanted)
        return best[0].score / sum(rarities) if best else 0

    def _phrase_scores(self, query: str, chunk_ids: list[str]) -> list[Hit]:
        """An index of every chunk's word pairs would be several times the size of the rest, so only these get one."""
        if not (wanted := dict.fromkeys(word_pairs(query))):
            return []
        index = self._new_index(str.split)
        for chunk_id in chunk_ids:
            source, _, number = chunk_id.rpartition("#")
            # The other pairs count only towards the chunk's length.
            pairs = " ".join([pair if pair in wanted else "_" for pair in self._pairs_of(chunk_id)])
            index.add_document(Chunk(source, pairs, int(number)))
        return index.search(" ".join(wanted), len(chunk_ids))
