"""Stage 1: upload, run and download by hand, and see where a reply keeps its files."""

from pathlib import Path
from typing import Any

from anthropic import Anthropic
from anthropic.types import Message

from dojo.kit.chat import chat
from dojo.kit.models import CODE_EXECUTION_NAME, CODE_EXECUTION_TYPE

QUESTION = "Use code to give basic statistics of this CSV. Save one plot as a PNG directly in $OUTPUT_DIR."


def ask_for_statistics(client: Anthropic, csv_file: Path, model: str) -> Message:
    """Upload the file under its own name, send one request to `model`, and return the whole reply.

    The user message holds `QUESTION` and a `container_upload` block. The only tool has the type
    `CODE_EXECUTION_TYPE` and the name `CODE_EXECUTION_NAME`. `chat` can send it. Delete the upload afterwards.
    """
    # region solution
    upload = client.files.upload(file=csv_file)
    content: list[Any] = [{"type": "text", "text": QUESTION}, {"type": "container_upload", "file_id": upload.id}]
    tool = {"type": CODE_EXECUTION_TYPE, "name": CODE_EXECUTION_NAME}
    try:
        return chat(client, [{"role": "user", "content": content}], model=model, tools=[tool])
    finally:
        client.files.delete(upload.id)
    # endregion


def outline(reply: Message) -> list[tuple[int, str]]:
    """`(depth, type)` for every block, each followed by the blocks inside it. The reply's own have depth 0.

    Work on `reply.to_dict()`. A block is inside another if it is that block's `content`, or an item of that
    `content`. A `content` that is missing or is plain text holds no blocks.
    """

    # region solution
    def inside(parent: dict[str, Any], depth: int) -> list[tuple[int, str]]:
        content = parent.get("content")
        blocks = [content] if isinstance(content, dict) else content if isinstance(content, list) else []
        return [line for block in blocks for line in [(depth, block["type"]), *inside(block, depth + 1)]]

    return inside(reply.to_dict(), 0)
    # endregion


def fetch(client: Anthropic, file_id: str) -> tuple[str, bytes]:
    """The name and the bytes of one output file. The reply gives only its id. Nothing is written to disk."""
    # region solution
    return client.files.retrieve_metadata(file_id).filename, client.files.download(file_id).read()
    # endregion
