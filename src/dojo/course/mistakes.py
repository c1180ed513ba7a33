"""Planted mistakes: small named edits to the reference, from `solutions/<unit>/mistakes.toml`."""

from dataclasses import dataclass

from dojo.course.catalog import Course, known_keys
from dojo.errors import DojoError
from dojo.files import read_text, read_toml
from dojo.language import tr


@dataclass(frozen=True)
class Mistake:
    """`edits` are pairs of old and new text in `file`. `caught_by` names the check that must fail."""

    unit: str
    name: str
    file: str
    symptom: str
    caught_by: str
    edits: list[list[str]]

    @property
    def id(self) -> str:
        return f"{self.unit}/{self.name}"

    def planted(self, course: Course) -> str:
        """The reference's `file` with this mistake in it."""
        text = read_text(course.solutions / self.file)
        for old, new in self.edits:
            if (count := text.count(old)) != 1:
                raise DojoError(
                    tr(
                        "Mistake {id}: {old!r} occurs {count} times in solutions/{file}.",
                        id=self.id,
                        old=old,
                        count=count,
                        file=self.file,
                    )
                )
            text = text.replace(old, new)
        return text


def mistakes_of(course: Course, unit: str) -> dict[str, Mistake]:
    path = course.solutions / unit / "mistakes.toml"
    if not path.exists():
        return {}
    with known_keys(path):
        return {name: Mistake(unit, name, **fields) for name, fields in read_toml(path).items()}


def find_mistake(course: Course, mistake_id: str) -> Mistake:
    unit, _, name = mistake_id.partition("/")
    if mistake := mistakes_of(course, unit).get(name):
        return mistake
    raise DojoError(
        tr(
            "There is no planted mistake {mistake_id!r}. See solutions/{unit}/mistakes.toml.",
            mistake_id=mistake_id,
            unit=unit,
        )
    )
