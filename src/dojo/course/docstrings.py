"""Putting Japanese docstrings into a stub.

They live in `solutions/<unit>/docstrings.ja.toml`: a table for each file, and a key for each dotted name.
"""

import ast
import textwrap
from collections.abc import Iterator

from dojo.course.catalog import Course
from dojo.course.syntax import definitions
from dojo.files import read_toml

FILE_NAME = "docstrings.ja.toml"
MODULE_KEY = "__doc__"


def translations(course: Course, file: str) -> dict[str, str]:
    owner = course.owner(file)
    if owner is None or not (path := course.solutions / owner.id / FILE_NAME).exists():
        return {}
    return dict(read_toml(path).get(file, {}))


def docstrings(source: str) -> Iterator[tuple[str, ast.stmt]]:
    module = ast.parse(source)
    for name, node in [(MODULE_KEY, module), *definitions(module)]:
        if ast.get_docstring(node) is not None:
            yield name, node.body[0]


def translate_docstrings(source: str, japanese: dict[str, str]) -> str:
    lines = source.split("\n")
    for name, node in sorted(docstrings(source), key=lambda found: -found[1].lineno):
        if text := japanese.get(name, "").strip():
            opening = 'r"""' if "\\" in text else '"""'
            closing = '\n"""' if "\n" in text else '"""'
            docstring = textwrap.indent(opening + text + closing, " " * node.col_offset)
            lines[node.lineno - 1 : node.end_lineno] = [docstring]
    return "\n".join(lines)
