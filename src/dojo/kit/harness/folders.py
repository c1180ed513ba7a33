"""Writing, reading and hashing small folders of text files."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path


def sha256(text: str) -> str:
    """Return the SHA-256 hash of a text, in hexadecimal."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def write_files(folder: Path, files: Mapping[str, str]) -> Path:
    """Write each text under its relative path, leaving other files as they are. Returns `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    made = {folder}
    for name, text in files.items():
        path = folder / name
        if path.parent not in made:
            path.parent.mkdir(parents=True, exist_ok=True)
            made.add(path.parent)
        path.write_text(text, encoding="utf-8", newline="\n")
    return folder


def read_files(folder: Path) -> dict[str, str]:
    """Return the text of every file at any depth, by its relative path with `/`. A missing folder gives an
    empty dict.
    """
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: paths[name].read_text(encoding="utf-8", errors="surrogateescape") for name in sorted(paths)}


def files_sha256(files: Mapping[str, str]) -> str:
    return sha256(json.dumps(dict(files), sort_keys=True))


def folder_sha256(folder: Path) -> str:
    """One hash of every file's name and text. It does not depend on the machine, the place or line ends."""
    return files_sha256(read_files(folder))
