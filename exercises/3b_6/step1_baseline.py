"""Stage 1: upload a file, have Claude run code on it, and download the result.

With the code execution tool, Claude runs commands in a container, which is a temporary computer
on Anthropic's side. Files go in and out through `client.files`. Here you do each step by hand,
and see where a reply keeps its files.
"""

from pathlib import Path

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
    raise NotImplementedError


def outline(reply: Message) -> list[tuple[int, str]]:
    """Return the structure of a reply, as a list with a pair `(depth, type)` for every block.

    Work on `reply.to_dict()`. The reply's own blocks have depth 0. Right after each block, list
    the blocks inside it, one level deeper. What is inside a block depends on its `content`:

    - If `content` is a dict, that is one block.
    - If it is a list, each item is a block.
    - If it is missing or is plain text, there are no blocks inside.
    """

    raise NotImplementedError


def fetch(client: Anthropic, file_id: str) -> tuple[str, bytes]:
    """Return the name and the bytes of the output file with this id.

    A reply gives you only the id. Do not write anything to disk, and do not delete the file.
    """
    raise NotImplementedError
