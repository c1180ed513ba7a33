"""Everything in a request that can be quoted, a sentence or a block at a time, each with its citation."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby

from dojo.sim.request import Block, Media, Placed, Request, cites
from dojo.sim.seals import seal, unseal

# A sentence keeps the space after it, so the sentences of a text tile it.
_SENTENCE_END = re.compile(r"""(?:[.!?]["')]?(?=\s)|[。！？][」』）]?|\n)\s*""")
# Lines of a PDF break in mid-sentence.
_PDF_SENTENCE_END = re.compile(r"(?:[.!?](?=\s)|[。！？]|\n\n)\s*")
_WEB_QUOTE_LENGTH = 150


@dataclass(frozen=True)
class Passage:
    text: str
    source: str  # the same for passages of one document or result
    citation: Block | None = None


def sentences(text: str, end: re.Pattern[str] = _SENTENCE_END) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in (*(match.end() for match in end.finditer(text)), len(text)):
        if text[start:stop].strip():
            yield start, stop
            start = stop


def plain_passages(text: str, source: str) -> Iterator[Passage]:
    return (Passage(text[start:end], source) for start, end in sentences(text))


def source_passages(request: Request, reply: list[Block]) -> Iterator[Passage]:
    """From documents, search results and web results, including those of the reply so far."""
    for index, placed in enumerate(request.find("document")):
        shared = {
            "document_index": index,
            "document_title": placed.block.get("title"),
            "file_id": placed.block["source"].get("file_id"),
        }
        for text, location in _document(placed.block, request.media[placed.path]):
            yield _passage(placed, text, location | shared)
    for index, placed in enumerate(request.find("search_result")):
        shared = {"search_result_index": index, "source": placed.block["source"], "title": placed.block["title"]}
        for text, location in _blocks(placed.block["content"], "search_result_location"):
            yield _passage(placed, text, location | shared)
    for block in (*(placed.block for placed in request.content), *reply):
        if block["type"] == "web_search_tool_result" and isinstance(block["content"], list):
            for result in block["content"]:
                yield from _web_page(*unseal("page", result["encrypted_content"]))


def _passage(placed: Placed, text: str, location: Block) -> Passage:
    return Passage(text, placed.path, {"cited_text": text, **location} if cites(placed.block) else None)


def _document(block: Block, media: Media) -> Iterator[tuple[str, Block]]:
    if block["source"]["type"] == "content":
        yield from _blocks(block["source"]["content"], "content_block_location")
    for number, page in enumerate(media.pages, 1):
        for start, end in sentences(page, _PDF_SENTENCE_END if media.is_pdf else _SENTENCE_END):
            if media.is_pdf:
                location = {"type": "page_location", "start_page_number": number, "end_page_number": number + 1}
            else:
                location = {"type": "char_location", "start_char_index": start, "end_char_index": end}
            yield page[start:end], location


def _blocks(blocks: list[Block], kind: str) -> Iterator[tuple[str, Block]]:
    for n, block in enumerate(blocks):
        if block["type"] == "text":
            yield block["text"], {"type": kind, "start_block_index": n, "end_block_index": n + 1}


def _web_page(url: str, title: str, text: str) -> Iterator[Passage]:
    for start, end in sentences(text):
        citation = {
            "type": "web_search_result_location",
            "cited_text": text[start:end].strip()[:_WEB_QUOTE_LENGTH],
            "url": url,
            "title": title,
            "encrypted_index": seal("index", start),
        }
        yield Passage(text[start:end], url, citation)


def cite(quote: str, passages: list[Passage]) -> Block | None:
    """One citation of the first run of whole passages that holds the quote. Spaces and line breaks do not count."""
    wanted = "".join(quote.split())
    for _, group in groupby((p for p in passages if p.citation), lambda p: p.source):
        run = list(group)
        texts = ["".join(passage.text.split()) for passage in run]
        start = "".join(texts).find(wanted)
        if wanted and start >= 0:
            ends = list(accumulate(map(len, texts)))
            return _joined(run[bisect_right(ends, start) : bisect_left(ends, start + len(wanted)) + 1])
    return None


def _joined(run: list[Passage]) -> Block:
    first, last = run[0].citation or {}, run[-1].citation or {}
    text = "".join(passage.text for passage in run)
    if "url" in first:
        text = text.strip()[:_WEB_QUOTE_LENGTH]
    return first | {key: value for key, value in last.items() if key.startswith("end_")} | {"cited_text": text}
