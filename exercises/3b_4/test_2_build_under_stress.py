"""Stage 2: nothing is lost from large files, many chunks or many citations."""

import base64
import re
from pathlib import Path

import pytest

from dojo.checking.api_generators import REPLY_BLOCKS
from dojo.checking.citations import reply_of
from dojo.checking.contracts import require_error_passes, untouched
from dojo.checking.generators import AWKWARD_PIECES, MANY_ITEMS, MESSY_NAMES, MESSY_SOURCES, MESSY_TEXT, long_text
from dojo.checking.retrieval import require_as_documented
from dojo.checking.sandbox import make_link
from dojo.kit.cited import NO_SOURCES, PageSource, Span, TextSource, sentences
from dojo.kit.documents import Chunk
from dojo.language import tr

from .inputs import picture, require_refusal

IMAGE = "assistant/media.py::image_block"
PDF = "assistant/media.py::pdf_block"
DOCUMENTS = "assistant/grounding.py::document_blocks"
RESULTS = "assistant/grounding.py::search_results"
ALLOW = "assistant/grounding.py::allow_citations"
READ = "assistant/citations.py::read_answer"
FORMAT = "assistant/citations.py::format_answer"


@pytest.mark.build(IMAGE, PDF)
def test_every_byte_of_a_file_is_sent(impl, rng, tmp_path):
    """One path holds one file after another. They are large, and hold other formats' headers and trailing space."""
    path, tail = (
        tmp_path / "a.b c.bin",
        b"\r\n%PDF-1.4\n%%EOF\nGIF89a WEBP\x89PNG" + rng.randbytes(1001) * 1200 + b" \n",
    )
    for target, head, before, media_type in [
        (IMAGE, picture("PNG"), b"", "image/png"),
        (IMAGE, b"\xff\xd8\xff\xe1", b"", "image/jpeg"),
        (IMAGE, b"\xff\xd8\xff\xdb", b"", "image/jpeg"),
        (IMAGE, b"GIF87a", b"", "image/gif"),
        (IMAGE, b"GIF89a", b"", "image/gif"),
        (PDF, b"%PDF-2.0", b"", "application/pdf"),
        (PDF, b"%PDF-1.7", b"see %PDF-1\n" + b"x\n" * 490, "application/pdf"),
    ]:
        path.write_bytes(before + head + tail)
        wanted = {"type": "base64", "media_type": media_type, "data": base64.b64encode(head + tail).decode()}
        require_as_documented(impl.load(target)(path)["source"], wanted, target, before + head)
    url = "http://example.com/A%20b/棚?x=1&y=2#z"
    require_as_documented(impl.load(IMAGE)(url)["source"], {"type": "url", "url": url}, IMAGE, url)


@pytest.mark.build(IMAGE, PDF)
def test_a_file_is_known_by_the_path_given(impl, tmp_path, monkeypatch):
    """Paths are relative, have odd names, or are links to a file of another name. Then each holds something else."""
    monkeypatch.chdir(tmp_path)
    Path("store").mkdir()
    paths = [Path("latest.pdf"), Path("store/../up.pdf"), Path("~a [1].pdf"), Path("$HOME"), *map(Path, MESSY_NAMES)]
    make_link(paths[0], Path("store/8f3a.bin"))
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        for target, content, title in [(PDF, b"%PDF-1.7", path.name), (IMAGE, b"GIF89a", None)]:
            path.write_bytes(content := content + path.name.encode())
            block = impl.load(target)(path)
            wanted = {"title": title, "data": base64.b64encode(content).decode()}
            require_as_documented({"title": block.get("title"), "data": block["source"]["data"]}, wanted, target, path)
    for target in (IMAGE, PDF):
        what = tr("A file called {name} that begins {content!r}", name=paths[0].name, content=b"Notes")
        require_refusal(impl.load(target), paths[0], b"Notes", what)


