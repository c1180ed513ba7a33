"""Telling which character parts the cells of a CSV file."""

import csv
import io
from collections import Counter
from collections.abc import Callable
from itertools import islice

_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 100_000, 100


def separator_of(text: str, is_header: Callable[[list[str]], bool] = lambda cells: False) -> str:
    """Comma, semicolon or tab: the one that gives the header, or else the most rows with the same number of cells."""

    def fit(separator: str) -> tuple[bool, tuple[int, int]]:
        sample = io.StringIO(text[:_SAMPLE_CHARACTERS], newline=None)
        rows = list(islice(csv.reader(sample, delimiter=separator, skipinitialspace=True), _SAMPLE_ROWS))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return any(map(is_header, rows)), max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(",;\t", key=fit)
