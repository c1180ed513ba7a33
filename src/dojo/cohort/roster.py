"""A gradebook that Canvas or Moodle exported: whose each submission is, and a file of grades that imports back."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dojo.cohort.rows import Row
from dojo.errors import DojoError
from dojo.files import read_text
from dojo.kit.separators import separator_of
from dojo.kit.words import folded
from dojo.language import tr

_MOST_BYTES = 50_000_000
_CANVAS_COLUMNS = ("student", "id", "sis user id", "sis login id", "integration id", "section")
_MOODLE_COLUMNS = {
    "first": ("first name", "名"),
    "last": ("last name", "surname", "姓"),
    "number": ("id number", "idナンバー"),
    "email": ("email address", "メールアドレス"),
}
# Canvas names a download name_USERID_ATTACHMENTID_file, with LATE before the ids where that applies.
_CANVAS_DOWNLOAD = re.compile(r".*?_(\d+)_\d+_.*")
_MOODLE_DOWNLOAD = re.compile(r"(.+?)_\d+_assignsubmission_.*")


@dataclass(frozen=True)
class Student:
    """`cells` go back into the import as they came. `keys` are all that a submission's name may say."""

    name: str
    cells: list[str]
    keys: set[str]


@dataclass(frozen=True)
class Matching:
    """`unclear` are the submissions that fit nobody, fit several students, or share their student with another."""

    rows: list[tuple[Student, Row | None]]
    missing: list[str]
    unclear: list[str]


@dataclass(frozen=True)
class Roster:
    system: str
    header: list[str]
    students: list[Student]

    def match(self, rows: Sequence[Row]) -> Matching:
        owners: dict[str, list[int]] = {}
        for number, student in enumerate(self.students):
            for key in student.keys:
                owners.setdefault(key, []).append(number)
        claims: dict[int, list[Row]] = {}
        unclear = []
        for row in rows:
            download = (_CANVAS_DOWNLOAD if self.system == "canvas" else _MOODLE_DOWNLOAD).fullmatch(row.name)
            fitting = owners.get(_key(download[1] if download else row.name), [])
            for number in fitting:
                claims.setdefault(number, []).append(row)
            if len(fitting) != 1:
                unclear.append(row.name)
        unclear += [row.name for claimed in claims.values() if len(claimed) > 1 for row in claimed]
        sure = {number: row for number, (row, *_) in claims.items() if row.name not in unclear}
        missing = [student.name for number, student in enumerate(self.students) if number not in claims]
        return Matching([(s, sure.get(n)) for n, s in enumerate(self.students)], missing, sorted(set(unclear)))

    def import_rows(self, matching: Matching, column: str, possible: float) -> list[list[object]]:
        """Only those whose grade is final. A blank cell could erase a grade that is in the gradebook already."""
        table: list[list[object]] = [[*self.header, column]]
        if self.system == "canvas":
            table.append(["Points Possible", *[""] * (len(self.header) - 1), possible])
        return table + [[*student.cells, row.grade] for student, row in matching.rows if row and row.grade is not None]


def read_roster(path: Path) -> Roster:
    text = read_text(path, _MOST_BYTES)
    separator = separator_of(text, lambda cells: bool(_canvas(cells, []) or _moodle(cells, [])))
    try:
        records = list(csv.reader(io.StringIO(text, newline=None), delimiter=separator))
    except csv.Error as error:
        raise DojoError(tr("{file} is not valid CSV: {error}.", file=path, error=error)) from None
    for start, header in enumerate(records[:10]):
        rows = [row + [""] * (len(header) - len(row)) for row in records[start + 1 :] if any(map(str.strip, row))]
        if roster := _canvas(header, rows) or _moodle(header, rows):
            return roster
    raise DojoError(
        tr(
            "{file} is not a gradebook that Canvas or Moodle exported. Its header needs Student and ID, or else "
            "First name, Last name and Email address.",
            file=path,
        )
    )


def _canvas(header: list[str], rows: list[list[str]]) -> Roster | None:
    places = {folded(title): place for place, title in enumerate(header) if folded(title) in _CANVAS_COLUMNS}
    if not {"student", "id"} <= places.keys():
        return None
    students = []
    # The rows without an id hold the points possible and the posting policy.
    for row in (row for row in rows if row[places["id"]].strip()):
        keys = {_key(row[place]) for title, place in places.items() if title != "section"} - {""}
        students.append(Student(row[places["student"]].strip(), [row[place] for place in places.values()], keys))
    return Roster("canvas", [header[place] for place in places.values()], students)


def _moodle(header: list[str], rows: list[list[str]]) -> Roster | None:
    titles = list(map(folded, header))
    places = {kind: titles.index(name) for kind, names in _MOODLE_COLUMNS.items() for name in names if name in titles}
    if not {"first", "last", "email"} <= places.keys():
        return None
    students = []
    for row in rows:
        first, last = row[places["first"]], row[places["last"]]
        ids = [row[places[kind]] for kind in ("number", "email") if kind in places]
        # A site chooses which name comes first.
        keys = set(map(_key, [first + last, last + first, *ids])) - {""}
        students.append(Student(f"{first} {last}".strip(), [row[place] for place in places.values()], keys))
    return Roster("moodle", [header[place] for place in places.values()], students)


def _key(text: str) -> str:
    """A file name loses some of a name's spaces and punctuation."""
    # A spreadsheet may have saved the id 101 as 101.0, which must not become 1010.
    text = re.sub(r"^\s*(\d+)\.0+\s*$", r"\1", text)
    return re.sub(r"[\W_]+", "", folded(text))
