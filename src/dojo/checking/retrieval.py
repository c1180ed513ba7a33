"""Inputs, stand-ins and measurements for checks of retrieval."""

import random
import reprlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from dojo.checking.differences import difference
from dojo.checking.errors import raises
from dojo.course.tree import Tree
from dojo.kit import sample
from dojo.kit.documents import Chunk, Hit, Index, Query
from dojo.kit.embedders import BuiltinEmbedder
from dojo.language import tr

_SCRAPS = ["pump", "Basil", "v1.2", "雨", "です", "🌱", "e\u0301", "ﬁ", "。", "！", ".", "?", "」", '"', "#", "## "]
_SCRAPS += ["```", "~~~", " ", "  ", "\u3000", "\t", "\n", "\n", "\n\n", "\r\n", "\n# ", " " * 12]

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 60
_short.maxlist = _short.maxtuple = _short.maxdict = _short.maxlevel = 3


def sample_chunks(reference: Tree, lang: str | None = None) -> list[Chunk]:
    """The sample corpus, one chunk a section."""
    chunk_by_section = reference.load("assistant/chunking.py::chunk_by_section")
    return [chunk for document in sample.documents(lang) for chunk in chunk_by_section(document)]


def chunks_of(*texts: str) -> list[Chunk]:
    """Chunks with the ids `doc#1`, `doc#2` and so on."""
    return [Chunk("doc", text, number) for number, text in enumerate(texts, 1)]


def random_markdown(rng: random.Random) -> str:
    """A short text of stops, headings, fences and white space, in any order."""
    return "".join(rng.choices(_SCRAPS, k=rng.randrange(30)))


def edge_documents(rng: random.Random) -> list[str]:
    """Each small piece that a chunker may think too little to keep: alone, and before, after and between sections."""
    section = "# Pumps\nThey run all day."
    pieces = [
        "## Closed on Sundays",
        "# A\n## B",
        "# A\nx",
        "7",
        "。",
        "---",
        "```",
        "```\n# x\n```",
        "<!-- a -->",
        section,
    ]
    layouts = ["{0}", "{0}\n\n{1}", "{1}\n\n{0}\n", "{1}\r\n{0}\r\n{1}"]
    texts = [layout.format(piece, section) for piece in pieces for layout in layouts]
    return texts + [random_markdown(rng) for _ in range(20)]


def filled(index: Index, chunks: Iterable[Chunk]) -> Index:
    for chunk in chunks:
        index.add_document(chunk)
    return index


def ids(hits: Any) -> list[str]:
    """The ids in what a learner's search returned, which must be hits."""
    if not isinstance(hits, Sequence) or not all(hasattr(h, "id") and hasattr(h, "score") for h in hits):
        raise AssertionError(tr("Expected a list of Hit(id, score), but got {hits!r:.200}.", hits=hits))
    return [hit.id for hit in hits]


def accuracy(index: Index, chunks: Sequence[Chunk], queries: Sequence[Query], k: int) -> float:
    """The share of queries with an answering chunk among the top `k`."""
    by_id = {chunk.id: chunk for chunk in chunks}
    found = (any(query.answered_by(by_id[i]) for i in ids(index.search(query.text, k))) for query in queries)
    return sum(found) / len(queries)


def fresh_identifiers(rng: random.Random, count: int) -> list[str]:
    """Identifiers that look alike, and that the sample corpus does not have."""
    prefix = rng.choice(["ORD", "TKT", "LOT", "REQ"])
    return [f"{prefix}-{number}" for number in rng.sample(range(10_000, 100_000), count)]


@dataclass
class FixedIndex:
    """An index that gives one ranking for every query, and notes what it is asked."""

    ranking: Sequence[str]
    scale: float = 1.0
    added: list[Chunk] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)

    def add_document(self, chunk: Chunk) -> None:
        self.added.append(chunk)

    def search(self, query: str, k: int = 3) -> list[Hit]:
        self.queries.append(query)
        self.depths.append(k)
        # Each id is a new object, as it would be from a real index.
        return [Hit("".join(list(i)), self.scale / rank) for rank, i in enumerate(self.ranking[:k], 1)]


