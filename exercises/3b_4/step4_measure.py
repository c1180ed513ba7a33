"""Stage 4: measure what citations cost, and whether a prompt with steps counts better.

`chat` sends a request and `text_from_message` reads its reply. `document_blocks` and `image_block` are yours.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from anthropic import Anthropic

from dojo.kit.chat import chat, text_from_message
from dojo.kit.documents import Chunk

from ..assistant.grounding import document_blocks
from ..assistant.media import image_block


def compare_citations(
    client: Anthropic, chunks: Sequence[Chunk], question: str, clock: Callable[[], float]
) -> dict[str, dict[str, float]]:
    """Ask `question` about the chunks' document blocks twice, with citations `on` and `off`; those are the keys.

    The two requests differ in nothing else. Each value has `text_blocks` and `citations` (how many the reply has),
    `input_tokens`, `output_tokens`, and `seconds`, which is how far `clock()` moved during that request.
    """
    raise NotImplementedError


def counting_prompts(things: str) -> dict[str, str]:
    """Two prompts that ask how many `things`, such as "tomatoes", an image shows. Both have that word in them.

    `plain` only asks. `stepwise` also gives a method to follow. Both ask for the number in a `<count>` tag.
    """
    raise NotImplementedError


def count_in_image(client: Anthropic, image: Path, prompt: str) -> int | None:
    """Send the image and the prompt in one request, and return the number in the reply's last `<count>12</count>`.

    Space inside the tag is allowed. If no such tag holds a whole number, return None: 0 would look like a count.
    """
    raise NotImplementedError
