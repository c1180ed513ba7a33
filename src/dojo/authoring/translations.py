"""Noticing a Japanese text that is missing, or older than its English.

`solutions/<unit>/translations.json` holds a pair of hashes, English and Japanese, for each text of the unit. A
text is known by its Japanese and not by its place, so moving or inserting one changes nothing.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dojo.course.catalog import Course, Unit
from dojo.course.docstrings import docstrings, translations
from dojo.course.stubs import starter
from dojo.errors import DojoError
from dojo.files import digest, read_json, read_text, read_toml, write_json
from dojo.grading.quiz import explanations

FORMAT = 1


@dataclass(frozen=True)
class Pair:
    where: str
    en: str
    ja: str

    @property
    def hashes(self) -> str:
        """Wrapping a paragraph differently changes neither."""
        return " ".join(digest(" ".join(text.split()).encode())[:10] for text in (self.en, self.ja))


def record_path(course: Course, unit: Unit) -> Path:
    return course.solutions / unit.id / "translations.json"


def translation_faults(course: Course, unit: Unit) -> Iterator[str]:
    pairs = list(_pairs(course, unit))
    for pair in pairs:
        if not (pair.en.strip() and pair.ja.strip()):
            yield f"{pair.where} has no {'English' if pair.ja.strip() else 'Japanese'} text."
    if not (path := record_path(course, unit)).exists():
        return
    recorded = _read_record(path)
    stale = _stale(pairs, recorded)
    for pair in stale:
        yield (
            f"{pair.where}: the English has changed and the Japanese has not. Update it and run dojo stubs, "
            f"or if it is still right: dojo stubs {unit.id} --japanese-holds"
        )
    if _next_record(pairs, stale) != recorded:
        yield f"{course.shown(path)} is out of date. Run: dojo stubs {unit.id}"


def refresh_record(course: Course, unit: Unit, japanese_holds: bool) -> bool:
    """Whether it was written. A record starts, and a stale text is cleared, only on the author's word."""
    path = record_path(course, unit)
    if not (japanese_holds or path.exists()):
        return False
    before = read_text(path) if path.exists() else None
    pairs = list(_pairs(course, unit))
    stale = {} if japanese_holds else _stale(pairs, _read_record(path))
    write_json(path, {"format": FORMAT, "pairs": sorted(_next_record(pairs, stale))})
    return read_text(path) != before


def _read_record(path: Path) -> set[str]:
    stored = read_json(path)
    if not isinstance(stored, dict) or stored.get("format") != FORMAT or not isinstance(stored.get("pairs"), list):
        raise DojoError(f"{path} is not a record of format {FORMAT}. Restore it.")
    return set(map(str, stored["pairs"]))


def _stale(pairs: list[Pair], recorded: set[str]) -> dict[Pair, str]:
    """The texts whose Japanese was recorded beside an English that is gone, each with that record."""
    gone = {entry.partition(" ")[2]: entry for entry in sorted(recorded - {pair.hashes for pair in pairs})}
    new = (pair for pair in pairs if pair.hashes not in recorded)
    return {pair: gone[japanese] for pair in new if (japanese := pair.hashes.partition(" ")[2]) in gone}


def _next_record(pairs: list[Pair], stale: dict[Pair, str]) -> set[str]:
    return {stale.get(pair, pair.hashes) for pair in pairs}


def _pairs(course: Course, unit: Unit) -> Iterator[Pair]:
    if len(unit.languages) == 1:
        return
    lessons = [unit.lesson("en"), unit.lesson("ja")]
    yield Pair(course.shown(lessons[1]), *(read_text(path) if path.exists() else "" for path in lessons))
    for file in (file for file in unit.files if file.endswith(".md")):
        english, *japanese_editions = map(read_text, course.reference_files(file))
        yield Pair(f"The model answer solutions/{file}", english, "".join(japanese_editions))
    for file in (file for file in unit.files if file.endswith(".py")):
        japanese = translations(course, file)
        for name, node in docstrings(starter(course, file)):
            yield Pair(f"The docstring of {file}::{name}", ast.literal_eval(ast.unparse(node)), japanese.get(name, ""))
    for path in [*sorted(unit.folder.rglob("*.toml")), *(course.solutions / unit.id).glob(explanations.FILE_NAME)]:
        yield from _pairs_in(read_toml(path), f"{course.shown(path)}:")


def _pairs_in(value: object, where: str) -> Iterator[Pair]:
    if isinstance(value, dict):
        if value.keys() & {"en", "ja"}:
            yield Pair(where, str(value.get("en") or ""), str(value.get("ja") or ""))
        for key, child in value.items():
            yield from _pairs_in(child, f"{where}{' ' if where.endswith(':') else '.'}{key}")
    elif isinstance(value, list):
        for number, child in enumerate(value, 1):
            yield from _pairs_in(child, f"{where}[{number}]")
