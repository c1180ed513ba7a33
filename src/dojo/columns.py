"""Plain-text tables that line up in a terminal, wide characters included."""

import unicodedata
from collections.abc import Sequence
from itertools import zip_longest


def cell_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def columns(rows: Sequence[Sequence[str]], indent: str = "  ") -> list[str]:
    widths = [max(map(cell_width, column)) for column in zip_longest(*rows, fillvalue="")]
    padded = (
        [cell + " " * (width - cell_width(cell)) for cell, width in zip(row, widths, strict=False)] for row in rows
    )
    return [(indent + "  ".join(cells)).rstrip() for cells in padded]
