"""Keeping each catalogue in step with the messages in the code beside it.

A message's English is its key, so one that is reworded shows up as missing.
"""

import ast
import io
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Formatter
from typing import IO, Any

from babel.messages import Catalog, extract, pofile

from dojo.authoring.kit_reference import KIT, kit_docstrings
from dojo.course.catalog import Course, Unit
from dojo.course.mistakes import mistakes_of
from dojo.files import read_text, write_bytes
from dojo.language import CATALOGUE, ENGINE

_KEYWORDS = {"tr": None, "tr_in": (2,), "translatable": None}
_HEADER = b'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n'


def _python_calls(source: IO[bytes], keywords: Container[str], *_: object, **__: object) -> Iterator[Any]:
    """An extractor for Babel, whose own does not look inside f-strings on Python 3.11."""
    for node in ast.walk(ast.parse(source.read())):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in keywords:
            literals = tuple(item.value if isinstance(item, ast.Constant) else None for item in node.args)
            yield node.lineno, node.func.id, literals, []
        # The help of an option, the docstring of a command and the docstring of a check are shown to users too.
        if isinstance(node, ast.keyword) and node.arg == "help" and isinstance(node.value, ast.Constant):
            yield node.lineno, "tr", (node.value.value,), []
        if isinstance(node, ast.FunctionDef) and (text := ast.get_docstring(node)):
            if node.name.startswith("test_"):
                yield node.lineno, "tr", (" ".join(text.split()),), []
            elif any("command(" in ast.unparse(decorator) for decorator in node.decorator_list):
                yield node.lineno, "tr", (text,), []


@dataclass(frozen=True)
class Catalogue:
    """The Japanese of the messages in the files of `folder` that match `pattern`."""

    folder: Path
    pattern: str = "**/*"
    symptoms: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return self.folder / CATALOGUE

    def messages(self) -> list[str]:
        found = kit_docstrings() if self.folder == KIT else set(self.symptoms)
        for path in self.folder.glob(self.pattern):
            if path.suffix in (".py", ".html"):
                method: Any = _python_calls if path.suffix == ".py" else "jinja2.ext:babel_extract"
                source = io.BytesIO(read_text(path).encode())
                found |= {str(message) for _, message, _, _ in extract.extract(method, source, _KEYWORDS)}
        return sorted(found)

    def japanese(self) -> dict[str, str]:
        entries = pofile.read_po(io.StringIO(read_text(self.path))) if self.path.exists() else Catalog()
        return {str(entry.id): str(entry.string) for entry in entries if entry.id and entry.string}

    def save(self, japanese: dict[str, str]) -> None:
        """Sorted, unwrapped and without line numbers, so that a change to the code changes few lines here."""
        entries = Catalog()
        for message in self.messages():
            entries.add(message, japanese.get(message, "")).flags.clear()
        content = io.BytesIO()
        pofile.write_po(content, entries, width=0, omit_header=True)
        if len(entries):
            write_bytes(self.path, _HEADER + content.getvalue().rstrip() + b"\n")
        else:
            self.path.unlink(missing_ok=True)


def engine_catalogues() -> list[Catalogue]:
    packages = sorted(marker.parent for marker in ENGINE.glob("*/__init__.py"))
    return [Catalogue(ENGINE, "*.py"), *map(Catalogue, packages)]


def japanese_in(catalogues: Iterable[Catalogue]) -> dict[str, str]:
    """As the catalogues have it now. `tr` keeps what it read first."""
    known: dict[str, str] = {}
    for catalogue in catalogues:
        known |= catalogue.japanese()
    return known


def unit_catalogues(course: Course, units: Iterable[Unit]) -> list[Catalogue]:
    bilingual = (unit for unit in units if "ja" in unit.languages and "en" in unit.languages)
    return [Catalogue(unit.folder, symptoms=_shown_symptoms(course, unit)) for unit in bilingual]


def _shown_symptoms(course: Course, unit: Unit) -> tuple[str, ...]:
    """A learner is told of a planted mistake when their attack misses it, and so only of one that a check names."""
    checks = "".join(map(read_text, unit.folder.glob("test_*.py")))
    return tuple(mistake.symptom for name, mistake in mistakes_of(course, unit.id).items() if f'"{name}"' in checks)


def refresh_catalogues(chosen: Iterable[Catalogue], every: Iterable[Catalogue]) -> Iterator[Path]:
    """Add the new messages and drop the unused ones, and yield each file that changed.

    A message that moved, or that another catalogue has too, takes its Japanese from there.
    """
    known = japanese_in(every)
    for catalogue in chosen:
        before = catalogue.path.exists() and read_text(catalogue.path)
        catalogue.save(known | catalogue.japanese())
        if before != (catalogue.path.exists() and read_text(catalogue.path)):
            yield catalogue.path


def message_faults(catalogues: Iterable[Catalogue]) -> Iterator[str]:
    first_seen: dict[str, tuple[str, str]] = {}
    for catalogue in catalogues:
        where, japanese = f"{catalogue.folder.name}/{CATALOGUE}", catalogue.japanese()
        for message in catalogue.messages():
            if message not in japanese:
                yield f"{where}: {message!r} has no Japanese text. Run dojo stubs, and fill in its msgstr."
                continue
            if _placeholders(japanese[message]) != _placeholders(message):
                yield f"{where}: {message!r} and its Japanese have different placeholders."
            # Which of two wordings is shown would depend on the order of the catalogues.
            text, other = first_seen.setdefault(message, (japanese[message], where))
            if text != japanese[message]:
                yield f"{where}: {message!r} has a different Japanese text in {other}."


def _placeholders(text: str) -> set[tuple[str | None, ...]] | None:
    try:
        return {tuple(field) for _, *field in Formatter().parse(text) if field[0] is not None}
    except ValueError:
        return None
