"""Bringing the container's files home.

This file starts out broken: Claude says that it drew a plot, and the folder stays empty. That fault hides others.
The docstrings say what should happen.
"""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from anthropic import Anthropic
from anthropic.types import Message


def output_file_ids(replies: Sequence[Message]) -> list[str]:
    """The id of every file that the commands in `replies` put out, in order, each once.

    A command may put out any number of files, even if its return code is not 0. A result that is an error object,
    or that comes from another tool, has none.
    """
    # region solution
    # starter: ids = []
    # starter: for block in replies[-1].content:
    # starter:     if block.type == "code_execution_tool_result":
    # starter:         ids.append(block.content.content[0].file_id)
    # starter: return ids
    results = (
        block.content for reply in replies for block in reply.content if block.type == "bash_code_execution_tool_result"
    )
    ids = (
        output.file_id for result in results if result.type == "bash_code_execution_result" for output in result.content
    )
    return list(dict.fromkeys(ids))
    # endregion


def save_outputs(client: Anthropic, replies: Sequence[Message], folder: Path) -> list[Path]:
    """Download every output, byte for byte, and return the paths in the order of `output_file_ids`.

    `folder` is made if need be, with its parents. The names come from the container, so they are not trusted:

    - Each file lands directly in `folder`, whatever its name. Both `/` and the backslash separate folders.
    - An ordinary name, such as `plot.png` or `収穫 2.csv`, is kept if it is free. Others are changed as you see fit,
      also when empty or too long for a disk. No saved name starts with a dot or holds a control character.
    - Nothing that exists is overwritten, and no link is followed. Take another name with the same extension.

    If a download fails, the SDK's error is raised, and no file is left for that output.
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
        paths.append(_write_new(folder / name, client.files.download(file_id).read()))
    return paths
    # endregion


# region solution
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 200  # disks allow 255, and a number may be added


def _safe_name(remote: str) -> str:
    last_part = re.split(r"[/\\]", remote)[-1]
    name = re.sub(r'[<>:"|?*]', "_", "".join(filter(str.isprintable, last_part)))
    # The end is the part to keep, since it holds the extension.
    name = name.encode()[-_MAX_NAME_BYTES:].decode(errors="ignore")
    name = name.strip(". ") or "output"
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


def _write_new(wanted: Path, content: bytes) -> Path:
    path, numbers = wanted, count(2)
    while True:
        try:
            # Mode x refuses any name that is taken, even by a link to nothing, which `exists()` would miss.
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
        else:
            return path


# endregion
