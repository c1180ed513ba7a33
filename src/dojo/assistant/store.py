"""Keeping what was worked out from a folder until the next run.

The indexes are the learner's own objects, of any design, so they are pickled. A pickle can run code: these live in a
private folder of the user's cache, never beside the documents, and one that belongs to anyone else is not opened.
"""

import contextlib
import hashlib
import itertools
import mmap
import os
import pickle
import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

from dojo import __version__
from dojo.course.tree import PREFIX, Tree
from dojo.files import draft_of
from dojo.kit.embedders.cache import cache_folder
from dojo.kit.file_documents import FileDocument

# Raise this whenever reading, cutting or indexing would give another result.
FORMAT = 4
_WORD = 8


class Store:
    """One value under each name. A value is given back only for the key that it was saved with."""

    def __init__(self, documents: Path, tree: Tree) -> None:
        self.folder = cache_folder() / "folders" / hashlib.sha256(os.fsencode(documents)).hexdigest()[:16]
        self.failure: str | None = None
        self._tree = tree

    def load(self, name: str, key: str = "") -> Any:
        # A file that is missing, cut short or written by other code can fail in any way. It is only a cache.
        with contextlib.suppress(Exception), (self.folder / name).open("rb") as file:
            is_ours = sys.platform == "win32" or os.fstat(file.fileno()).st_uid == os.getuid()
            if is_ours and file.readline() == _header(key):
                # Arrays are mapped and not read, so a search touches only the rows of its own terms.
                mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
                start, buffers = file.tell(), []
                while size := int.from_bytes(mapped[start : start + _WORD]):
                    first = _aligned(start + _WORD)
                    buffers.append(mapped[first : first + size - 1])
                    start = first + size - 1
                file.seek(start + _WORD)
                return _Unpickler(file, self._tree, buffers).load()
        return None

    def save(self, name: str, value: object, key: str = "") -> None:
        """Write the whole value or nothing. If that fails, `failure` says why, and the run goes on."""
        try:
            for folder in (cache_folder(), self.folder):
                folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with draft_of(self.folder / name) as draft, draft.open("wb") as file:
                file.write(_header(key))
                _dump(value, file)
        except Exception as error:
            self.failure = str(error)


def _dump(value: object, file: IO[bytes]) -> None:
    """Each array's bytes, after their count plus one. Then a count of 0, and the pickle of all the rest."""

    def write_array(buffer: pickle.PickleBuffer) -> None:
        file.write((buffer.raw().nbytes + 1).to_bytes(_WORD))
        file.seek(_aligned(file.tell()))
        file.write(buffer.raw())

    with tempfile.TemporaryFile(dir=Path(file.name).parent) as rest:
        _Pickler(rest, protocol=5, buffer_callback=write_array).dump(value)
        file.write(bytes(_WORD))
        rest.seek(0)
        shutil.copyfileobj(rest, file)


def _aligned(offset: int) -> int:
    return offset + -offset % 64


def _header(key: str) -> bytes:
    return f"dojo {__version__} format {FORMAT} {sys.implementation.cache_tag} {key}\n".encode()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        # From Python 3.14 a counter cannot pickle itself, and only its repr tells where it stands.
        if isinstance(value, itertools.count):
            return itertools.count, tuple(map(int, repr(value).removeprefix("count(")[:-1].split(",")))
        # A frozen dataclass is rebuilt several times faster by calling it than by pickle's own way.
        if isinstance(value, FileDocument):
            return FileDocument, tuple(getattr(value, name) for name in FileDocument.__match_args__)
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    """A tree's package has another name in each run, so the capstone's classes are looked up in today's."""

    def __init__(self, file: IO[bytes], tree: Tree, buffers: list[memoryview]) -> None:
        super().__init__(file, buffers=buffers)
        self._tree = tree

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(PREFIX):
            module = self._tree.load("/".join(module.split(".")[1:]) + ".py").__name__
        return super().find_class(module, name)
