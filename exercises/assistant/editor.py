"""The text editor tool. Claude already knows its commands, and this file carries them out.

In every command, `root` is the sandbox folder and `path` is what the model wrote. These rules
apply to all of them:

- Pass `path` through `confine`.
- If a command cannot be carried out, change nothing and raise a `ToolError` that says why.
- Read with `read_exact` and write with `write_exact`. They refuse a file that is missing, too
  large or not UTF-8.
- Only LF or CRLF ends a line, and the last line may have no line end. Lines count from 1, and an
  empty file has none.
- An edit changes nothing else. Other lines keep their own line ends, and a `BOM` (byte order
  mark) stays at the very start of the file.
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
    """Return the numbered lines of a file, or the names in a folder.

    For a file, write each line as "3: text", without its line end or a BOM, and join the lines
    with LF. `view_range` is `[first, last]`, and selects those lines and the ones between them.

    - The lines keep their true numbers.
    - A `last` of -1, or past the end, means the end of the file.
    - Refuse a range that is not two integers, a `first` that is not a line of the file, and a
      `last` below `first` other than -1.

    For a folder, return the names directly in it, sorted, one to a line. Add "/" to the name of a
    folder. A name that is not valid UTF-8 cannot be sent to the API, so list it with the bad
    characters replaced or escaped.

    Show every selected line and every name, however many there are, including names that start with
    a dot.
    """
    raise NotImplementedError


def create(root: Path, path: str, file_text: str) -> str:
    """Write a new file that holds exactly `file_text`, creating its folders if needed.

    Refuse a path that already exists, because overwriting cannot be undone.

    An empty file exists too.
    """
    raise NotImplementedError


def str_replace(root: Path, path: str, old_str: str, new_str: str = "") -> str:
    """Replace the one occurrence of `old_str` in the file with `new_str`.

    - Both are plain text, not patterns, and may span several lines.
    - The model cannot see line ends, so a line end in `old_str` matches both LF and CRLF.
    - Refuse an `old_str` that is empty, is not found, or matches more than one place. Matches that
      overlap count too: "aa" matches two places in "aaa".
    - The file keeps its BOM even if `old_str` includes it.
    """
    raise NotImplementedError


def insert(root: Path, path: str, insert_line: int, insert_text: str) -> str:
    """Insert `insert_text` after line number `insert_line`, where 0 means the top of the file.

    Refuse a number below 0 or past the last line. The new text must be on lines of its own, so
    add a line end to it if it lacks one, and to the line before it if that lacks one. So an empty
    `insert_text` inserts one blank line.
    """
    raise NotImplementedError


def editor_tool(root: Path) -> Tool:
    """Return the text editor `Tool`, working in the folder `root`. It is not `irreversible`.

    Its definition has the type `TEXT_EDITOR_TYPE` and the name `TEXT_EDITOR_NAME`. Its handler
    takes keyword arguments: `command`, which names one of the four functions above, and that
    function's arguments other than `root`.

    No schema checks these arguments first. Raise `ToolError` for an unknown command, and for an
    argument that is missing or has the wrong type. True and False are not line numbers.
    """

    raise NotImplementedError
