"""Finding a course on disk, and the modules and gates in it."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from packaging.version import InvalidVersion, Version

from dojo import __version__
from dojo.course.checks import Check, discover_checks
from dojo.course.memo import MemoForm
from dojo.errors import DojoError
from dojo.files import read_toml, read_toml_head
from dojo.language import LANGUAGES, Language, Text, edition_of, parse_language, tr, use_language

SETTINGS_FILE = "dojo.toml"


@dataclass(frozen=True)
class Unit:
    """A module or a gate: a folder of checks, and the learner's files that it owns.

    `modules` are those that lead up to a gate. `path` is the file that describes it.
    """

    id: str
    folder: Path
    title: Text
    order: int
    files: tuple[str, ...]
    modules: tuple[str, ...]
    path: Path

    @property
    def languages(self) -> list[str]:
        """A unit is written in the languages that its title has."""
        return list(self.title)

    def lesson(self, language: str) -> Path:
        """`README.md` is in English, or else in the unit's only language."""
        is_translation = language != "en" and {"en", language} <= set(self.languages)
        return self.folder / (f"README.{language}.md" if is_translation else "README.md")

    @cached_property
    def _tables(self) -> dict[str, Any]:
        return read_toml(self.path)

    @property
    def hints(self) -> dict[str, list[Text]]:
        return dict(self._tables.get("hints", {}))

    @property
    def compare(self) -> Text | None:
        """What to look for in the reference, once the module is done."""
        return self._tables.get("compare")

    @cached_property
    def memo(self) -> MemoForm | None:
        with known_keys(self.path):
            return MemoForm(**self._tables["memo"]) if "memo" in self._tables else None

    @cached_property
    def checks(self) -> list[Check]:
        return discover_checks(self.folder)

    @property
    def track_targets(self) -> set[str]:
        """The targets that differ from one track to another. A unit with none has no tracks."""
        return {target for check in self.checks for target in check.targets if "{track}" in target}


def _plain(name: str) -> str:
    """A name as it is meant, even when it was typed with a Japanese input method on."""
    return unicodedata.normalize("NFKC", name).strip().lower()


@contextmanager
def known_keys(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError) as error:
        raise DojoError(tr("{path} has a missing or unknown key: {error}.", path=path, error=error)) from None


def _read_unit(path: Path) -> Unit:
    data = read_toml_head(path)
    with known_keys(path):
        return Unit(
            id=path.parent.name,
            folder=path.parent,
            title={"en": data["title"]} if isinstance(data["title"], str) else data["title"],
            order=data.get("order", 0),
            files=tuple(data.get("files", ())),
            modules=tuple(data.get("modules", ())),
            path=path,
        )


