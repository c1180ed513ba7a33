"""Stage 4: measure what citations cost, and whether step-by-step instructions help Claude
count.

`chat` sends a request, and `text_from_message` gives a reply's text. You will also need your
own `document_blocks` and `image_block`.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from anthropic import Anthropic
from anthropic.types import Message

from dojo.kit.chat import chat, text_from_message
from dojo.kit.documents import Chunk

from ..assistant.grounding import document_blocks
from ..assistant.media import image_block


def compare_citations(
    client: Anthropic, chunks: Sequence[Chunk], question: str, clock: Callable[[], float]
) -> dict[str, dict[str, float]]:
    """Ask `question` about `chunks` twice, once with citations and once without.

    Send the chunks as document blocks. The two requests must differ in nothing but whether
    citations are enabled. Return a dict with the keys `on` and `off`. Each value is a dict of
    these figures:

    - `text_blocks` and `citations`: how many of each the reply has
    - `input_tokens` and `output_tokens`: from the reply's usage
    - `seconds`: how far `clock()` moved during that request
    """
    # region solution
    rows: dict[str, dict[str, float]] = {}
    for name, enabled in {"on": True, "off": False}.items():
        # Only the switch differs, so any change in the figures is due to citations.
        switch = {"citations": {"enabled": enabled}}
        documents = [block | switch for block in document_blocks(chunks)]
        started = clock()
        reply = _ask(client, documents, question)
        seconds = clock() - started
        texts = [block for block in reply.content if block.type == "text"]
        rows[name] = {
            "text_blocks": len(texts),
            "citations": sum(len(block.citations or ()) for block in texts),
            "input_tokens": reply.usage.input_tokens,
            "output_tokens": reply.usage.output_tokens,
            "seconds": seconds,
        }
    return rows
    # endregion


def counting_prompts(things: str) -> dict[str, str]:
    """Return two prompts that ask how many `things`, such as "tomatoes", an image shows.

    - The prompt under the key `plain` only asks the question.
    - The prompt under the key `stepwise` also gives a method to follow.

    Both must contain the word in `things`, and ask for the number in a `<count>` tag.
    """
    # region solution
    plain = f"How many {things} are in this image? End with the number in a tag: <count>N</count>."
    method = (
        f"1. List the {things} row by row from the top left, numbering each.\n"
        "2. Count them again, column by column from the bottom right.\n"
        "3. If the totals differ, find the one that was missed or counted twice.\n"
    )
    return {"plain": plain, "stepwise": method + plain}
    # endregion


def count_in_image(client: Anthropic, image: Path, prompt: str) -> int | None:
    """Send the file `image` and the `prompt` in one request, and return the count in the reply.

    The count is in the last tag that holds a whole number, as `<count>12</count>` does. Skip any
    tag that holds something else. There may be white space around the number. If no tag holds
    a whole number, return None, because 0 would look like a count.
    """
    # region solution
    text = text_from_message(_ask(client, [image_block(image)], prompt))
    # A reply that works in steps may correct itself, so the last figure is its answer.
    counts = re.findall(r"<count>\s*(\d+)\s*</count>", text)
    return int(counts[-1]) if counts else None
    # endregion


# region solution
def _ask(client: Anthropic, blocks: list[Any], text: str) -> Message:
    return chat(client, [{"role": "user", "content": [*blocks, {"type": "text", "text": text}]}])


# endregion
