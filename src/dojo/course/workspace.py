"""Laying out a learner's workspace, and keeping a copy of whatever is about to be overwritten."""

import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from dojo import __version__
from dojo.course.catalog import SETTINGS_FILE, Course
from dojo.course.implementation import RESULTS_FOLDER
from dojo.course.stubs import starters
from dojo.errors import DojoError
from dojo.files import read_text
from dojo.language import Language

_FOLDERS = ("exercises", "solutions", "gates", "cassettes")
_NEVER_COPIED = ("cassettes/live/", f"exercises/{RESULTS_FOLDER}/")
_GITIGNORE = "__pycache__/\n.benchmarks/\n.dojo/\n.pytest_cache/\n.venv/\ncassettes/live/\n"


def workspace_files(course: Course, lang: Language) -> dict[str, bytes]:
    """Everything in a new workspace, by path."""
    generated = {f"exercises/{file}": text for file, text in starters(course, course.units.values(), lang)}
    generated["pytest.ini"] = read_text(course.root / "pytest.ini").replace("paths = tests", "paths = exercises")
    generated[".gitignore"] = _GITIGNORE
    generated[SETTINGS_FILE] = f'format = 1\ncourse = "{__version__}"\nlang = "{lang}"\n'
    return dict(_course_files(course)) | {name: text.encode() for name, text in generated.items()}


def _course_files(course: Course) -> Iterator[tuple[str, bytes]]:
    paths = (path for folder in _FOLDERS for path in (course.root / folder).rglob("*"))
    for path in (course.root / "conftest.py", *paths):
        name = path.relative_to(course.root).as_posix()
        if path.is_file() and "__pycache__" not in path.parts and not name.startswith(_NEVER_COPIED):
            yield name, path.read_bytes()


def create_workspace(course: Course, folder: Path, lang: Language) -> Course:
    files = workspace_files(course, lang)
    if taken := sorted({Path(name).parts[0] for name in files if (folder / Path(name).parts[0]).exists()}):
        raise DojoError(f"{folder} already has {', '.join(taken)}. Nothing was changed; choose a new folder.")
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise DojoError(f"{error.filename} cannot be written: {error.strerror}.") from None
    return Course(folder.resolve())


def back_up(course: Course, paths: Sequence[Path]) -> Path:
    """Copy files of the course to a new folder, and return it."""
    (course.state / "backups").mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=course.state / "backups"))
    for path in paths:
        copy = folder / path.relative_to(course.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)
    return folder
