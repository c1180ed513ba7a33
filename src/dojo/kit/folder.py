"""Reading a folder of documents and source code. One bad file never stops the rest."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dojo.errors import DojoError
from dojo.kit.file_documents import FileDocument, hash_file, read_file
from dojo.kit.file_types import FILE_TYPES, MAX_TEXT_BYTES
from dojo.kit.progress import Track, silently
from dojo.language import cause_of, tr, translatable

MAX_FILES = 200_000
MAX_TOTAL_TEXT = 300_000_000
# Some file systems keep times to two seconds, so a file this new could change again without its time changing.
_SETTLED_NS = 2_000_000_000
# Office keeps a lock file, whose name starts with ~$, beside each open document.
_HIDDEN = (".", "~$", "__pycache__")
_INSTALLED = ("node_modules", "site-packages")

Stamp = tuple[int, int, int]


class Reading(NamedTuple):
    """What came of one file: its document, or why there is none. A `stamp` of None is not to be trusted."""

    stamp: Stamp | None
    sha256: str
    result: FileDocument | str


@dataclass
class Folder:
    """`skipped` names each file that was left out, with the cause. `other_types` counts the rest by suffix."""

    readings: dict[str, Reading] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    other_types: Counter[str] = field(default_factory=Counter)

    @property
    def other_files(self) -> int:
        return self.other_types.total()

    @property
    def documents(self) -> list[FileDocument]:
        """In the order of their paths. Each `source` is the path inside the folder."""
        return [reading.result for reading in self.readings.values() if not isinstance(reading.result, str)]


def read_folder(path: Path, earlier: Folder | None = None, track: Track = silently) -> Folder:
    """Read every document under `path`. A file that is as it was in `earlier` is not parsed again.

    Hidden files and folders are passed over. No link is followed: what lies inside is read under its own name.
    """
    if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise DojoError(tr("{path} is not a folder.", path=path))
    folder, known, root = Folder(), earlier.readings if earlier else {}, path.resolve()
    files = _list(root, folder)
    readings = {name: known[name] for name, (_, stamp) in files.items() if name in known and known[name].stamp == stamp}
    characters = 0
    for name in track([name for name in files if name not in readings], translatable("Reading files")):
        file, stamp = files[name]
        readings[name] = reading = _read(Path(file), name, stamp, known.get(name))
        characters += 0 if isinstance(reading.result, str) else len(reading.result.text)
        _require_within_limits(root, len(files), characters)
    folder.readings = {name: readings[name] for name in files}
    folder.skipped += [reading.result for reading in folder.readings.values() if isinstance(reading.result, str)]
    return folder


def _read(path: Path, source: str, stamp: Stamp, before: Reading | None) -> Reading:
    settled = time.time_ns() - max(stamp[1:]) > _SETTLED_NS
    sha256 = ""
    try:
        sha256 = hash_file(path)
        result = before.result if before and before.sha256 == sha256 else read_file(path, source)
    except DojoError as error:
        result = str(error)
    # A file that could not even be opened is tried again next time.
    return Reading(stamp if settled and sha256 else None, sha256, result)


def _list(root: Path, folder: Folder) -> dict[str, tuple[str, Stamp]]:
    """The path and stamp of each file to read, by source. What is left out is noted in `folder`."""
    files: dict[str, tuple[str, Stamp]] = {}
    text_bytes = others = 0
    for source, entry in _walk(root, folder.skipped):
        suffix = "." + source.rpartition(".")[2].lower() if "." in entry.name else ""
        if suffix not in FILE_TYPES:
            folder.other_types[suffix] += 1
            others += 1
        elif not entry.is_file():
            folder.skipped.append(tr("{path} is not a regular file.", path=entry.path))
        else:
            try:
                stat = entry.stat()
            except OSError as error:
                folder.skipped.append(
                    tr("{path} cannot be read: {strerror}.", path=entry.path, strerror=cause_of(error))
                )
                continue
            files[source] = entry.path, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
            if stat.st_size <= FILE_TYPES[suffix].max_bytes == MAX_TEXT_BYTES:
                text_bytes += stat.st_size
        _require_within_limits(root, len(files) + others, text_bytes)
    return dict(sorted(files.items()))


def _walk(root: Path, skipped: list[str]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    waiting = [(str(root), "")]
    while waiting:
        directory, prefix = waiting.pop()
        try:
            with os.scandir(directory) as listing:
                entries = sorted((e for e in listing if not e.name.startswith(_HIDDEN)), key=lambda e: e.name)
        except OSError as error:
            skipped.append(tr("{path} cannot be read: {strerror}.", path=directory, strerror=cause_of(error)))
            continue
        for entry in entries:
            # A name that is not valid Unicode could be neither printed nor sent.
            source = prefix + entry.name.encode(errors="backslashreplace").decode()
            if not entry.is_symlink() and not entry.is_dir():
                yield source, entry
            # Folders are resolved too, because a Windows junction does not call itself a link.
            elif not Path(os.path.realpath(entry)).is_relative_to(root):
                skipped.append(tr("{path} is a link that leads outside the folder.", path=entry.path))
            elif entry.name in _INSTALLED:
                skipped.append(tr("{path} holds installed packages, not your own documents.", path=entry.path))
            elif not entry.is_symlink():
                waiting.append((entry.path, f"{source}/"))


def _require_within_limits(root: Path, files: int, text: int) -> None:
    if files > MAX_FILES:
        raise DojoError(
            tr(
                "{root} has more than the limit of {max_files:,} files. Choose a folder inside it.",
                root=root,
                max_files=MAX_FILES,
            )
        )
    if text > MAX_TOTAL_TEXT:
        raise DojoError(
            tr(
                "{root} has more than the limit of {max_total_text:,} bytes of text. Choose a smaller folder.",
                root=root,
                max_total_text=MAX_TOTAL_TEXT,
            )
        )
