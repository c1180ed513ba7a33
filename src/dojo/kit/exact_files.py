"""Reading and writing text files for a tool that edits them. Line ends and a byte order mark are kept as they are.

These functions accept any path, so check the path first. Every failure raises `ToolError`.
"""

import os
import shutil
from pathlib import Path
from typing import Final

from dojo.files import draft_of
from dojo.kit.tools import ToolError

BOM: Final = "\ufeff"
MAX_FILE_BYTES: Final = 500_000


def read_exact(path: Path) -> str:
    """The text of a UTF-8 file of at most `MAX_FILE_BYTES`."""
    try:
        if not path.is_file():
            raise ToolError(f"There is no file called {path.name}. View its folder to see what is there.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ToolError(f"{path.name} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise ToolError(f"{path.name} is not UTF-8 text, so it cannot be opened.") from None
    except OSError as error:
        raise ToolError(f"{path.name} cannot be read: {error.strerror}.") from None


def write_exact(path: Path, text: str) -> None:
    """Write all of the text or none of it. Missing folders are made, and a file keeps its permissions."""
    try:
        content = text.encode()
    except UnicodeEncodeError:
        raise ToolError("The text holds half of a surrogate pair, which UTF-8 cannot store.") from None
    if len(content) > MAX_FILE_BYTES:
        raise ToolError(f"{path.name} would be larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    try:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise ToolError(f"{path.name} is not a file that may be written.")
        with draft_of(path) as draft:
            draft.write_bytes(content)
            if path.exists():
                shutil.copymode(path, draft)
    except OSError as error:
        raise ToolError(f"{path.name} cannot be written: {error.strerror}.") from None
