"""Turning answers into fingerprints that survive new names, new layout and padding.

A fingerprint is the hash of a short run: of syntax for code, and of letters for prose. Each is kept with the lines that
it came from. Winnowing (Schleimer, Wilkerson and Aiken, 2003) keeps the lowest hash of every few, which is enough to
find any longer passage that two files share.
"""

import ast
import builtins
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

# By hash, in the order of the text, the first and last line of the run.
Runs = dict[int, tuple[int, int]]

_CODE_RUN, _PROSE_RUN = 8, 16
_WINDOW = 4
_NOT_CODE = {"annotation", "returns", "ctx", "type_params"}
_BUILTINS = frozenset(vars(builtins))


@lru_cache(maxsize=128)
def file_runs(text: str) -> Runs:
    """Empty for a file that is not valid Python."""
    try:
        module = ast.parse(text)
        used = names_used(module)
        return {key: lines for node in module.body for key, lines in code_runs(node, used).items()}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}


def names_used(module: ast.Module) -> set[str]:
    nodes: list[ast.AST] = [module]
    for node in nodes:
        nodes += _children(node)
    return {node.id for node in nodes if type(node) is ast.Name and type(node.ctx) is ast.Load}


def _children(node: ast.AST) -> list[ast.AST]:
    """Without annotations, which change nothing. Much quicker than `ast.iter_child_nodes`."""
    children = []
    for field in _code_fields(type(node).__name__):
        value = getattr(node, field, None)
        if type(value) is list:
            children += [child for child in value if isinstance(child, ast.AST)]
        elif isinstance(value, ast.AST):
            children.append(value)
    return children


@cache
def _code_fields(kind: str) -> list[str]:
    fields = () if kind in ("Name", "Constant") else getattr(ast, kind)._fields
    return [field for field in fields if field not in _NOT_CODE]


def code_runs(node: ast.AST, used: set[str]) -> Runs:
    return _runs(list(_syntax(node, used)), _CODE_RUN)


@lru_cache(maxsize=64)
def prose_runs(text: str) -> Runs:
    lines = enumerate(unicodedata.normalize("NFKC", text).casefold().split("\n"), 1)
    return _runs([(letter, number) for number, line in lines for letter in re.sub(r"[\W_]+", "", line)], _PROSE_RUN)


def row_runs(text: str) -> Runs:
    """One for each row of a table, whatever its separator, quotes and letter case."""
    lines = enumerate(unicodedata.normalize("NFKC", text).casefold().split("\n"), 1)
    return {hash(row): (number, number) for number, line in lines if (row := re.sub(r"[\W_]+", "", line))}


def winnowed(runs: Runs) -> Runs:
    keys = list(runs)
    lowest = map(min, *(keys[start:] for start in range(_WINDOW)))
    return {key: runs[key] for key in lowest}


def _runs(words: Sequence[tuple[str, int]], length: int) -> Runs:
    # The hash of a string differs from one process to the next, and a flag would then come and go.
    numbers, lines = [_number(text) for text, _ in words], [line for _, line in words]
    runs = zip(*(numbers[start:] for start in range(length)), strict=False)
    return dict(zip(map(hash, runs), zip(lines, lines[length - 1 :], strict=False), strict=True))


@lru_cache(maxsize=10_000)
def _number(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))


def _syntax(top: ast.AST, used: set[str]) -> Iterator[tuple[str, int]]:
    """A word for each node, with its line. Names that the writer chose, and the text of strings, are left out."""
    waiting, line = [top], 1
    while waiting:
        node = waiting.pop()
        line = getattr(node, "lineno", line)
        if isinstance(node, ast.stmt) and node is not top and _is_padding(node, used):
            continue
        word = type(node).__name__
        if type(node) is ast.Name and node.id in _BUILTINS:
            word = node.id
        elif type(node) is ast.Attribute and getattr(node.value, "id", "") != "self" and node.attr[0] != "_":
            word = node.attr
        elif type(node) is ast.Constant and isinstance(node.value, int | float):
            word = str(float(min(node.value, 1e300)))
        elif word == "AnnAssign":
            word = "Assign"
        elif word in ("Import", "ImportFrom"):
            continue
        yield word, line
        waiting += reversed(_children(node))


def _is_padding(node: ast.AST, used: set[str]) -> bool:
    """A statement that does nothing, which a copier adds to break the runs up."""
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant() | ast.Name()) | ast.Assert(test=ast.Constant()):
            return True
        case ast.If(test=ast.Constant(value=value), orelse=[]) | ast.While(test=ast.Constant(value=value), orelse=[]):
            return not value or all(_is_padding(statement, used) for statement in node.body)
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return name not in used or (isinstance(value, ast.Name) and value.id == name)
    return False
