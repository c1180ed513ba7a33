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
    # region solution
    return [
        {
            "type": "document",
            "source": {"type": "text", "media_type": "text/plain", "data": chunk.text},
            "title": chunk.id,
            "citations": {"enabled": True},
        }
        for chunk in chunks
        if chunk.text.strip()
    ]
    # endregion


def search_results(chunks: Sequence[Chunk]) -> Blocks | str:
    """What a search tool returns: `Blocks([...])`, a list with one `search_result` for each chunk, in order.

    Each has citations on, the chunk's id as `source` and the chunk's source as `title`. Its content is one text
    block for each of `sentences(chunk.text)`, unchanged, because a block is the least that can be cited.
    Blank chunks are left out. If no chunk is left, return a sentence that says that nothing was found.
    """
    # region solution
    results = Blocks(
        {
            "type": "search_result",
            "source": chunk.id,
            "title": chunk.source,
            "content": [{"type": "text", "text": sentence} for sentence in pieces],
            "citations": {"enabled": True},
        }
        for chunk in chunks
        if (pieces := sentences(chunk.text))
    )
    return results or "No passage was found. Try other words, or say that the documents do not tell."
    # endregion


def allow_citations(request: Request) -> Request:
    """The request without `output_config["format"]`, which the API refuses beside citations.

    `request` holds the arguments of `messages.create`, and is not changed. All else is kept, the other keys of
    `output_config` too. A request that has no format comes back equal to what it was.
    """
    # region solution
    if "output_config" not in request:
        return dict(request)
    kept = {name: value for name, value in request["output_config"].items() if name != "format"}
    return {**request, "output_config": kept}
    # endregion
