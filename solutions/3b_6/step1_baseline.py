"""Stage 1: upload a file, have Claude run code on it, and download the result.

With the code execution tool, Claude runs commands in a container, which is a temporary computer
on Anthropic's side. Files go in and out through `client.files`. Here you do each step by hand,
and see where a reply keeps its files.
"""

from pathlib import Path
from typing import Any

from anthropic import Anthropic
from anthropic.types import Message

from dojo.kit.chat import chat
from dojo.kit.models import CODE_EXECUTION_NAME, CODE_EXECUTION_TYPE

QUESTION = "Use code to give basic statistics of this CSV. Save one plot as a PNG directly in $OUTPUT_DIR."


def ask_for_statistics(client: Anthropic, csv_file: Path, model: str) -> Message:
    """Ask `model` to analyse `csv_file` with code, and return the whole reply.

    1. Upload the file under its own name.
    2. Send one request, for which you can use `chat`. Its user message holds `QUESTION` and a
       `container_upload` block for the file. Its only tool has the type `CODE_EXECUTION_TYPE`
       and the name `CODE_EXECUTION_NAME`.
    3. Delete the upload, even after an error or Ctrl-C. Delete nothing else.
    """
    # region solution
    upload = client.files.upload(file=csv_file)
    attachment = {"type": "container_upload", "file_id": upload.id}
    content: list[Any] = [{"type": "text", "text": QUESTION}, attachment]
    tool = {"type": CODE_EXECUTION_TYPE, "name": CODE_EXECUTION_NAME}
    try:
        return chat(client, [{"role": "user", "content": content}], model=model, tools=[tool])
    finally:
        # An upload stays stored until it is deleted, even if the request fails.
        client.files.delete(upload.id)
    # endregion


def outline(reply: Message) -> list[tuple[int, str]]:
    """Return the structure of a reply, as a list with a pair `(depth, type)` for every block.

    Work on `reply.to_dict()`. The reply's own blocks have depth 0. Right after each block, list
    the blocks inside it, one level deeper. What is inside a block depends on its `content`:

    - If `content` is a dict, that is one block.
    - If it is a list, each item is a block.
    - If it is missing or is plain text, there are no blocks inside.
    """

    # region solution
    def inside(parent: dict[str, Any], depth: int) -> list[tuple[int, str]]:
        content = parent.get("content")
        if isinstance(content, dict):
            content = [content]
        if not isinstance(content, list):
            return []
        lines = []
        for block in content:
            lines.append((depth, block["type"]))
            lines += inside(block, depth + 1)
        return lines

    return inside(reply.to_dict(), 0)
    # endregion


def fetch(client: Anthropic, file_id: str) -> tuple[str, bytes]:
    """Return the name and the bytes of the output file with this id.

    A reply gives you only the id. Do not write anything to disk, and do not delete the file.
    """
    # region solution
    name = client.files.retrieve_metadata(file_id).filename
    content = client.files.download(file_id).read()
    return name, content
    # endregion
