"""The headings and row labels of a unit's tables. They are saved in English, and translated where they are shown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from dojo.course.catalog import Unit
from dojo.files import read_toml
from dojo.language import Language, current_language


@dataclass(frozen=True)
class Labels:
    """`names` are used in code or in the lesson too, so they stay in sight. Cells of `data` columns are left alone."""

    labels: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)
    data: Sequence[str] = ()

    def heading(self, column: str) -> tuple[str, str]:
        """Its two lines."""
        return (self.names[column], column) if column in self.names else (self.labels.get(column, column), "")

    def cell(self, column: str, value: object) -> str:
        if not isinstance(value, str) or column in self.data:
            return figure(value)
        return f"{self.names[value]} ({value})" if value in self.names else self.labels.get(value, value)

    def missing(self, rows: Sequence[Mapping[str, object]]) -> Iterator[str]:
        for row in rows:
            cells = [value for column, value in row.items() if isinstance(value, str) and column not in self.data]
            for text in [*row, *cells]:
                if re.search("[A-Za-z]{2}", text) and text not in self.labels and text not in self.names:
                    yield text


def labels_of(unit: Unit, language: Language | None = None) -> Labels:
    path = unit.folder / f"labels.{language or current_language()}.toml"
    found = read_toml(path) if path.exists() else {}
    return Labels(found.get("labels", {}), found.get("names", {}), found.get("data", ()))


def figure(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
