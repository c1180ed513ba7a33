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

import re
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
    # region solution
    place = confine(root, path)
    if place.is_dir():
        return _list_folder(place)

    # Number the lines before slicing, so that a range keeps the true numbers.
    lines = _lines(read_exact(place).removeprefix(BOM))
    numbered = []
    for number, line in enumerate(lines, start=1):
        numbered.append(f"{number}: {re.sub(_LINE_END, '', line)}")
    if view_range is None:
        return "\n".join(numbered)

    # isinstance would accept True as an int.
    if len(view_range) == 2 and all(type(number) is int for number in view_range):
        first, last = view_range
        if last == -1:
            last = len(lines)
        if 1 <= first <= len(lines) and first <= last:
            return "\n".join(numbered[first - 1 : last])
    raise ToolError(f"view_range must be [first, last], counting from 1. {path} has {len(lines)} lines.")
    # endregion


def create(root: Path, path: str, file_text: str) -> str:
    """Write a new file that holds exactly `file_text`, creating its folders if needed.

    Refuse a path that already exists, because overwriting cannot be undone.

    An empty file exists too.
    """
    # region solution
    place = confine(root, path)
    if place.exists():
        raise ToolError(f"{path} already exists. Change it with str_replace or insert, or choose another name.")
    write_exact(place, file_text)
    return f"Created {path}."
    # endregion


def str_replace(root: Path, path: str, old_str: str, new_str: str = "") -> str:
    """Replace the one occurrence of `old_str` in the file with `new_str`.

    - Both are plain text, not patterns, and may span several lines.
    - The model cannot see line ends, so a line end in `old_str` matches both LF and CRLF.
    - Refuse an `old_str` that is empty, is not found, or matches more than one place. Matches that
      overlap count too: "aa" matches two places in "aaa".
    - The file keeps its BOM even if `old_str` includes it.
    """
    # region solution
    place = confine(root, path)
    text = read_exact(place)
    spans = _find_all(old_str, text)
    if len(spans) != 1:
        raise ToolError(f"old_str matches {len(spans)} places in {path}. View the file, and quote enough to match one.")

    # Splice the text as it is, so that every other line keeps its own line end.
    start, end = spans[0]
    edited = text[:start] + _with_ends_of(text, new_str) + text[end:]
    if text.startswith(BOM) and not edited.startswith(BOM):
        edited = BOM + edited
    write_exact(place, edited)
    return f"Replaced the text in {path}."
    # endregion


def insert(root: Path, path: str, insert_line: int, insert_text: str) -> str:
    """Insert `insert_text` after line number `insert_line`, where 0 means the top of the file.

    Refuse a number below 0 or past the last line. The new text must be on lines of its own, so
    add a line end to it if it lacks one, and to the line before it if that lacks one. So an empty
    `insert_text` inserts one blank line.
    """
    # region solution
    place = confine(root, path)
    text = read_exact(place)
    # Set the BOM aside, so that text inserted at the top goes after it.
    mark = BOM if text.startswith(BOM) else ""
    lines = _lines(text.removeprefix(mark))
    if isinstance(insert_line, bool) or not 0 <= insert_line <= len(lines):
        raise ToolError(f"insert_line must be from 0 to {len(lines)}, the number of lines in {path}.")

    before = "".join(lines[:insert_line])
    after = "".join(lines[insert_line:])
    # Supply any missing line ends, so that the new text does not run into its neighbours.
    opening = "\n" if before and not before.endswith("\n") else ""
    closing = "" if insert_text.endswith("\n") else "\n"
    addition = _with_ends_of(text, opening + insert_text + closing)
    write_exact(place, mark + before + addition + after)
    return f"Inserted the text after line {insert_line} of {path}."
    # endregion


def editor_tool(root: Path) -> Tool:
    """Return the text editor `Tool`, working in the folder `root`. It is not `irreversible`.

    Its definition has the type `TEXT_EDITOR_TYPE` and the name `TEXT_EDITOR_NAME`. Its handler
    takes keyword arguments: `command`, which names one of the four functions above, and that
    function's arguments other than `root`.

    No schema checks these arguments first. Raise `ToolError` for an unknown command, and for an
    argument that is missing or has the wrong type. True and False are not line numbers.
    """

    # region solution
    def run(**arguments: object) -> str:
        defaults = {"view_range": None, "new_str": ""}
        # Each case checks that the keys are present and that their values have the right types.
        match defaults | arguments:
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
_LINE_END = r"(?:\r\n|(?<!\r)\n)"  # CRLF, or an LF that is not part of one


def _list_folder(folder: Path) -> str:
    names = []
    for entry in folder.iterdir():
        # Python keeps undecodable bytes as characters that cannot be encoded again. Escape them.
        name = entry.name.encode("utf-8", "backslashreplace").decode("utf-8")
        names.append(f"{name}/" if entry.is_dir() else name)
    return "\n".join(sorted(names))


def _find_all(wanted: str, text: str) -> list[tuple[int, int]]:
    """Return the start and end of each match, where a line end matches either kind."""
    if not wanted:
        return []
    pieces = [re.escape(piece) for piece in re.split(_LINE_END, wanted)]
    pattern = _LINE_END.join(pieces)
    # A lookahead consumes nothing, so it finds "aa" twice in "aaa".
    return [found.span(1) for found in re.finditer(f"(?=({pattern}))", text)]


def _lines(text: str) -> list[str]:
    """Split into lines that keep their ends. `splitlines` would also cut at a form feed."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _with_ends_of(text: str, addition: str) -> str:
    """Give `addition` the kind of line end that the first line of `text` has."""
    end = "\r\n" if re.match(r"[^\n]*\r\n", text) else "\n"
    return re.sub(_LINE_END, end, addition)


# endregion
