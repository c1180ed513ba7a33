"""Small wrong edits to the solution regions of a file. `mutate.py` states the operators, and runs the checks."""

import ast
import copy
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from dojo.course.stubs import REGION

_PAIRS: list[tuple[type[ast.AST], type[ast.AST]]] = [
    *[(ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.Is, ast.IsNot), (ast.In, ast.NotIn)],
    *[(ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.BitOr, ast.BitAnd), (ast.And, ast.Or)],
]
_OPPOSITE = dict(_PAIRS) | {b: a for a, b in _PAIRS}
_OPPOSITE |= [(ast.FloorDiv, ast.Mult), (ast.Mod, ast.FloorDiv)]
_ONE_WORD = re.compile(r"[\w-]+", re.ASCII)


@dataclass(frozen=True)
class Mutant:
    """`id` holds no line number, so it outlasts an edit elsewhere. `lines` are those of the enclosing statement."""

    id: str
    module: ast.Module
    old: ast.expr | ast.stmt
    new: ast.AST
    lines: range

    def text(self) -> str:
        # Told that `old` has been copied already, deepcopy puts `new` in its place.
        return ast.unparse(ast.fix_missing_locations(copy.deepcopy(self.module, {id(self.old): self.new})))


def mutants_of(text: str) -> Iterator[Mutant]:
    module = ast.parse(text)
    regions = [range(*(text.count("\n", 0, at) + 1 for at in found.span())) for found in REGION.finditer(text)]
    seen: Counter[str] = Counter()
    for node, statement in _walk(module, None):
        if any(node.lineno in region for region in regions):
            for old, new in _edits(node):
                name = f"{_first_line(statement)} | {ast.unparse(old)} -> {ast.unparse(new)}"
                seen[name] += 1
                lines = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
                yield Mutant(f"{name} #{seen[name]}", module, old, new, lines)


def _first_line(statement: ast.stmt) -> str:
    return ast.unparse(statement).partition("\n")[0]


def _walk(parent: ast.AST, statement: ast.stmt | None) -> Iterator[tuple[ast.expr | ast.stmt, ast.stmt]]:
    annotations = [getattr(parent, name, None) for name in ("annotation", "returns")]
    for node in ast.iter_child_nodes(parent):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or node in annotations or isinstance(node, ast.JoinedStr):
            continue
        within = node if isinstance(node, ast.stmt) else statement
        if within and isinstance(node, ast.expr | ast.stmt):
            yield node, within
        yield from _walk(node, within)


def _edits(node: ast.expr | ast.stmt) -> Iterator[tuple[ast.expr | ast.stmt, ast.AST]]:
    """Each node to replace, with what replaces it."""
    match node:
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                yield node, _with(node, ops=[*ops[:at], _OPPOSITE[type(op)](), *ops[at + 1 :]])
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in _OPPOSITE:
            yield node, _with(node, op=_OPPOSITE[type(op)]())
        case ast.UnaryOp(op=ast.Not() | ast.USub(), operand=operand):
            yield node, operand
        case ast.Constant(value=bool(value)):
            yield node, ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield node, ast.Constant(value + 1)
        case ast.Constant(value=str(word)) if _ONE_WORD.fullmatch(word):
            yield node, ast.Constant(f"X{word}")
        case ast.Call(keywords=keywords):
            for dropped in keywords:
                yield node, _with(node, keywords=[keyword for keyword in keywords if keyword is not dropped])
    for condition in _conditions(node):
        # A comparison for equality and a `not` are turned round above.
        turned = isinstance(condition, ast.Compare) and not isinstance(
            condition.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE
        )
        if not turned and not isinstance(condition, ast.UnaryOp | ast.Constant):
            yield condition, ast.UnaryOp(ast.Not(), condition)
    if _is_removable(node):
        yield node, ast.Pass()


def _conditions(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.If | ast.While | ast.IfExp):
        return [node.test]
    return [condition for generator in getattr(node, "generators", []) for condition in generator.ifs]


def _is_removable(node: ast.AST) -> bool:
    """Without an assignment to a plain name there is mostly a NameError, which says nothing about the checks."""
    if isinstance(node, ast.Assign):
        return isinstance(node.targets[0], ast.Attribute | ast.Subscript)
    return isinstance(node, ast.Expr | ast.AugAssign | ast.Raise | ast.Return | ast.Break | ast.Continue | ast.Delete)


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
