"""The text editor tool. Claude knows its schema already; what each command does is up to this file.

These rules hold for every command:

- `path` goes through `confine`. Whatever cannot be done raises a `ToolError` that says why, and changes nothing.
- `read_exact` and `write_exact` do the reading and writing. They refuse what is missing, too large or not UTF-8.
- A line ends at LF or CRLF and nowhere else, and the last may have no end. Lines count from 1; an empty file has none.
- An edit changes nothing else: other lines keep their own ends, and a `BOM` stays at the very start.
- Line ends that an edit adds are CRLF if the file's first line ends in CRLF, and LF otherwise.
- An edit returns a short message for the model.
"""

import re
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
    # region solution
    place = confine(root, path)
    if place.is_dir():
        return "\n".join(sorted(entry.name + "/" * entry.is_dir() for entry in place.iterdir()))
    lines = _lines(read_exact(place).removeprefix(BOM))
    numbered = [f"{number}: {re.sub(_LINE_END, '', line)}" for number, line in enumerate(lines, start=1)]
    match view_range:
        case None:
            return "\n".join(numbered)
        case [bool(), _] | [_, bool()]:
            pass  # to Python a bool is an int, so the next case would take it
        case [int(first), int(last)] if 1 <= first <= len(lines) and (last == -1 or last >= first):
            return "\n".join(numbered[first - 1 : None if last == -1 else last])
    raise ToolError(f"view_range must be [first, last], counting from 1. {path} has {len(lines)} lines.")
    # endregion


def create(root: Path, path: str, file_text: str) -> str:
    """Write a new file that holds exactly `file_text`, and its folders. Refuse a path that exists: there is no undo."""
    # region solution
    place = confine(root, path)
    if place.exists():
        raise ToolError(f"{path} already exists. Change it with str_replace or insert, or choose another name.")
    write_exact(place, file_text)
    return f"Created {path}."
    # endregion


def str_replace(root: Path, path: str, old_str: str, new_str: str = "") -> str:
    """Replace the one occurrence of `old_str` with `new_str`. Both are plain text, and may span lines.

    The model cannot see line ends, so a line end in `old_str` matches either kind. Refuse an `old_str` that is empty,
    is absent, or could mean more than one place, even places that overlap.
    """
    # region solution
    place = confine(root, path)
    text = read_exact(place)
    pattern = _LINE_END.join(map(re.escape, re.split(_LINE_END, old_str)))
    # A lookahead consumes nothing, so it finds "aa" twice in "aaa".
    spans = [found.span(1) for found in re.finditer(f"(?=({pattern}))", text)] if old_str else []
    if len(spans) != 1:
        raise ToolError(f"old_str matches {len(spans)} places in {path}. View the file, and quote enough to match one.")
    start, end = spans[0]
    write_exact(place, text[:start] + _with_ends_of(text, new_str) + text[end:])
    return f"Replaced the text in {path}."
    # endregion


def insert(root: Path, path: str, insert_line: int, insert_text: str) -> str:
    """Put `insert_text` after line `insert_line`. 0 is the top. Refuse a number below that or past the last line.

    The new text gets lines of its own: add a line end to it if it has none at its end, and to the line before it
    if that has none.
    """
    # region solution
    place = confine(root, path)
    text = read_exact(place)
    mark = BOM if text.startswith(BOM) else ""
    lines = _lines(text.removeprefix(mark))
    if isinstance(insert_line, bool) or not 0 <= insert_line <= len(lines):
        raise ToolError(f"insert_line must be from 0 to {len(lines)}, the number of lines in {path}.")
    before, after = "".join(lines[:insert_line]), "".join(lines[insert_line:])
    opening = "\n" if before and not before.endswith("\n") else ""
    closing = "" if insert_text.endswith("\n") else "\n"
    write_exact(place, mark + before + _with_ends_of(text, opening + insert_text + closing) + after)
    return f"Inserted the text after line {insert_line} of {path}."
    # endregion


def editor_tool(root: Path) -> Tool:
    """The tool of type `TEXT_EDITOR_TYPE` and name `TEXT_EDITOR_NAME`, working in `root`. It is not `irreversible`.

    Its handler takes `command`, and the arguments of the function of that name above, as keywords. No schema checks
    them first, so raise `ToolError` for any other command, and for an argument that is missing or of the wrong type.
    True and False are not line numbers.
    """

    # region solution
    def run(**arguments: object) -> str:
        match {"view_range": None, "new_str": ""} | arguments:
            case {"command": "view", "path": str(path), "view_range": list() | None as view_range}:
                return view(root, path, view_range)
            case {"command": "create", "path": str(path), "file_text": str(text)}:
                return create(root, path, text)
            case {"command": "str_replace", "path": str(path), "old_str": str(old), "new_str": str(new)}:
                return str_replace(root, path, old, new)
            case {"command": "insert", "path": str(path), "insert_line": int(line), "insert_text": str(text)}:
                return insert(root, path, line, text)
        raise ToolError(
            "That is no valid command. Each takes a path: view (view_range), create (file_text), "
            "str_replace (old_str, new_str) or insert (insert_line, insert_text)."
        )

    return Tool({"type": TEXT_EDITOR_TYPE, "name": TEXT_EDITOR_NAME}, run)
    # endregion


# region solution
_LINE_END = r"(?:\r\n|(?<!\r)\n)"


def _lines(text: str) -> list[str]:
    """With their ends. `splitlines` would also cut at a form feed or U+2028, and so miscount."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _with_ends_of(text: str, addition: str) -> str:
    end = "\r\n" if re.match(r"[^\n]*\r\n", text) else "\n"
    return re.sub(_LINE_END, end, addition)


# endregion
