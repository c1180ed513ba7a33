"""Questions about Python source that stubs and the to-do test both ask."""

import ast
from collections.abc import Iterator

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def definitions(node: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, Definition]]:
    """Every function, class and method, with its dotted name."""
    for child in node.body:
        if isinstance(child, Definition):
            yield prefix + child.name, child
        if isinstance(child, ast.ClassDef):
            yield from definitions(child, f"{prefix}{child.name}.")


def bindings(module: ast.Module, name: str) -> list[ast.stmt]:
    """The statements that give `name` its value. A dotted name means a method."""
    if "." in name:
        return [node for dotted, node in definitions(module) if dotted == name]
    return [statement for statement in module.body if name in _bound_by(statement)]


def _bound_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, Definition):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name for alias in statement.names}
    # Any mention counts, because `TOOLS.append(...)` is as much an answer as `TOOLS = [...]`.
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def without_docstrings(module: ast.Module) -> ast.Module:
    for node in (module, *(node for _, node in definitions(module))):
        if ast.get_docstring(node) is not None:
            del node.body[0]
    return module
