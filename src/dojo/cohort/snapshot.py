"""A copy of the course alone, for submissions to read.

The folder that it comes from may also hold the grader's own answers, keys, or the submissions themselves.
"""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import dojo
from dojo.course.catalog import SETTINGS_FILE, Course


def take_snapshot(course: Course, folder: Path, private: Sequence[Path]) -> Course:
    answers = [course.exercises / file for unit in course.units.values() for file in unit.files]
    left_out = {*private, *answers, course.root / "cassettes" / "live"}
    sources = [course.root / name for name in ("pytest.ini", SETTINGS_FILE, "solutions", "gates", "cassettes")]
    for path in files_under([*sources, *(module.folder for module in course.modules.values())], left_out):
        copy = folder / path.relative_to(course.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return Course(folder)


def digest_of(snapshot: Course) -> str:
    """A hash of all that decides a result, dojo's own code included. Lessons decide none."""
    package = Path(dojo.__file__).parent
    digest = hashlib.sha256()
    for root in (snapshot.root, package):
        for path in files_under([root], {package / "bundled", snapshot.root / SETTINGS_FILE}):
            if not path.name.startswith("README"):
                name = path.relative_to(root).as_posix()
                digest.update(ascii(name).encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def files_under(paths: Iterable[Path], left_out: set[Path]) -> Iterator[Path]:
    for path in paths:
        if path in left_out or path.name == "__pycache__" or path.name.startswith("."):
            continue
        if path.is_dir():
            yield from files_under(sorted(path.iterdir()), left_out)
        elif path.is_file():
            yield path
