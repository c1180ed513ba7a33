"""Downloading the files that Claude's code made in its container.

This file starts out broken: Claude says that it drew a plot, but the folder stays empty. Once
you fix that fault, you will meet others. The docstrings say what should happen.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from anthropic import Anthropic
from anthropic.types import Message


def output_file_ids(replies: Sequence[Message]) -> list[str]:
    """Return the id of every output file of the commands in `replies`, in order and without
    repeats.

    - A command may have any number of output files, even if its return code is not 0.
    - A result that is an error object has none, and nor has a result of another tool.
    """
    # region solution
    # starter: ids = []
    # starter: for block in replies[-1].content:
    # starter:     if block.type == "code_execution_tool_result":
    # starter:         ids.append(block.content.content[0].file_id)
    # starter: return ids
    file_ids = []
    for reply in replies:
        for block in reply.content:
            if block.type != "bash_code_execution_tool_result":
                continue
            # If the tool itself failed, this is an error object, which has no list of outputs.
            result = block.content
            if result.type == "bash_code_execution_result":
                file_ids += [output.file_id for output in result.content]
    # dict.fromkeys drops repeats and keeps the order.
    return list(dict.fromkeys(file_ids))
    # endregion


def save_outputs(client: Anthropic, replies: Sequence[Message], folder: Path) -> list[Path]:
    """Download every output file of `replies` into `folder`, byte for byte, and return their
    paths.

    The paths are in the order of `output_file_ids`. Create `folder` and its parents if they do
    not exist. If a download fails, let the SDK's error reach the caller, and leave no file for
    that output.

    The names were chosen by code in the container, so do not trust them:

    - Save each file directly in `folder`, whatever its name. Both `/` and the backslash
      separate folders.
    - Keep an ordinary name, such as `plot.png` or `収穫 2.csv`, if it is not taken. A space in it
      may be a full-width one (U+3000).
    - Change any other name as you see fit, including one that is empty or too long for a disk.
      No saved name may start with a dot or hold a control character. That includes all that
      `dojo.kit.hidden` counts as hidden, such as a zero-width space, or U+202E, which reverses
      the text after it.
    - Never overwrite anything, and never follow a symbolic link. If a name is taken, choose
      another with the same extension. On Windows, mode "xb" alone is not enough: it follows a link
      to nothing, and raises PermissionError for a folder's name. Looking first is not enough
      either, because another program may take the name just after you have looked.

    Delete nothing from the API. That is for the caller to decide.
    """
    # region solution
    # starter: paths = []
    # starter: for file_id in output_file_ids(replies):
    # starter:     path = folder / client.files.retrieve_metadata(file_id).filename
    # starter:     path.write_bytes(client.files.download(file_id).read())
    # starter:     paths.append(path)
    # starter: return paths
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for file_id in output_file_ids(replies):
        name = _safe_name(client.files.retrieve_metadata(file_id).filename)
        # Download before opening the file, so that a failure leaves nothing behind.
        content = client.files.download(file_id).read()
        paths.append(_write_new(folder / name, content))
    return paths
    # endregion


# region solution
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 100  # disks allow 255, but on Windows the whole path may have only 260


def _safe_name(remote: str) -> str:
    # Without its folders, a name cannot lead anywhere else.
    name = re.split(r"[/\\]", remote)[-1]
    # Control characters can disguise a name, and Windows forbids the marks below.
    name = "".join(filter(_is_shown, name))
    name = re.sub(r'[<>:"|?*]', "_", name)
    # Of a long name, keep the end, since it holds the extension.
    name = name.encode()[-_MAX_NAME_BYTES:].decode(errors="ignore")
    # A leading dot would hide the file, and tools load files such as .env without asking.
    name = name.strip(". ") or "output"
    # On Windows, a name such as con.txt opens a device and not a file.
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


def _is_shown(character: str) -> bool:
    # isprintable refuses every space but the ASCII one. Zs is the category of spaces.
    return character.isprintable() or unicodedata.category(character) == "Zs"


def _write_new(wanted: Path, content: bytes) -> Path:
    path, numbers = wanted, count(2)
    while True:
        # Mode x refuses a name that is taken, but on Windows it follows a link to nothing.
        if not (path.is_symlink() or path.exists()):
            try:
                with path.open("xb") as file:
                    file.write(content)
                return path
            except FileExistsError:
                pass  # Another program took the name just now.
        path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")


# endregion
