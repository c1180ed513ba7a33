"""Finding a learner's answers in whatever they packed, and copying out those and nothing else."""

import hashlib
import os
import re
import tomllib
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from dojo import __version__
from dojo.cohort.packing import Package, Parts, Unreadable, open_package
from dojo.course.catalog import SETTINGS_FILE, Course
from dojo.files import MAX_BYTES
from dojo.language import tr

MOST_ANSWER_BYTES = 50_000_000
MOST_ANSWER_FILES = 2_000
# Beside the files that the course asks for, a learner may add code and the small data that it reads.
_ADDED = {".py", ".json", ".jsonl", ".toml", ".yaml", ".yml", ".md", ".txt", ".csv"}
_COURSE_FILE = re.compile(r"test_.*\.py|conftest\.py|readme(\.ja)?\.md|(module|mistakes|docstrings\.ja)\.toml")
_PLAIN_NAME = re.compile(r"[^\x00-\x1f:*?\"<>|\\]{1,80}")
_DEEPEST = 8
_WORKSPACE_FILES = ("pytest.ini", SETTINGS_FILE)


@dataclass(frozen=True)
class Answers:
    """`digest` covers all that can change a report. `problem` says why nothing could be graded."""

    digest: str
    flags: list[str]
    problem: str | None = None


def unpack_answers(course: Course, source: Path, folder: Path, only: Container[str] | None = None) -> Answers:
    """Write the answers in `source`, a folder or a zip, to the new `folder`, in the shape of `exercises/`.

    `only` names the files that are wanted, if not all are.
    """
    folder.mkdir()
    try:
        files, flags = _read(course, source)
    except Unreadable as error:
        return Answers(str(error), [], str(error))
    digest = hashlib.sha256(ascii(flags).encode())
    for name, content in sorted(files.items()):
        if only is None or name in only:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        digest.update(ascii(name).encode() + hashlib.sha256(content).digest())
    return Answers(digest.hexdigest(), flags)


def _read(course: Course, source: Path) -> tuple[dict[str, bytes], list[str]]:
    owned = {file.lower(): file for unit in course.units.values() for file in unit.files}
    with open_package(source) as package:
        top = _find_top(package, owned)
        if top is not None:
            return _answer_files(package, top, owned), [*_unsafe_entries(package), *_other_version(package, top)]
    zips = [parts for parts in package.files if parts[-1].lower().endswith(".zip")]
    if len(zips) == 1 and source.is_dir():
        # A learning platform exports a folder for each learner, with their upload in it.
        return _read(course, source.joinpath(*zips[0]))
    advice = tr("Unpack the zip that is inside it.") if zips else tr("Hand in the exercises folder.")
    raise Unreadable(" ".join([tr("It holds none of the course's answer files."), advice, *_unsafe_entries(package)]))


def _find_top(package: Package, owned: dict[str, str]) -> Parts | None:
    """The folder that stands for `exercises/`, however deep it lies and whatever it is called."""
    depths = {file.count("/") + 1 for file in owned}
    tops = {parts[:-depth] for parts in package.files for depth in depths if "/".join(parts[-depth:]).lower() in owned}

    def is_reference(top: Parts) -> bool:
        in_workspace = any((*top[:-1], name) in package.files for name in _WORKSPACE_FILES)
        return top[-1:] == ("solutions",) and (in_workspace or len(tops) > 1)

    def rank(top: Parts) -> tuple[int, bool]:
        is_exercises = bool(top) and top[-1].lower() == "exercises"
        return len(top) - is_exercises, not is_exercises

    ranked = sorted((top for top in tops if not is_reference(top)), key=lambda top: (rank(top), top))
    if len(ranked) > 1 and rank(ranked[0]) == rank(ranked[1]):
        first, second = ("/".join(top) for top in ranked[:2])
        raise Unreadable(
            tr("It holds answers in both {first} and {second}. Hand in one of them.", first=first, second=second)
        )
    return ranked[0] if ranked else None


def _answer_files(package: Package, top: Parts, owned: dict[str, str]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    size = 0
    for parts in sorted(parts for parts in package.files if parts[: len(top)] == top):
        inner = parts[len(top) :]
        spelt = "/".join(inner)
        # On Windows and macOS, BM25.py has been bm25.py all along.
        name = owned.get(spelt.lower())
        if name is None and not _is_addition(inner):
            continue
        if name in files and name != spelt:
            continue
        # One byte over the limit is enough for the checks to refuse the file as they do anywhere.
        content = files[name or spelt] = package.read(parts, MAX_BYTES + 1)
        size += len(content)
        if size > MOST_ANSWER_BYTES or len(files) > MOST_ANSWER_FILES:
            limit = tr(
                "{most_answer_files:,} files and {most_answer_bytes:,} bytes",
                most_answer_files=MOST_ANSWER_FILES,
                most_answer_bytes=MOST_ANSWER_BYTES,
            )
            raise Unreadable(tr("Its answer files are past the limit of {limit}.", limit=limit))
    folders = {str(parent) for name in [*files, *owned.values()] for parent in PurePosixPath(name).parents}
    return {name: content for name, content in files.items() if name not in folders}


def _is_addition(parts: Parts) -> bool:
    name = parts[-1].lower()
    try:
        os.fsencode("/".join(parts))
    except UnicodeEncodeError:
        return False
    plain = len(parts) <= _DEEPEST and all(map(_PLAIN_NAME.fullmatch, parts))
    return plain and parts[0] != "solutions" and Path(name).suffix in _ADDED and not _COURSE_FILE.fullmatch(name)


def _unsafe_entries(package: Package) -> list[str]:
    if not package.unsafe:
        return []
    names = ", ".join(name[:100] for name in sorted(package.unsafe)[:3])
    return [tr("Ignored {count} links or paths that point outside: {names}", count=len(package.unsafe), names=names)]


def _other_version(package: Package, top: Parts) -> list[str]:
    settings = next((p for p in [(*top, SETTINGS_FILE), (*top[:-1], SETTINGS_FILE)] if p in package.files), None)
    if settings is None:
        return []
    content = package.read(settings, MAX_BYTES)
    try:
        version = tomllib.loads(content.decode("utf-8-sig"))["course"]
    except (ValueError, KeyError, RecursionError):
        return [tr("Unknown course version: {settings_file} gives none that can be read", settings_file=SETTINGS_FILE)]
    if version == __version__:
        return []
    return [tr("Different course version: {version}, not {version2}", version=str(version)[:40], version2=__version__)]
