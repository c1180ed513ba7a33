"""A table of eval cases in CSV, as a person types it or a spreadsheet saves it."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dojo.errors import DojoError
from dojo.kit.separators import separator_of
from dojo.kit.words import folded
from dojo.language import tr

MAX_ROWS = 1000


@dataclass(frozen=True)
class Row:
    """`row[column]` is that cell, without the spaces round it. `place` is `file:line`."""

    place: str
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def error(self, problem: str) -> DojoError:
        return DojoError(f"{self.place}: {problem}")


def parse_rows(text: str, file: str, columns: Sequence[str]) -> list[Row]:
    """The rows under the header. Each fills all `columns`, and no two agree in the first of them.

    The header names the columns in any order, and may have others. Whichever of comma, semicolon and tab parts
    them there parts the cells too. Blank rows are skipped, and so are comments, which start with `#` and a space.
    Above the header may stand a title, or Excel's `sep=` line.
    """

    def is_header(cells: list[str]) -> bool:
        names = [folded(cell) for cell in cells]
        return all(names.count(column) == 1 for column in columns)

    records = _records(text, file, separator_of(text, is_header), len(columns))
    line, cells = next(records, (1, []))
    if not is_header(cells):
        raise DojoError(
            tr(
                "{file}:{line}: The first row must be the header, with each of these once: {columns}",
                file=file,
                line=line,
                columns=",".join(columns),
            )
        )
    header = [folded(cell) for cell in cells]
    rows: dict[str, Row] = {}
    for line, cells in records:
        named = dict(zip(header, cells, strict=False))
        row = Row(f"{file}:{line}", {column: named.get(column, "") for column in columns})
        if any(cells[len(header) :]):
            raise row.error(tr('This row has more cells than the header. Put a text that holds a comma in "quotes".'))
        if empty := [column for column in columns if not row[column]]:
            raise row.error(
                tr(
                    "The {column} cell is empty. Each row needs: {columns}.",
                    column=empty[0],
                    columns=", ".join(columns),
                )
            )
        if (first := rows.setdefault(folded(row[columns[0]]), row)) is not row:
            raise row.error(
                tr(
                    "This {column} is also at {place}, so it would count twice. Remove one.",
                    column=columns[0],
                    place=first.place,
                )
            )
        if len(rows) > MAX_ROWS:
            raise row.error(tr("The file has more than the limit of {limit:,} cases.", limit=MAX_ROWS))
    return list(rows.values())


def _records(text: str, file: str, separator: str, columns: int) -> Iterator[tuple[int, list[str]]]:
    """The header and the rows under it, each with its line."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    line, width = 1, 0
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            filled = sum(map(bool, cells))
            # After the header, a row that has all of its cells is a case, even if its question starts with `#`.
            is_comment = filled and cells[0].split()[:1] == ["#"] and not filled == width > 1
            # A fuller row above the header is no title: it may be a case that sorting has moved there.
            is_title = not width and filled < columns
            if filled and not is_comment and not is_title:
                width = width or filled
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        advice = tr('Close each "quote" right before the next comma, and write a quote inside one as "".')
        raise DojoError(
            tr(
                "{file}:{line}: This row is not valid CSV ({error}). {advice}",
                file=file,
                line=line,
                error=error,
                advice=advice,
            )
        ) from None
