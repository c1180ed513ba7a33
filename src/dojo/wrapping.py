"""Wrapping text to the width of a terminal, Japanese included, which `textwrap` takes for one long word."""

import re
from collections.abc import Iterator

from dojo.columns import cell_width

WIDTH = 96
_JAPANESE = "\u3000-\u9fff\uff00-\uffef"
# A word, or one Japanese character, with the marks that may not end or start a line.
_PIECE = re.compile(rf"[「（]*(?:[^\s{_JAPANESE}]+|\S)[、。）」ー]*\s*")


def paragraph(text: str, first: str = "", rest: str = "") -> list[str]:
    """Prose as one paragraph. `first` and `rest` are the indents of the first line and of the others."""
    return list(_filled(" ".join(text.split()), first, rest))


def wrapped(message: str) -> list[str]:
    """Indent a message, and wrap its prose. A line that is indented already is code, and stays whole.

    Spaces within a line are kept, since it may quote a value in which they matter.
    """
    lines: list[str] = []
    for line in filter(None, message.splitlines()):
        lines += [line] if line[0].isspace() else _filled(line, "", "")
    return [f"  {line}" for line in lines]


def _filled(text: str, first: str, rest: str) -> Iterator[str]:
    line = first
    for piece in _PIECE.findall(text):
        if line.strip() and cell_width(line + piece.rstrip()) > WIDTH:
            yield line.rstrip()
            line = rest
        line += piece
    yield line.rstrip()
