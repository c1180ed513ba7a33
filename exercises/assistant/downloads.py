"""Downloading the files that Claude's code made in its container.

This file starts out broken: Claude says that it drew a plot, but the folder stays empty. Once
you fix that fault, you will meet others. The docstrings say what should happen.
"""

from collections.abc import Sequence
from pathlib import Path

from anthropic import Anthropic
from anthropic.types import Message


def output_file_ids(replies: Sequence[Message]) -> list[str]:
    """Return the id of every output file of the commands in `replies`, in order and without
    repeats.

    - A command may have any number of output files, even if its return code is not 0.
    - A result that is an error object has none, and nor has a result of another tool.
    """
    ids = []
    for block in replies[-1].content:
        if block.type == "code_execution_tool_result":
            ids.append(block.content.content[0].file_id)
    return ids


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
    paths = []
    for file_id in output_file_ids(replies):
        path = folder / client.files.retrieve_metadata(file_id).filename
        path.write_bytes(client.files.download(file_id).read())
        paths.append(path)
    return paths
