"""Importing an implementation as a package of its own, so that several can stand side by side.

No bytecode is read or written: an edit of the same size within the same second would otherwise go unseen.
"""

import ast
import importlib
import itertools
import re
import sys
import traceback
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, Self

from dojo.course.calls import Calls
from dojo.course.implementation import Implementation
from dojo.course.parts import ENTERED, note_entries
from dojo.course.program import PROGRAM, Finished, press_ctrl_c, run_program
from dojo.errors import DojoError
from dojo.language import tr

PREFIX = "dojo_tree_"
_numbers = itertools.count()
_UNWRITTEN = "__dojo_unwritten__"
_entered: dict[str, set[str]] = {}


def is_tree_frame(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(PREFIX) or PROGRAM in frame.f_globals


def learners_line() -> tuple[str, int, str] | None:
    """The file, line and function of the innermost call that the learner's code is now making."""
    own = ((frame.f_code, line) for frame, line in traceback.walk_stack(None) if is_tree_frame(frame))
    return next(((code.co_filename, line, code.co_name) for code, line in own), None)


class Tree:
    """A fresh import of an implementation, gone again at the end of the `with` block.

    `unwritten` is what the first stub to be called raised, even if its caller swallowed that, as a tool loop must.
    """

    def __init__(self, implementation: Implementation, package: str | None = None) -> None:
        self.implementation = implementation
        self.calls = Calls()
        self.borrowed: set[str] = set()
        self.unwritten: Exception | None = None
        self._package = package or f"{PREFIX}{next(_numbers)}"
        self._loaded: set[str] = set()
        self._find = cache(implementation.find)

    def __enter__(self) -> Self:
        sys.meta_path.insert(0, self)
        return self

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        for name in list(self._loaded):
            sys.modules.pop(name, None)

    def load(self, target: str) -> Any:
        """The module for `assistant/bm25.py`, or the object for `assistant/bm25.py::tokenize`."""
        file, _, name = target.partition("::")
        source = self._find(file) or self.implementation.source(file)
        module = importlib.import_module(f"{self._package}.{file.removesuffix('.py').replace('/', '.')}")
        if name and not hasattr(module, name):
            shown = self.implementation.course.shown(source.path)
            raise DojoError(
                tr("{shown} no longer defines {name}. The checks call it by that name.", shown=shown, name=name)
            )
        if name and not source.borrowed:
            return self.calls.watched(target, getattr(module, name), self._package)
        return getattr(module, name) if name else module

    def run(
        self, file: str, arguments: Sequence[str], folder: Path, stdin: str = "", environment: Mapping[str, str] = {}
    ) -> Finished:
        """Run `file` as a program, in `folder`. It can import no other file of the implementation."""
        return run_program(self.implementation.source(file), arguments, folder, stdin, environment)

    def interrupt(self) -> None:
        """For a scripted step: press Ctrl-C while the program waits for this reply."""
        press_ctrl_c()

    def _note_unwritten(self) -> NotImplementedError:
        error = NotImplementedError()
        self.unwritten = self.unwritten or error
        return error

    def _owns(self, name: str) -> bool:
        return name.partition(".")[0] == self._package

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if not self._owns(name):
            return None
        stem = "/".join(name.split(".")[1:])
        source = self._find(f"{stem}.py") if stem else None
        is_package = source is None
        if is_package:
            if not self.implementation.has_folder(stem):
                return None
            source = self._find(f"{stem}/__init__.py") if stem else None
        if source and source.borrowed:
            self.borrowed.add(f"{stem}.py")
        return ModuleSpec(name, self, loader_state=source, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._loaded.add(module.__name__)
        if source := module.__spec__ and module.__spec__.loader_state:
            module.__file__ = str(source.path)
            setattr(module, _UNWRITTEN, self._note_unwritten)
            setattr(module, ENTERED, _entered_in(module.__file__))
            exec(compile_module(source.text, module.__file__, module.__name__.count(".")), module.__dict__)


def note_entered(folder: str, parts: set[str]) -> None:
    """From now on, each function of a file in `folder` adds itself to `parts` when it is called."""
    _entered[folder] = parts


def _entered_in(filename: str) -> set[str] | None:
    return next((parts for folder, parts in _entered.items() if filename.startswith(folder)), None)


def compile_module(text: str, filename: str, depth: int) -> CodeType:
    """`depth` is the number of dots in the module's name."""
    return _compile(text, filename, depth, _entered_in(filename) is not None)


@lru_cache(maxsize=1024)
def _compile(text: str, filename: str, depth: int, notes_entries: bool) -> CodeType:
    # Building and walking the syntax tree costs several times the compiling. Python reads names in this normal form.
    needs_adapting = re.search("exercises|solutions|NotImplementedError", unicodedata.normalize("NFKC", text))
    source = _adapted(text, filename, depth) if needs_adapting else text
    if notes_entries:
        source = ast.parse(source, filename) if isinstance(source, str) else source
        note_entries(source, filename)
    return compile(source, filename, "exec", dont_inherit=True, optimize=0)


def _adapted(text: str, filename: str, depth: int) -> ast.Module:
    """With imports that stay inside the tree, and stubs that tell it when they are called."""
    module = ast.parse(text, filename)
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            for alias in node.names:
                _refuse_outside_import(alias.name, filename, node.lineno)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            top, _, rest = node.module.partition(".")
            if top == "exercises":
                # Editors write this form by themselves. It means the learner's own tree, wherever that is.
                node.module = rest or None
                node.level = depth + filename.endswith("__init__.py")
            else:
                _refuse_outside_import(top, filename, node.lineno)
        elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Name) and node.exc.id == "NotImplementedError":
            node.exc.id = _UNWRITTEN
            node.exc = ast.copy_location(ast.Call(node.exc, [], []), node.exc)
    return module


def _refuse_outside_import(name: str, filename: str, line: int) -> None:
    top = name.partition(".")[0]
    if top == "solutions":
        raise DojoError(
            tr(
                "{filename}:{line} imports the reference solution. Only your own code is checked.",
                filename=filename,
                line=line,
            )
        )
    if top == "exercises":
        raise DojoError(
            tr(
                "{filename}:{line}: write a relative import, as in `from ..assistant import bm25`.",
                filename=filename,
                line=line,
            )
        )
