"""Laying text out for a terminal."""

import io
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from dojo.language import current_language

WIDTH = 96
_JAPANESE = "\u3000-\u9fff\uff00-\uffef"
# A word, or one Japanese character, with the marks that may not end or start a line.
PIECE = re.compile(rf"[「（]*(?:[^\s{_JAPANESE}]+|\S)[、。）」ー]*\s*")


def tolerate_any_character() -> None:
    """What a stream cannot hold comes out as escapes. In Japanese that would be everything, so a pipe gets UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_unfit = current_language() == "ja" and not stream.isatty() and not "あ".encode(stream.encoding, "ignore")
            stream.reconfigure(encoding="utf-8" if is_unfit else None, errors="backslashreplace")


def cell_len(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def columns(rows: Sequence[Sequence[str]], indent: str = "  ") -> list[str]:
    """The lines of a table. Importing rich for this would add 40% to the time of `dojo status`."""
    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]
    lines = []
    for row in rows:
        cells = [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=False)]
        lines.append((indent + "  ".join(cells)).rstrip())
    return lines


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
    """rich and textwrap take a Japanese sentence for one word, and would start a line with its full stop."""
    line = first
    for piece in PIECE.findall(text):
        if line.strip() and cell_len(line + piece.rstrip()) > WIDTH:
            yield line.rstrip()
            line = rest
        line += piece
    yield line.rstrip()