def compare_systems(
    impl: Tree, chunks: Sequence[Chunk], queries: Sequence[Query], k: int = 3
) -> dict[str, dict[str, float]]:
    """The accuracy of an implementation's own indexes, by system and then by kind of query."""
    semantic = impl.load("assistant/vector_index.py::VectorIndex")(BuiltinEmbedder())
    keywords = impl.load("assistant/bm25.py::BM25Index")()
    hybrid = filled(impl.load("assistant/retriever.py::Retriever")([semantic, keywords]), chunks)
    kinds = {query.kind: [other for other in queries if other.kind == query.kind] for query in queries}
    return {
        system: {kind: accuracy(index, chunks, group, k) for kind, group in kinds.items()}
        for system, index in {"semantic": semantic, "bm25": keywords, "hybrid": hybrid}.items()
    }


def require_as_documented(found: Any, wanted: Any, target: str, given: object) -> None:
    """`found` equals what a simple model of the docstring gives. A failure shows the first difference."""
    if found == wanted:
        return
    problem = difference(found, wanted, "result") or f"{found!r:.200} != {wanted!r:.200}"
    raise AssertionError(
        tr(
            "{name} does not do what its docstring says: {problem} The case was {given}. Find the rule that covers "
            "it. If your code has that rule, look for a limit, a clean-up or a special case that the docstring does "
            "not ask for, or for something kept from an earlier call.",
            name=target.rpartition("::")[2],
            given=_short.repr(given),
            problem=problem[:400],
        )
    )


def search_errors() -> list[Exception]:
    """What an embedder, an index or a search engine may raise. Some invite a retry, and some look like a miss."""
    kinds = (ConnectionError, TimeoutError, OSError, ValueError, KeyError, RuntimeError)
    return [*(kind("It broke.") for kind in kinds), TimeoutError()]


def require_each_id_once(new_index: Callable[[], Index]) -> None:
    """A known id is refused before and after a search, whatever its text. Ids that only look alike are accepted."""
    for first, second in [("pump", "pump"), ("pump", "fan"), ("", "pump")]:
        alike = [Chunk("A.md", "pump"), Chunk("b/a.md", "pump"), Chunk("a.md", "pump", 11)]
        index = filled(new_index(), [Chunk("a.md", first), *alike])
        for _ in range(2):
            doing = tr("Adding a.md#1 with the text {first!r} and then with {second!r}", first=first, second=second)
            with raises(ValueError, doing, tr("One search would list it twice.")):
                index.add_document(Chunk("a.md", second))
            index.search("pump")


def require_nothing_shared(
    new_index: Callable[[], Index], name: str, index_using: Callable[[Callable[..., Any]], Index]
) -> None:
    """People's indexes take turns to grow and be searched. Then two have the same ids for different texts.

    `index_using(fail)` makes someone else's index, whose embedder, tokenizer or inner index calls `fail` and so raises.
    """
    indexes = {"mara.md": new_index(), "tobin.md": new_index()}
    answers: list[tuple[str, list[Hit]]] = []
    for numbers, kind in [(range(1, 2), ConnectionError), (range(2, 12), KeyboardInterrupt)]:

        def fail(*arguments: object, kind: type[BaseException] = kind, **options: object) -> None:
            raise kind

        # Work that failed may be put aside for later, where another index finds it. Any error may come out.
        with suppress(Exception, KeyboardInterrupt):
            filled(index_using(fail), [Chunk("failed.md", "pump")]).search("pump")
        for source, index in indexes.items():
            filled(index, [Chunk(source, "pump", number) for number in numbers])
        for source, index in [*indexes.items(), ("", new_index())]:
            answers += [(source, index.search("pump", 99)), (source, index.search("pump"))]
            for query in ("", "zebra"):
                # A crash on such a query is a fault, but it shows nobody's chunks.
                with suppress(ArithmeticError, LookupError, ValueError):
                    answers.append((source, index.search(query)))
    layouts = [("holiday", "pump", "holiday"), ("holiday", "holiday", "pump")]
    best = [ids(filled(new_index(), chunks_of(*texts)).search("pump", 1)) for texts in layouts]
    # The hits are read only now, since a later search may have refilled a list that was returned earlier.
    strays = [name for source, hits in answers for name in ids(hits) if name.partition("#")[0] != source]
    if strays or best == [["doc#2"]] * 2:
        raise AssertionError(
            tr(
                "One {name} found a chunk that was added to another, so a user could be shown someone else's "
                "documents. Create all its state in __init__, not in the class body, a global or a default argument.",
                name=name,
            )
        )
