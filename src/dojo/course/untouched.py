"""Telling work that is still to do from work that is wrong."""

import ast
import unicodedata
from functools import lru_cache

from dojo.course.catalog import Course
from dojo.course.memo import parse_memo
from dojo.course.stubs import starter
from dojo.course.syntax import bindings, without_docstrings
from dojo.language import LANGUAGES

_STUB = "NotImplementedError"
_starter = lru_cache(maxsize=256)(starter)


class NotWrittenYet(Exception):
    def __init__(self, target: str, advice: str = "") -> None:
        self.target = target
        self.advice = advice


def is_untouched(course: Course, target: str, text: str) -> bool:
    """Whether `text`, a learner's file, still has the starter's version of `file` or `file::name`.

    Comments, docstrings, layout and language make no difference.
    """
    file, _, name = target.partition("::")
    owner = course.owner(file)
    if owner is None:
        return False
    if not file.endswith(".py") and owner.memo and owner.memo.file == file:
        return parse_memo(text, owner.memo).is_blank
    if not file.endswith(".py"):
        return any(_content_lines(text) == _content_lines(_starter(course, file, lang)) for lang in LANGUAGES)
    # Most finished files can be told from a stub without being parsed.
    if _STUB not in unicodedata.normalize("NFKC", text) and _is_stub(_starter(course, file), name):
        return False
    return _alike(_statements(text, name), _statements(_starter(course, file), name))


def line_of(target: str, text: str) -> int | None:
    module = _parse(text) if "::" in target else None
    found = bindings(module, target.partition("::")[2]) if module else []
    return found[0].lineno if found else None


@lru_cache(maxsize=1024)
def _is_stub(text: str, name: str) -> bool:
    nodes = (node for statement in _statements(text, name) or () for node in ast.walk(statement))
    return any(isinstance(node, ast.Name) and node.id == _STUB for node in nodes)


def _content_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]


@lru_cache(maxsize=256)
def _parse(text: str) -> ast.Module | None:
    try:
        return without_docstrings(ast.parse(text))
    except (SyntaxError, ValueError, RecursionError):
        # The file has been edited, and loading it will say what is wrong.
        return None


@lru_cache(maxsize=1024)
def _statements(text: str, name: str) -> list[ast.stmt] | None:
    module = _parse(text)
    if module is None:
        return None
    return bindings(module, name) if name else module.body


def _alike(one: object, other: object) -> bool:
    """Whether two pieces of syntax are the same. It stops at the first difference, which an answer reaches soon."""
    if type(one) is not type(other):
        return False
    if isinstance(one, ast.AST):
        return all(_alike(getattr(one, field, None), getattr(other, field, None)) for field in one._fields)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_alike, one, other))
    return one == other
