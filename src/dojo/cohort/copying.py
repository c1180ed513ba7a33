"""Noticing code and memos that came from the reference. A flag is for a person to judge, and changes no score.

Both are compared as sets of overlapping runs: of syntax for code, so that layout, comments and names make no
difference, and of letters for prose. What the starter already holds is left out.
"""

import ast
import builtins
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from dojo.course.catalog import Course, Unit
from dojo.course.memo import parse_memo
from dojo.course.stubs import starter
from dojo.course.syntax import definitions
from dojo.errors import DojoError
from dojo.files import read_text

_CODE_RUN, _PROSE_RUN = 8, 16
# About eight lines. Anyone might write a shorter function just as the reference does.
_LEAST_CODE = 90
# Or, for a file of short functions, all of them alike.
_LEAST_FILE = 150
_LEAST_PROSE = 40
_CODE_SHARE, _PROSE_SHARE = 0.85, 0.6
_LONGEST_FILE = 200_000
_NOT_CODE = {"annotation", "returns", "ctx", "type_params"}
_WHOLE = "the whole file"
_BUILTINS = frozenset(vars(builtins))


@dataclass(frozen=True)
class _Passage:
    name: str
    runs: frozenset[int]


class Originals:
    """The passages of the reference that are long enough to be recognised."""

    def __init__(self, course: Course, units: Sequence[Unit]) -> None:
        self._code: dict[str, list[_Passage]] = {}
        self._prose: dict[str, list[_Passage]] = {}
        self._elsewhere = {file for unit in course.units.values() if unit not in units for file in unit.files}
        for unit in units:
            for file in unit.files:
                if unit.memo and file == unit.memo.file:
                    answers = parse_memo(read_text(course.solutions / file), unit.memo).answers
                    given = _prose_runs(starter(course, file))
                    passages = (_Passage(f"answer {n}", _prose_runs(text) - given) for n, text in answers.items())
                    self._prose[file] = [passage for passage in passages if len(passage.runs) >= _LEAST_PROSE]
                elif file.endswith(".py"):
                    self._code[file] = _code_passages(read_text(course.solutions / file), starter(course, file))

    def copied_in(self, folder: Path) -> list[str]:
        """A flag that names the parts of the reference which the answers in `folder` hold, if they hold any."""
        # A copy may have been moved to a file of the learner's own.
        paths = (path for path in folder.rglob("*.py") if path.relative_to(folder).as_posix() not in self._elsewhere)
        code = frozenset().union(*(_file_runs(_text(path)) for path in paths))
        found = {file: _matches(passages, code, _CODE_SHARE) for file, passages in self._code.items()}
        for file, passages in self._prose.items():
            found[file] = _matches(passages, _prose_runs(_text(folder / file)), _PROSE_SHARE)
        copies = "; ".join(f"{file} ({names})" for file, names in found.items() if names)
        return [f"Copied from the reference: {copies}"] if copies else []


def _matches(passages: Sequence[_Passage], runs: frozenset[int], share: float) -> str:
    names = [passage.name for passage in passages if len(passage.runs & runs) >= share * len(passage.runs)]
    return _WHOLE if _WHOLE in names else ", ".join(names)


def _code_passages(reference: str, stub: str) -> list[_Passage]:
    module, given = ast.parse(reference), _file_runs(stub)
    functions = [(name, node) for name, node in definitions(module) if not isinstance(node, ast.ClassDef)]
    passages = [_Passage(name, _runs(tuple(_syntax(node)), _CODE_RUN) - given) for name, node in functions]
    whole = _Passage(_WHOLE, _file_runs(reference) - given)
    return [p for p in passages if len(p.runs) >= _LEAST_CODE] + [whole] * (len(whole.runs) >= _LEAST_FILE)


def _text(path: Path) -> str:
    try:
        return read_text(path, _LONGEST_FILE)
    except DojoError:
        return ""


@lru_cache(maxsize=128)
def _file_runs(text: str) -> frozenset[int]:
    try:
        statements = ast.parse(text).body
        return frozenset().union(*(_runs(tuple(_syntax(statement)), _CODE_RUN) for statement in statements))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return frozenset()


def _syntax(top: ast.AST) -> Iterator[str]:
    """A word for each node. Names that the writer chose, and the text of strings, are left out."""
    waiting = [top]
    while waiting:
        node = waiting.pop()
        match node:
            case ast.Expr(value=ast.Constant()) | ast.Import() | ast.ImportFrom():
                continue
            case ast.Name(id=name) if name in _BUILTINS:
                yield name
            case ast.Attribute(value=owner, attr=name) if getattr(owner, "id", "") != "self" and name[0] != "_":
                yield name
            case ast.Constant(value=int() | float() as number):
                yield str(float(min(number, 1e300)))
            case ast.AnnAssign():
                yield "Assign"
            case _:
                yield type(node).__name__
        for field in reversed(node._fields):
            if field not in _NOT_CODE:
                value = getattr(node, field, None)
                children = reversed(value) if isinstance(value, list) else [value]
                waiting += [child for child in children if isinstance(child, ast.AST)]


def _prose_runs(text: str) -> frozenset[int]:
    return _runs(re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold()), _PROSE_RUN)


def _runs(items: Sequence[str], length: int) -> frozenset[int]:
    return frozenset(hash(items[start : start + length]) for start in range(len(items) - length + 1))