@pytest.mark.build(DOCUMENTS, RESULTS)
def test_every_chunk_is_sent_whole(impl):
    """There are hundreds of chunks. Some are long, short or awkward, and some have the same text."""
    texts = [long_text(12_000), "x" * 9000, " ".join(AWKWARD_PIECES), "7", "-", "Same.", "Same.", "Yes. Yes. Yes. "]
    texts += ["https://a.example", MESSY_TEXT]
    texts += [f"Tray {n}." for n in range(MANY_ITEMS)]
    chunks = [Chunk("A b/" + "棚" * (n % 2 * 300) + "#.md", text, len(texts) - n) for n, text in enumerate(texts)]
    chunks += [Chunk(name, "Same.") for name in MESSY_SOURCES]
    chunks += [chunks[3], *(Chunk("overlaps.md", "Same. Same.", n, 6 * n) for n in (1, 2))]
    for target in (DOCUMENTS, RESULTS):
        require_as_documented(
            impl.load(target)(tuple(chunks[-3:])), impl.load(target)(chunks[-3:]), target, chunks[-3:]
        )
    given = list(chunks)
    documents, results = impl.load(DOCUMENTS)(given), impl.load(RESULTS)(given)
    require_as_documented(given, chunks, DOCUMENTS, chunks)
    found = [[block["type"], block["title"], block["source"], block["citations"]] for block in documents]
    source, enabled = {"type": "text", "media_type": "text/plain"}, {"enabled": True}
    wanted = [["document", chunk.id, source | {"data": chunk.text}, enabled] for chunk in chunks]
    require_as_documented(found, wanted, DOCUMENTS, chunks)
    found = [[block["source"], block["title"], [inner["text"] for inner in block["content"]]] for block in results]
    require_as_documented(found, [[c.id, c.source, sentences(c.text)] for c in chunks], RESULTS, chunks)


@pytest.mark.build(ALLOW)
def test_only_the_format_goes(impl):
    """The request has options that are empty, and its output_config has keys besides the effort."""
    kept = {
        "model": "m",
        "messages": [],
        "system": "",
        "tool_choice": None,
        "tools": [{"name": "a", "format": 1}],
        "thinking": {"type": "x"},
    }
    config = {"effort": "low", "task_budget": {"total": 0}, "unset": None, "empty": {}}
    request = {**kept, "output_config": {"format": {"type": "json_schema"}, **config}}
    with untouched(request=request):
        require_as_documented(impl.load(ALLOW)(request), {**kept, "output_config": config}, ALLOW, request)
        impl.load(ALLOW)(kept)["model"] = "other"
    require_as_documented(kept["model"], "m", ALLOW, kept)
    for request in ({**kept, "output_config": {}}, {**kept, "output_config": config}):
        with untouched(request=request):
            require_as_documented(impl.load(ALLOW)(request), request, ALLOW, request)
            impl.load(ALLOW)(request)["model"] = "other"


