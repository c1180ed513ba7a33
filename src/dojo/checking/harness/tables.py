"""The Markdown tables that the harness track keeps its evidence in. Columns count by place, so headers are free."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from dojo.course.untouched import NotWrittenYet
from dojo.errors import DojoError
from dojo.kit.words import count_words
from dojo.language import tr

MIN_WORDS = 3

_BAR = re.compile(r"(?<!\\)[|｜]")
_RULE = re.compile(r"[|｜](\s*:?-+:?\s*[|｜]?)+")


def plain(cell: str) -> str:
    """A cell as it is compared: whatever its width, case, spacing and emphasis."""
    return " ".join(re.sub(r"[`*\\]", "", unicodedata.normalize("NFKC", cell)).lower().split())


def is_written(cell: str) -> bool:
    return count_words(cell) >= MIN_WORDS


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """`start` and `end` delimit the lines of the rows, so that everything around them can be kept."""

    lines: list[str]
    start: int
    end: int
    rows: list[Row]

    def with_rows(self, rows: Sequence[Sequence[str]]) -> str:
        written = [f"| {' | '.join(cells)} |" for cells in rows]
        return "\n".join([*self.lines[: self.start], *written, *self.lines[self.end :]]).rstrip() + "\n"


def require_notes(table: Table, file: str, advice: str) -> None:
    """The last column is the learner's to write. While all of it is blank, it is still to do."""
    if lines := [str(row.line) for row in table.rows if not is_written(row.cells[-1])]:
        message = tr(advice, where=f"{file}:{', '.join(lines)}", min_words=MIN_WORDS)
        raise AssertionError(message) if any(row.cells[-1] for row in table.rows) else NotWrittenYet(file, message)


def read_table(text: str, file: str, columns: int, number: int = 1) -> Table:
    """The document's `number`th table. A bar typed in the last column stays part of it."""
    lines = text.split("\n")
    rules = [index for index, line in enumerate(lines) if _RULE.fullmatch(line.strip())]
    if len(rules) < number:
        raise DojoError(
            tr(
                "{file} has lost the header of table {number}. Put it back, with its |---| line.",
                file=file,
                number=number,
            )
        )
    start = end = rules[number - 1] + 1
    rows = []
    for index in range(start, rules[number] - 1 if len(rules) > number else len(lines)):
        line = lines[index].strip()
        if line and not _BAR.match(line):
            break
        if line.strip("|｜ \t"):
            cells = [cell.strip() for cell in _BAR.split(re.sub(_BAR.pattern + "$", "", line[1:]), columns - 1)]
            if len(cells) < columns - 1:
                raise DojoError(
                    tr(
                        "{file}:{index} has {count} cells, and the table has {columns} columns.",
                        file=file,
                        index=index + 1,
                        count=len(cells),
                        columns=columns,
                    )
                )
            rows.append(Row(index + 1, [*cells, ""][:columns]))
        if line:
            end = index + 1
    return Table(lines, start, end, rows)
