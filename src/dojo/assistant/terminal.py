"""What the `dojo assistant` commands show of a search. Progress and notices go to standard error."""

import re
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from dojo.assistant.engine import SearchEngine
from dojo.assistant.places import landmark
from dojo.course.implementation import Implementation
from dojo.course.tree import Tree
from dojo.errors import DojoError
from dojo.kit.documents import Chunk
from dojo.kit.progress import T
from dojo.language import tr

# Below this, only embedding takes long enough to be worth a word.
MANY = 200
_MOST_NAMED = 3
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """One line, without the control characters by which a document could drive the terminal."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def show_progress(items: Sequence[T], label: str, /) -> Iterable[T]:
    """A bar on a terminal, and elsewhere one line for each piece of work."""
    if len(items) < (1 if label == "Embedding" else MANY):
        return items
    description = f"{tr(label)}: {len(items):,}"
    if not sys.stderr.isatty():
        print(description, file=sys.stderr)
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, console=Console(stderr=True))


@contextmanager
def open_engine(implementation: Implementation, docs: Path | None, embedder: str | None) -> Iterator[SearchEngine]:
    """An engine that shows its progress, and says what it left out and what it borrowed.

    Inside the block, standard output goes to standard error, so that a learner's prints stay out of the results.
    """
    with Tree(implementation) as tree, redirect_stdout(sys.stderr):
        engine = SearchEngine(tree, docs, embedder, show_progress)
        for problem in engine.folder.skipped:
            print(tr("Skipped: {problem}", problem=printable(problem)))
        if others := engine.folder.other_types:
            types = ", ".join(f"{count:,} {printable(suffix) or '-'}" for suffix, count in others.most_common())
            print(
                tr("Files left out, as their type is not read: {count:,} ({types})", count=others.total(), types=types)
            )
        if not engine.documents:
            print(tr("{folder} has no readable document.", folder=engine.path))
        elif engine.embedder is None and (embedder or "").strip().lower() != "none":
            print(tr("The builtin embedder knows only the sample corpus, so the search is by BM25 alone."))
            print(tr("To search by meaning too, add --embedder local."))
        try:
            yield engine
        except NotImplementedError as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{implementation.course.shown(Path(frame.filename))}:{frame.lineno}"
            raise DojoError(
                tr(
                    "{place} is only partly written. Finish {name}, or use --impl solutions.",
                    place=place,
                    name=frame.name,
                )
            ) from None
        if tree.borrowed:
            files = sorted(tree.borrowed)
            listed = ", ".join(files[:_MOST_NAMED]) + (f" (+{len(files[_MOST_NAMED:])})" if files[_MOST_NAMED:] else "")
            print(tr("Not written yet, so taken from solutions/: {files}", files=listed))
        if engine.store and engine.store.failure:
            print(tr("The index cannot be kept for the next run: {cause}", cause=engine.store.failure))


def place_of(engine: SearchEngine, chunk: Chunk) -> str:
    """As in `report.pdf, page 2, chunk 3, characters 410–902`."""
    parts = [
        printable(chunk.source),
        printable(landmark(engine.document(chunk.source), chunk)),
        tr("chunk {number}, characters {start}–{end}", number=chunk.number, start=chunk.start, end=chunk.end),
    ]
    return ", ".join(filter(None, parts))
