"""Bringing the container's files home.

This file starts out broken: Claude says that it drew a plot, and the folder stays empty. That fault hides others.
The docstrings say what should happen.
"""

from collections.abc import Sequence
from pathlib import Path

from anthropic import Anthropic
from anthropic.types import Message


def output_file_ids(replies: Sequence[Message]) -> list[str]:
    """The id of every file that the commands in `replies` put out, in order, each once.

    A command may put out any number of files, even if its return code is not 0. A result that is an error object,
    or that comes from another tool, has none.
    """
    ids = []
    for block in replies[-1].content:
        if block.type == "code_execution_tool_result":
            ids.append(block.content.content[0].file_id)
    return ids


def save_outputs(client: Anthropic, replies: Sequence[Message], folder: Path) -> list[Path]:
    """Download every output, byte for byte, and return the paths in the order of `output_file_ids`.

    `folder` is made if need be, with its parents. The names come from the container, so they are not trusted:

    - Each file lands directly in `folder`, whatever its name. Both `/` and the backslash separate folders.
    - An ordinary name, such as `plot.png` or `収穫 2.csv`, is kept if it is free. Others are changed as you see fit,
      also when empty or too long for a disk. No saved name starts with a dot or holds a control character.
    - Nothing that exists is overwritten, and no link is followed. Take another name with the same extension.

    If a download fails, the SDK's error is raised, and no file is left for that output.
    """
    paths = []
    for file_id in output_file_ids(replies):
        path = folder / client.files.retrieve_metadata(file_id).filename
        path.write_bytes(client.files.download(file_id).read())
        paths.append(path)
    return paths
