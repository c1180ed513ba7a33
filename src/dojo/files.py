"""Reading and writing files, with errors that name the file."""

import codecs
import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from dojo.errors import DojoError
from dojo.language import cause_of, tr, tr_within, translatable

MAX_BYTES = 2_000_000
MAX_JSON_BYTES = 50_000_000
# What tomllib says of the commonest slips.
_TOML_TEXTS = (
    translatable("Invalid value"),
    translatable("Invalid statement"),
    translatable("Expected newline or end of document after a statement"),
    translatable("Expected '=' after a key in a key/value pair"),
    translatable("Cannot overwrite a value"),
    translatable("Illegal character {character}"),
    translatable("Unterminated string"),
    translatable("Unescaped '\\' in a string"),
    translatable(" (at line {line}, column {column})"),
    translatable(" (at end of document)"),
)


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if path.stat().st_size > max_bytes:
            raise DojoError(
                tr("{path} is larger than the limit of {max_bytes:,} bytes.", path=path, max_bytes=max_bytes)
            )
        return path.read_bytes()
    except OSError as error:
        raise DojoError(tr("{path} cannot be read: {strerror}.", path=path, strerror=cause_of(error))) from None


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    try:
        return read_bytes(path, max_bytes).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        if path.suffix.lower() == ".csv":
            message = tr(
                "{path}:{line} is not UTF-8 text. "
                'Excel saves a plain "CSV" in the system\'s own encoding, '
                'such as Shift_JIS. Choose Save As, and then "CSV UTF-8".',
                path=path,
                line=line,
            )
        else:
            message = tr("{path}:{line} is not UTF-8 text. Save the file as UTF-8.", path=path, line=line)
        raise DojoError(message) from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        lines = [tr("{path} is not valid TOML: {error}.", path=path, error=tr_within(str(error), _TOML_TEXTS))]
        place = re.search(r"line (\d+), column (\d+)\)$", str(error))
        if place and not (found := text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]).isascii():
            lines.append(
                tr('{found!r} cannot stand outside "quotes". Type digits, spaces and quotes half-width.', found=found)
            )
        raise DojoError("\n".join(lines)) from None


def read_toml_head(path: Path) -> dict[str, Any]:
    """The keys above the first table, if a title is among them. Every run needs those, and the rest is far longer."""
    with suppress(tomllib.TOMLDecodeError):
        head = tomllib.loads(read_text(path).partition("\n[")[0])
        if "title" in head:
            return head
    return read_toml(path)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path, MAX_JSON_BYTES))
    except json.JSONDecodeError as error:
        raise DojoError(
            tr("{path}:{lineno} is not valid JSON: {msg}.", path=path, lineno=error.lineno, msg=error.msg)
        ) from None
    except (ValueError, RecursionError) as error:
        raise DojoError(tr("{path} is not usable JSON: {error}.", path=path, error=error)) from None


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if the block ends well. An interrupted run loses nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.parent / f".{os.urandom(8).hex()}.tmp"
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    try:
        with draft_of(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise DojoError(tr("{path} cannot be written: {strerror}.", path=path, strerror=cause_of(error))) from None


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_json(path: Path, data: object) -> None:
    write_text(path, json.dumps(data, ensure_ascii=False, indent=2) + "\n")


def digest(content: bytes) -> str:
    """The same after an editor or git has changed only the line ends or the byte order mark."""
    plain = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip()
    return hashlib.sha256(plain).hexdigest()[:16]
