"""Retrieved chunks as blocks that Claude can cite. Each carries its chunk's id, which comes back in the citation."""

from collections.abc import Sequence
from typing import Any

from dojo.kit.cited import sentences
from dojo.kit.documents import Chunk
from dojo.kit.tools import Blocks, Request


def document_blocks(chunks: Sequence[Chunk]) -> list[dict[str, Any]]:
    """One plain-text `document` block for each chunk, in order, with citations on. Blank chunks are left out.

    The title is the chunk's id. The text is the chunk's, unchanged, since offsets count from its first character.
    """
    raise NotImplementedError


def search_results(chunks: Sequence[Chunk]) -> Blocks | str:
    """What a search tool returns: `Blocks([...])`, a list with one `search_result` for each chunk, in order.

    Each has citations on, the chunk's id as `source` and the chunk's source as `title`. Its content is one text
    block for each of `sentences(chunk.text)`, unchanged, because a block is the least that can be cited.
    Blank chunks are left out. If no chunk is left, return a sentence that says that nothing was found.
    """
    raise NotImplementedError


def allow_citations(request: Request) -> Request:
    """The request without `output_config["format"]`, which the API refuses beside citations.

    `request` holds the arguments of `messages.create`, and is not changed. All else is kept, the other keys of
    `output_config` too. A request that has no format comes back equal to what it was.
    """
    raise NotImplementedError
