"""One file as a `Document` that knows where it came from."""

import hashlib
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from dojo.files import read_bytes
from dojo.kit.documents import Document
from dojo.kit.file_types import Layout, read_parts, type_of

PAGE_BREAK = "\n\n"


@dataclass(frozen=True, slots=True)
class FileDocument(Document):
    """`text` is the file as Python reads it: without a BOM, and with each line end as one character.

    A PDF's text is that of its pages with a blank line between them, and `page_starts` says where each begins.
    Slides and sheets count as pages. A Word or HTML file becomes Markdown, and a table has a line for each row.
    `sha256` is the hash of the file's bytes.
    """

    path: str
    sha256: str
    page_starts: tuple[int, ...] = ()

    @property
    def layout(self) -> Layout:
        return type_of(self.path).layout

    def page_at(self, offset: int) -> int | None:
        """The page, from 1, that holds the character at `offset`. None if the file has no pages."""
        return bisect_right(self.page_starts, offset) or None


def hash_file(path: Path) -> str:
    return hashlib.sha256(read_bytes(path, type_of(path).max_bytes)).hexdigest()


def read_file(path: Path, source: str | None = None) -> FileDocument:
    """Raises DojoError, with the file and the cause, if no text can be had from it."""
    source, sha256 = source or path.name, hash_file(path)
    file_type = type_of(path)
    parts = read_parts(path, file_type)
    has_pages = len(parts) > 1 or file_type.layout in (Layout.PAGES, Layout.SLIDES)
    starts = accumulate((len(part) + len(PAGE_BREAK) for part in parts[:-1]), initial=0) if has_pages else ()
    return FileDocument(source, PAGE_BREAK.join(parts), str(path), sha256, tuple(starts))
