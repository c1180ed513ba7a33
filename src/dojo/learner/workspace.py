"""Laying out a learner's workspace, and keeping a copy of whatever is about to be overwritten."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dojo import __version__
from dojo.course.catalog import SETTINGS_FILE, Course, Unit
from dojo.course.implementation import RESULTS_FOLDER
from dojo.course.stubs import starters
from dojo.errors import DojoError
from dojo.files import digest, read_text, write_bytes, write_text
from dojo.language import Language, cause_of, tr
from dojo.learner.manifest import MANIFEST_FILE, Manifest, signatures
from dojo.learner.workflow import TEMPLATES, workflow

_FOLDERS = ("exercises", "solutions", "gates", "cassettes")
_NEVER_COPIED = ("cassettes/live/", f"exercises/{RESULTS_FOLDER}/")
_GITIGNORE = "__pycache__/\n.benchmarks/\n.dojo/\n.env\n.pytest_cache/\n.venv/\ncassettes/live/\nreport.html\n"
_SETTINGS = {
    ".gitattributes": "gitattributes",
    ".devcontainer/devcontainer.json": "devcontainer.json",
    ".vscode/settings.json": "vscode-settings.json",
    ".vscode/launch.json": "vscode-launch.json",
}
# A folder that has one of these already keeps its own.
_OPTIONAL = {"README.md", "mypy.ini", *_SETTINGS}


@dataclass(frozen=True)
class Layout:
    """What a workspace is given, by path. The learner may edit `starters`; the rest belongs to the course."""

    files: dict[str, bytes]
    starters: frozenset[str]

    def manifest(self) -> Manifest:
        return Manifest(
            {name: [digest(content)] for name, content in sorted(self.files.items())},
            {name: signatures(name, self.files[name]) for name in sorted(self.starters)},
        )


def lay_out(course: Course, lang: Language, gate: Unit | None) -> Layout:
    gates = [gate.id] if gate else list(course.gates)
    first = next((module.id for module in course.modules_for(gate)), "")
    editable = {f"exercises/{file}": text for file, text in starters(course, course.units.values(), lang)}
    editable["README.md"] = read_text(TEMPLATES / f"README.{lang}.md").format(first=first, gate=next(iter(gates), ""))
    editable[".gitignore"] = _GITIGNORE
    editable |= {name: read_text(TEMPLATES / template) for name, template in _SETTINGS.items()}
    editable["mypy.ini"] = read_text(TEMPLATES / "mypy.ini").format(modules=",\n    ".join(_step_modules(course)))
    editable[".github/workflows/gate.yml"] = workflow(gates)
    config = read_text(course.root / "pytest.ini").replace("paths = tests", "paths = exercises")
    generated = {name: text.encode() for name, text in {**editable, "pytest.ini": config}.items()}
    return Layout(dict(_course_files(course)) | generated, frozenset(editable))


def _step_modules(course: Course) -> Iterator[str]:
    for module in course.modules.values():
        for file in module.files:
            if file.endswith(".py") and file[0].isdigit():
                yield "exercises." + file.removesuffix(".py").replace("/", ".")


def _course_files(course: Course) -> Iterator[tuple[str, bytes]]:
    paths = (path for folder in _FOLDERS for path in (course.root / folder).rglob("*"))
    for path in (course.root / "conftest.py", *paths):
        name = path.relative_to(course.root).as_posix()
        if path.is_file() and "__pycache__" not in path.parts and not name.startswith(_NEVER_COPIED):
            yield name, path.read_bytes()


def create_workspace(course: Course, folder: Path, lang: Language, gate: Unit | None = None) -> Course:
    layout = lay_out(course, lang, gate)
    needed = {
        name if name in layout.starters and name.startswith(".") else Path(name).parts[0] for name in layout.files
    }
    needed = needed - _OPTIONAL | {SETTINGS_FILE, MANIFEST_FILE}
    if taken := sorted(name for name in needed if os.path.lexists(folder / name)):
        advice = tr("run dojo update in it") if SETTINGS_FILE in taken else tr("choose a new folder")
        raise DojoError(
            tr(
                "{folder} already has {taken}. Nothing was changed; {advice}.",
                folder=folder,
                taken=", ".join(taken),
                advice=advice,
            )
        )
    for name, content in layout.files.items():
        # A new repository often has a README of its own.
        if not os.path.lexists(folder / name):
            write_bytes(folder / name, content)
    layout.manifest().save(folder)
    settings = f'format = 1\ncourse = "{__version__}"\nlang = "{lang}"\n'
    write_text(folder / SETTINGS_FILE, settings + (f'gate = "{gate.id}"\n' if gate else ""))
    return Course(folder.resolve())


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DojoError(f"{error.filename2 or error.filename}: {cause_of(error)}.") from None


@file_errors()
def back_up(course: Course, paths: Sequence[Path]) -> Path:
    """Copy files of the course to a new folder, and return it."""
    (course.state / "backups").mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=course.state / "backups"))
    for path in paths:
        copy = folder / path.relative_to(course.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)
    return folder
