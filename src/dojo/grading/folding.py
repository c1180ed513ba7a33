"""Folding prose to the width of a terminal, Japanese included, which `textwrap` takes for one long word."""

import re

from rich.cells import cell_len

WIDTH = 96
# A run of ASCII, or one other character, with whatever may not start a line.
_PIECE = re.compile(r"[「（]*(?:[!-~]+|\S)[、。）」ー]*\s*")


def folded(text: str, first: str = "", rest: str = "") -> list[str]:
    """`first` and `rest` are the indents of the first line and of the others."""
    lines, line = [], first
    for piece in _PIECE.findall(" ".join(text.split())):
        if line.strip() and cell_len(line + piece.rstrip()) > WIDTH:
            lines.append(line.rstrip())
            line = rest
        line += piece
    return [*lines, line.rstrip()]