@dataclass(frozen=True)
class Course:
    root: Path

    @property
    def exercises(self) -> Path:
        return self.root / "exercises"

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def state(self) -> Path:
        """Where progress and backups are kept."""
        return self.root / ".dojo"

    @property
    def is_workspace(self) -> bool:
        return (self.root / SETTINGS_FILE).exists()

    @cached_property
    def lang(self) -> Language:
        """DOJO_LANG, else the workspace's setting, else English."""
        if name := os.environ.get("DOJO_LANG"):
            return parse_language(name, "DOJO_LANG")
        path = self.root / SETTINGS_FILE
        return parse_language(str(read_toml(path).get("lang", "en")), f"lang in {path}") if path.exists() else "en"

    @cached_property
    def worked_out(self) -> dict[object, object]:
        """For what others derive from the course's files, and would otherwise work out for every submission."""
        return {}

    def activate(self) -> Self:
        """From now on, messages are in this course's language."""
        use_language(self.lang, self.root)
        return self

    def up_to_date(self) -> Self:
        """A workspace's checks import the engine, so they run only on the version that they came with."""
        if self.is_workspace and (version := self.version) and version < Version(__version__):
            raise DojoError(
                tr(
                    "This workspace has course {old}, and {new} is installed. Run dojo update, which keeps your work.",
                    old=version,
                    new=__version__,
                )
            )
        return self

    @property
    def version(self) -> Version | None:
        """The version that a workspace was last brought up to, if its settings name one."""
        with suppress(InvalidVersion):
            return Version(str(read_toml(self.root / SETTINGS_FILE).get("course", "")))
        return None

    @cached_property
    def chosen_gate(self) -> Unit | None:
        """The gate that `dojo init --gate` named."""
        path = self.root / SETTINGS_FILE
        name = str(read_toml(path).get("gate", "")).strip() if self.is_workspace else ""
        try:
            return self.gate(name) if name else None
        except DojoError as error:
            raise DojoError(tr("gate in {path}: {error}", path=path, error=error)) from None

    @cached_property
    def modules(self) -> dict[str, Unit]:
        return self._read_units("exercises/*/module.toml")

    @cached_property
    def gates(self) -> dict[str, Unit]:
        return self._read_units("gates/*/gate.toml")

    @property
    def units(self) -> dict[str, Unit]:
        return self.modules | self.gates

    def modules_for(self, gate: Unit | None) -> list[Unit]:
        """The modules that lead up to a gate, in order. Without a gate, all."""
        return [module for module in self.modules.values() if gate is None or module.id in gate.modules]

    def _read_units(self, pattern: str) -> dict[str, Unit]:
        units = sorted(map(_read_unit, self.root.glob(pattern)), key=lambda unit: (unit.order, unit.id))
        return {unit.id: unit for unit in units}

    def unit(self, name: str) -> Unit:
        """The module or gate that a user named: `m_2`, `M.2` and `exercises/m_2/` all do."""
        unit = self.units.get(Path(_plain(name)).name.replace(".", "_"))
        if unit is None:
            raise DojoError(
                tr("There is no module or gate {name!r}. Choose from: {units}.", name=name, units=", ".join(self.units))
            )
        return unit

    def gate(self, name: str) -> Unit:
        if _plain(name) not in self.gates:
            raise DojoError(
                tr("There is no gate {name!r}. The gates are: {gates}.", name=name, gates=", ".join(self.gates))
            )
        return self.gates[_plain(name)]

    def check(self, check_id: str) -> Check | None:
        """The check with this pytest node id, if the course has one."""
        parts = check_id.split("/")
        unit = self.units.get(parts[1]) if len(parts) > 2 else None
        return next((check for check in unit.checks if check.id == check_id), None) if unit else None

    def owner(self, file: str) -> Unit | None:
        return next((unit for unit in self.units.values() if file in unit.files), None)

    def reference_files(self, file: str) -> list[Path]:
        """The model answer for `file`, and then its Japanese edition if it has one."""
        return list(dict.fromkeys(edition_of(self.solutions / file, language) for language in LANGUAGES))

    def owner_of(self, file: str) -> Unit:
        if unit := self.owner(file):
            return unit
        raise DojoError(tr("No module of this course has the file {file}.", file=file))

    def shown(self, path: Path) -> str:
        """A path as the learner would type it at the top of the course."""
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)


def bundled_course() -> Course:
    """The course that came with the installed package; in an editable install, the checkout."""
    package = Path(__file__).resolve().parents[1]
    return Course(package / "bundled" if (package / "bundled").is_dir() else package.parents[1])


def graders_course(submissions: Path | None = None) -> Course:
    """An author's checkout, if the current folder is in one, and else the installed course.

    It is never a workspace or a part of the submissions, since a learner could have changed the checks there.
    """
    for folder in filter(_is_course, (Path.cwd(), *Path.cwd().parents)):
        is_learners = any((folder / name).exists() for name in (SETTINGS_FILE, "dojo.lock"))
        if not is_learners and not (submissions and folder.resolve().is_relative_to(submissions.resolve())):
            return Course(folder).activate()
    return bundled_course().activate()


def _is_course(folder: Path) -> bool:
    return all((folder / name).exists() for name in ("pytest.ini", "exercises", "solutions"))


def find_course() -> Course:
    """The course that the current folder is in, ready to run."""
    return locate_course().up_to_date()


def locate_course() -> Course:
    here = Path.cwd()
    for folder in (here, *here.parents):
        if _is_course(folder):
            return Course(folder).activate()
    raise DojoError(tr("{here} is not inside a dojo workspace. Make one with: dojo init DIR", here=here))
