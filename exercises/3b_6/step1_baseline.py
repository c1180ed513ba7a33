"""Stage 1: upload, run and download by hand, and see where a reply keeps its files."""

from pathlib import Path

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
    raise NotImplementedError


def outline(reply: Message) -> list[tuple[int, str]]:
    """`(depth, type)` for every block, each followed by the blocks inside it. The reply's own have depth 0.

    Work on `reply.to_dict()`. A block is inside another if it is that block's `content`, or an item of that
    `content`. A `content` that is missing or is plain text holds no blocks.
    """

    raise NotImplementedError


def fetch(client: Anthropic, file_id: str) -> tuple[str, bytes]:
    """The name and the bytes of one output file. The reply gives only its id. Nothing is written to disk."""
    raise NotImplementedError
