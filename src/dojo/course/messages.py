"""Comparing the messages that go through `say` with their Japanese in `ja/`.

A message's English is its key, so one that is reworded shows up as missing.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Formatter

from dojo.files import read_text, read_toml

_IN_TEMPLATE = re.compile(r"""\bsay\((?:\w+,\s*)?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")


def message_faults(package: Path, computed: Mapping[str, str]) -> Iterator[str]:
    """`computed` are the messages that reach `say` in a variable, each with where it comes from."""
    japanese: dict[str, tuple[str, str]] = {}
    for path in sorted((package / "ja").glob("*.toml")):
        where = f"ja/{path.name}"
        for english, text in read_toml(path).items():
            if not isinstance(text, str) or not text.strip():
                yield f"{where}: {english!r} has no Japanese text."
                continue
            if _placeholders(text) != _placeholders(english):
                yield f"{where}: {english!r} and its Japanese have different placeholders."
            # Which of two wordings is shown would depend on the order of the files on disk.
            if (first := japanese.setdefault(english, (text, where)))[0] != text:
                yield f"{where}: {english!r} has a different Japanese text in {first[1]}."
    for english, where in {**computed, **dict(_messages(package))}.items():
        if english not in japanese:
            yield f"{where}: {english!r} has no Japanese text in ja/."


def _placeholders(text: str) -> set[str] | None:
    try:
        return {name for _, name, _, _ in Formatter().parse(text) if name is not None}
    except ValueError:
        return None


def _messages(package: Path) -> Iterator[tuple[str, str]]:
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.html"), *package.rglob("*.j2")]):
        where = path.relative_to(package).as_posix()
        if where.startswith("bundled/") or "say(" not in (text := read_text(path)):
            continue
        if path.suffix != ".py":
            yield from ((ast.literal_eval(literal), where) for literal in _IN_TEMPLATE.findall(text))
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "say" and len(node.args) > 1:
                yield from ((english, f"{where}:{node.lineno}") for english in _literals(node.args[1]))


def _literals(node: ast.expr) -> list[str]:
    if isinstance(node, ast.IfExp):
        return _literals(node.body) + _literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []
