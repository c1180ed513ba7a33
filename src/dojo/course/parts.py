"""The parts of a Python file that a check can depend on, so that the watch reruns only what a save may affect.

The body of each function or method is a part, named `PATH::name`. All the rest, which runs when the file is imported,
is the part `PATH::`. Comments and layout belong to no part.
"""

import ast
from collections import defaultdict
from functools import lru_cache

from dojo.course.syntax import definitions

# The global through which a function adds its own name to a set.
ENTERED = "__dojo_entered__"


def _functions(module: ast.Module) -> list[tuple[str, list[ast.stmt], int]]:
    """The name and body of each, and where its statements start. A docstring can be read without a call."""
    found = ((name, node) for name, node in definitions(module) if not isinstance(node, ast.ClassDef))
    return [(name, node.body, int(ast.get_docstring(node, clean=False) is not None)) for name, node in found]


def note_entries(module: ast.Module, path: str) -> None:
    """Make every function begin by adding its part's name to `ENTERED`."""
    for name, body, start in _functions(module):
        note = ast.parse(f"{ENTERED}.add({f'{path}::{name}'!r})").body[0]
        for node in ast.walk(note):
            ast.copy_location(node, body[min(start, len(body) - 1)])
        body.insert(start, note)


@lru_cache(maxsize=64)
def _parts(text: str) -> dict[str, str]:
    module = ast.parse(text)
    parts: dict[str, str] = defaultdict(str)
    for name, body, start in _functions(module):
        statements = "".join(map(ast.dump, body[start:]))
        # A generator is made without being entered, so its body counts as soon as it is imported.
        parts["" if "Yield" in statements else name] += f"{name} {statements}"
        del body[start:]
    parts[""] += ast.dump(module)
    return dict(parts)


def changed_parts(path: str, before: str, after: str) -> set[str]:
    """Both texts must be valid Python."""
    old, new = _parts(before), _parts(after)
    return {f"{path}::{name}" for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
