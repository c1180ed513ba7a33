"""The text editor tool. Claude knows its schema already; what each command does is up to this file.

These rules hold for every command:

- `path` goes through `confine`. Whatever cannot be done raises a `ToolError` that says why, and changes nothing.
- `read_exact` and `write_exact` do the reading and writing. They refuse what is missing, too large or not UTF-8.
- A line ends at LF or CRLF and nowhere else, and the last may have no end. Lines count from 1; an empty file has none.
- An edit changes nothing else: other lines keep their own ends, and a `BOM` stays at the very start.
- Line ends that an edit adds are CRLF if the file's first line ends in CRLF, and LF otherwise.
- An edit returns a short message for the model.
"""

from collections.abc import Sequence
from pathlib import Path

from dojo.kit.exact_files import BOM, read_exact, write_exact
from dojo.kit.models import TEXT_EDITOR_NAME, TEXT_EDITOR_TYPE
from dojo.kit.tools import Tool, ToolError

from .sandbox import confine


def view(root: Path, path: str, view_range: Sequence[int] | None = None) -> str:
    """A file's lines, each as "3: text" without its own line end or a BOM, joined by LF.

    `view_range` is [first, last], both included, and the lines keep their true numbers. A `last` of -1, or past the
    end, means the end. Refuse anything but two integers, a `first` that is no line, and any other `last` below `first`.

    For a folder: the names directly in it, sorted, one to a line. The name of a folder ends in "/".
    """
    raise NotImplementedError


def create(root: Path, path: str, file_text: str) -> str:
    """Write a new file that holds exactly `file_text`, and its folders. Refuse a path that exists: there is no undo."""
    raise NotImplementedError


def str_replace(root: Path, path: str, old_str: str, new_str: str = "") -> str:
    """Replace the one occurrence of `old_str` with `new_str`. Both are plain text, and may span lines.

    The model cannot see line ends, so a line end in `old_str` matches either kind. Refuse an `old_str` that is empty,
    is absent, or could mean more than one place, even places that overlap.
    """
    raise NotImplementedError


def insert(root: Path, path: str, insert_line: int, insert_text: str) -> str:
    """Put `insert_text` after line `insert_line`. 0 is the top. Refuse a number below that or past the last line.

    The new text gets lines of its own: add a line end to it if it has none at its end, and to the line before it
    if that has none.
    """
    raise NotImplementedError


def editor_tool(root: Path) -> Tool:
    """The tool of type `TEXT_EDITOR_TYPE` and name `TEXT_EDITOR_NAME`, working in `root`. It is not `irreversible`.

    Its handler takes `command`, and the arguments of the function of that name above, as keywords. No schema checks
    them first, so raise `ToolError` for any other command, and for an argument that is missing or of the wrong type.
    True and False are not line numbers.
    """

    raise NotImplementedError
