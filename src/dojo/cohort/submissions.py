"""Telling which entries of a folder are submissions, and what each is called."""

import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dojo.errors import DojoError
from dojo.language import cause_of, tr

MOST_SUBMISSIONS = 100_000
# Only a zip can be opened. The others are listed so that whoever sent one gets a row, and a reason.
_ARCHIVES = {".zip", ".7z", ".rar", ".tar", ".gz", ".tgz", ".xz", ".bz2", ".lzh"}
_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Submission:
    """`stem` names its report and its review. It is spelt as the file system wants; `name` is for people."""

    path: Path
    stem: str

    @property
    def name(self) -> str:
        return legible(self.stem)


def legible(file_name: str) -> str:
    """The same on any system and in any locale. macOS stores が as two characters."""
    return unicodedata.normalize("NFC", os.fsencode(file_name).decode(errors="backslashreplace"))


def is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _LITTER


def find_submissions(folder: Path, own: Sequence[Path]) -> tuple[list[Submission], list[Path]]:
    """The submissions, and the entries that are none. `own` are the grader's folders, which may lie among them."""
    try:
        entries = sorted(path for path in folder.iterdir() if not is_litter(path.name) and path.resolve() not in own)
    except OSError as error:
        raise DojoError(
            tr(
                "{folder} cannot be read as a folder of submissions: {strerror}.",
                folder=folder,
                strerror=cause_of(error),
            )
        ) from None
    stems = {
        path: path.name if path.is_dir() else path.stem
        for path in entries
        if path.is_dir() or path.suffix.lower() in _ARCHIVES
    }
    if not stems:
        raise DojoError(
            tr("{folder} holds no submission. It should have one folder or zip for each learner.", folder=folder)
        )
    if len(stems) > MOST_SUBMISSIONS:
        raise DojoError(
            tr(
                "{folder} holds more than the limit of {most_submissions:,} submissions.",
                folder=folder,
                most_submissions=MOST_SUBMISSIONS,
            )
        )
    return list(map(Submission, stems, _distinct(stems))), [path for path in entries if path not in stems]


def _distinct(stems: dict[Path, str]) -> list[str]:
    """`ann/` and `Ann.zip` must not share a report, even where the disk ignores case."""
    uses = Counter(legible(stem).casefold() for stem in stems.values())
    names: list[str] = []
    taken: set[str] = set()
    for path, stem in stems.items():
        name = unicodedata.normalize("NFC", stem if uses[legible(stem).casefold()] == 1 else path.name)
        while legible(name).casefold() in taken:
            name += "~"
        taken.add(legible(name).casefold())
        names.append(name)
    return names
