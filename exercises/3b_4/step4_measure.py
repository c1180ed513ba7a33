"""Stage 4: measure what citations cost, and whether step-by-step instructions help Claude
count.

`chat` sends a request, and `text_from_message` gives a reply's text. You will also need your
own `document_blocks` and `image_block`.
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
    """Ask `question` about `chunks` twice, once with citations and once without.

    Send the chunks as document blocks. The two requests must differ in nothing but whether
    citations are enabled. Return a dict with the keys `on` and `off`. Each value is a dict of
    these figures:

    - `text_blocks` and `citations`: how many of each the reply has
    - `input_tokens` and `output_tokens`: from the reply's usage
    - `seconds`: how far `clock()` moved during that request
    """
    raise NotImplementedError


def counting_prompts(things: str) -> dict[str, str]:
    """Return two prompts that ask how many `things`, such as "tomatoes", an image shows.

    - The prompt under the key `plain` only asks the question.
    - The prompt under the key `stepwise` also gives a method to follow.

    Both must contain the word in `things`, and ask for the number in a `<count>` tag.
    """
    raise NotImplementedError


def count_in_image(client: Anthropic, image: Path, prompt: str) -> int | None:
    """Send the file `image` and the `prompt` in one request, and return the count in the reply.

    The count is in the last tag that holds a whole number, as `<count>12</count>` does. Skip any
    tag that holds something else. There may be white space around the number. If no tag holds
    a whole number, return None, because 0 would look like a count.
    """
    raise NotImplementedError
