"""Running a learner's script or notebook, with its requests answered as in a check and the capstone importable."""

import ast
import importlib
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType

from dojo.api.connection import Connection, open_client
from dojo.api.isolation import isolated
from dojo.course.implementation import Implementation
from dojo.course.tree import Tree
from dojo.files import read_text

_PACKAGE = "exercises"
# After a cell's name, this tells `dojo stubs` that its output owes nothing to the simulator.
_NO_API = "(no API)"
_MARKER = re.compile(r"# ?%%(.*)")


@dataclass(frozen=True)
class Session:
    api: Connection
    tree: Tree


# The session that this process is in, if any. A script's own `connect()` must not replace that of `dojo run`.
sessions: list[Session] = []


@contextmanager
def script_session(implementation: Implementation, live: bool, max_usd: float | None) -> Iterator[Session]:
    """In this block every SDK client is served by dojo, and `exercises.assistant` is the learner's package."""
    # The SDK would warn that the placeholder key hides a profile, which is just what it is there for.
    logging.getLogger("anthropic.lib.credentials").setLevel(logging.ERROR)
    with (
        open_client(live, max_usd) as api,
        isolated(lambda: api, lambda: live),
        Tree(implementation, _PACKAGE) as tree,
        _ShortNames(implementation),
    ):
        sessions.append(Session(api, tree))
        try:
            yield sessions[-1]
        finally:
            sessions.pop()


class _ShortNames:
    """Makes `assistant.bm25` another name for the very module `exercises.assistant.bm25`."""

    def __init__(self, implementation: Implementation) -> None:
        markers = implementation.course.solutions.glob("*/__init__.py")
        self._packages = {marker.parent.name for marker in markers}

    def __enter__(self) -> None:
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        for name in list(filter(self._owns, sys.modules)):
            del sys.modules[name]

    def _owns(self, name: str) -> bool:
        return name.partition(".")[0] in self._packages

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if self._owns(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(f"{_PACKAGE}.{module.__name__}")


@dataclass(frozen=True)
class Cell:
    """The statements under a `# %% title` line. Those above the first such line are a cell with no title."""

    title: str
    source: str
    code: CodeType

    @property
    def name(self) -> str:
        return self.title.removesuffix(_NO_API).strip()


def read_cells(path: Path) -> list[Cell]:
    """Raises SyntaxError. A marker that stands inside a statement, such as a string, starts no cell."""
    text = read_text(path)
    lines, statements = text.split("\n"), ast.parse(text, str(path)).body
    inside = {number for node in statements for number in range(node.lineno + 1, (node.end_lineno or 0) + 1)}
    titles = {0: ""}
    for number, line in enumerate(lines, 1):
        if (marker := _MARKER.match(line)) and number not in inside:
            titles[number] = marker[1].strip()
    cells = []
    for start, end in zip(titles, [*list(titles)[1:], len(lines) + 1], strict=True):
        body = [node for node in statements if start < node.lineno < end]
        code = compile(ast.Module(body, []), str(path), "exec", dont_inherit=True)
        cells.append(Cell(titles[start], "\n".join(lines[start : end - 1]).strip(), code))
    return cells


@contextmanager
def as_main(path: Path, session: Session, arguments: Sequence[str] = ()) -> Iterator[dict[str, object]]:
    """The globals for a script, set up as `python FILE` does. A file of the exercises keeps its relative imports."""
    implementation = session.tree.implementation
    main = ModuleType("__main__")
    main.__file__ = str(path)
    for folder in (implementation.folder, implementation.course.exercises, implementation.course.solutions):
        if path.is_relative_to(folder):
            main.__package__ = ".".join([_PACKAGE, *path.parent.relative_to(folder).parts])
    before = sys.modules["__main__"], sys.argv, sys.path
    sys.modules["__main__"], sys.argv, sys.path = main, [str(path), *arguments], [str(path.parent), *sys.path]
    try:
        yield vars(main)
    finally:
        sys.modules["__main__"], sys.argv, sys.path = before