@pytest.mark.build(READ)
def test_every_block_and_citation_is_read(impl):
    """Blocks are blank or repeated, one has many citations, a quote is long, and a chunk cannot be found."""
    chunk = Chunk("a.md", f" {long_text(5000)}{MESSY_TEXT}", 12, 700)
    ranges = [(0, len(chunk.text)), (3, 9), (3, 9), *((n, n + 5) for n in range(30))]
    shared = {"type": "char_location", "document_index": 0, "document_title": chunk.id}
    cites = [
        shared | {"cited_text": chunk.text[start:end].strip(), "start_char_index": start, "end_char_index": end}
        for start, end in ranges
    ]
    sources = tuple(TextSource("a.md", 12, 700 + start, 700 + end, chunk.text[start:end]) for start, end in ranges)
    texts = ["So", " ", "\n\n", "So", "So", "", MESSY_TEXT, long_text(20_000)]
    blocks = [{"type": "text", "text": text} for text in texts] + [
        {"type": "text", "text": "x", "citations": cites}
    ] * 2
    call = {"type": "tool_use", "id": "toolu_1", "name": "search", "input": {}}
    reply = reply_of(blocks[0], call, *blocks[1:])
    found = impl.load(READ)(reply, {chunk.id: chunk}.__getitem__)
    require_as_documented(found, [*map(Span, texts), *[Span("x", sources)] * 2], READ, blocks)
    for block in REPLY_BLOCKS:
        given = [block, blocks[0], block, blocks[0], block]
        wanted = [Span(part["text"]) for part in given if part["type"] == "text"]
        require_as_documented(impl.load(READ)(reply_of(*given), {}.__getitem__), wanted, READ, given)
    require_error_passes(KeyError(), lambda: impl.load(READ)(reply, {}.__getitem__), "read_answer")
    pages = shared | {
        "type": "page_location",
        "document_title": "a b#2.pdf",
        "cited_text": f" {long_text(900)}{MESSY_TEXT}",
    }
    reply = reply_of(
        {"type": "text", "text": " ", "citations": [pages | {"start_page_number": 9, "end_page_number": 14}]}
    )
    wanted = [Span(" ", (PageSource("a b#2.pdf", 9, 13, pages["cited_text"]),))]
    require_as_documented(impl.load(READ)(reply, {}.__getitem__), wanted, READ, pages)
    other = shared | {"type": "content_block_location", "cited_text": "x", "start_block_index": 0, "end_block_index": 1}
    reply = reply_of({"type": "text", "text": "x", "citations": [cites[0], other]})
    require_error_passes(ValueError(), lambda: impl.load(READ)(reply, lambda _: chunk), "read_answer")


@pytest.mark.build(FORMAT)
def test_every_source_is_listed(impl, rng):
    """Dozens of sources share a place, a name or a quote, and the spans have white space and marks of their own."""
    sources = [TextSource(f"{folder}/a.md", n, 0, 5, "Same.") for folder in "zb" for n in range(20, 0, -1)]
    rng.shuffle(sources)
    lines = [f"{source.source}, chunk {source.chunk}, characters 0–5" for source in sources]
    sources += [PageSource("a.pdf", 2, 2, quote) for quote in ("One.", "Two.")]
    lines += ["a.pdf, page 2"] * 2
    texts = [f" a{rng.choice(AWKWARD_PIECES)}\n" for _ in sources]
    texts[1] = MESSY_TEXT
    spans = [*(Span(text, (source,)) for text, source in zip(texts, sources, strict=True)), Span("x", (sources[0],))]
    spans += [spans[-1], Span("", tuple(sources[:9]))]
    wanted = "".join(f"{text}[{n}]" for n, text in enumerate(texts, 1)) + "x[1]x[1]"
    wanted += "".join(f"[{n}]" for n in range(1, 10)) + "\n"
    wanted += "".join(f"\n[{n}] {line}" for n, line in enumerate(lines, 1))
    guess = f"See [1]. {MESSY_TEXT}{long_text(20_000)}"
    for given, text in [(spans, wanted), ([Span(guess)], f"{guess}\n\n{NO_SOURCES}"), (tuple(spans), wanted)]:
        found = re.sub(r"\n\Z", "", impl.load(FORMAT)(given))
        require_as_documented(found.split("\n"), text.split("\n"), FORMAT, given)
    # One number is part of another. The marks of a span may stand in any order.
    numbers = [12, 10, 21, 1, 2, 11, 1]
    last = Span("See [1], 2 and <end>", tuple(sources[n - 1] for n in numbers))
    marks = impl.load(FORMAT)([*spans, last]).partition("<end>")[2].partition("\n")[0]
    found = sorted(map(int, re.findall(r"\[(\d+)\]", marks)))
    require_as_documented({"marks": found}, {"marks": sorted(set(numbers))}, FORMAT, {"last span's sources": numbers})
