"""Stage 2: files and chunks become blocks that the API accepts."""

import base64
from contextlib import suppress
from copy import deepcopy
from itertools import cycle
from pathlib import Path

import pytest

from dojo.checking.citations import ask_about, random_file
from dojo.checking.retrieval import require_as_documented
from dojo.checking.tools import require_same
from dojo.kit import models, sample
from dojo.kit.cited import sentences
from dojo.kit.documents import Chunk
from dojo.kit.tools import Blocks
from dojo.language import tr

from .inputs import picture, require_refusal

IMAGE = "assistant/media.py::image_block"
PDF = "assistant/media.py::pdf_block"
DOCUMENTS = "assistant/grounding.py::document_blocks"
RESULTS = "assistant/grounding.py::search_results"
ALLOW = "assistant/grounding.py::allow_citations"


def require_fields(block, wanted, why):
    for name, value in wanted.items():
        assert block.get(name) == value, tr(
            "`{name}` should be {value!r:.90}, not {name2!r:.90}. {why}",
            name=name,
            value=value,
            name2=block.get(name),
            why=why,
        )


@pytest.mark.build(IMAGE)
def test_the_media_type_comes_from_the_bytes(impl, client, tmp_path):
    """Each of the four formats is sent under a right name, a wrong one and none."""
    blocks = []
    for kind in ("JPEG", "PNG", "GIF", "WEBP"):
        for name in ("a.png", "a.jpg", "a"):
            (path := tmp_path / name).write_bytes(picture(kind))
            blocks.append(impl.load(IMAGE)(path))
            require_fields(
                blocks[-1].get("source", {}),
                {"media_type": f"image/{kind.lower()}", "data": base64.b64encode(picture(kind)).decode()},
                tr(
                    "{name} holds a {kind}. The API compares the type with the bytes, which it wants as a base64 str.",
                    name=name,
                    kind=kind,
                ),
            )
    ask_about(client, blocks)


@pytest.mark.build(IMAGE)
def test_a_webp_may_have_any_length(impl, tmp_path):
    """The four bytes after RIFF are the file's length, and here one of them is that of a newline."""
    length = 0x10A
    content = (b"RIFF" + length.to_bytes(4, "little") + picture("WEBP")[8:]).ljust(length + 8, b"\0")
    (path := tmp_path / "shelf.webp").write_bytes(content)
    why = tr("Any four bytes may follow RIFF. In a regular expression, a dot matches a newline only with re.DOTALL.")
    try:
        block = impl.load(IMAGE)(path)
    except ValueError:
        raise AssertionError(
            tr("A WebP that begins {content!r} was refused. {why}", content=content[:12], why=why)
        ) from None
    require_fields(block.get("source", {}), {"media_type": "image/webp"}, why)


@pytest.mark.build(IMAGE)
def test_a_url_is_passed_on(impl):
    """A str is a URL, and nothing is downloaded."""
    url = "https://example.com/shelf.png?size=2"
    wanted = {"type": "image", "source": {"type": "url", "url": url}}
    require_fields(impl.load(IMAGE)(url), wanted, tr("The API fetches a URL itself."))


@pytest.mark.build(IMAGE)
def test_an_unusable_image_is_refused(impl, tmp_path):
    """Other formats, an empty file and one over the limit raise ValueError; one at the limit does not."""
    image_block, path = impl.load(IMAGE), tmp_path / "shelf.png"
    largest = picture("PNG").ljust(models.MAX_IMAGE_BASE64_BYTES // 4 * 3, b"\0")
    for content, what in [
        (picture("BMP"), tr("A BMP called shelf.png")),
        (b"RIFF\x24\0\0\0WAVEfmt ", tr("A sound file, which begins with RIFF as WebP does,")),
        (b"", tr("An empty file")),
        (largest + b"\0", tr("An image that is over the limit only once it is base64")),
    ]:
        require_refusal(image_block, path, content, what)
    path.write_bytes(largest)
    assert image_block(path)["type"] == "image", tr("An image exactly at the limit should give an `image` block.")


@pytest.mark.build(PDF)
def test_a_pdf_is_a_base64_document(impl, client, tmp_path):
    """A PDF is sent whole, with a title and citations, and anything else is refused."""
    content = (sample.FILES / "annual-report.pdf").read_bytes()
    (path := tmp_path / "年次 report.PDF").write_bytes(content)
    block = impl.load(PDF)(path)
    source = {"type": "base64", "media_type": "application/pdf", "data": base64.b64encode(content).decode()}
    require_fields(block.get("source", {}), source, tr("A PDF is binary, so it cannot go as a text source."))
    wanted = {"type": "document", "title": path.name, "citations": {"enabled": True}}
    require_fields(block, wanted, tr("A citation needs these, and the folder's name is no business of the model's."))
    ask_about(client, [block])
    require_refusal(impl.load(PDF), tmp_path / "notes.pdf", b"# Notes on %PDF-1.4", tr("Markdown called notes.pdf"))
    for before in (
        b"\n",
        b"\r\n  ",
        b"\xef\xbb\xbf",
        b"\xef\xbb\xbf \t",
        b"\xff\n\t",
        b"Content-Type: application/pdf\r\n\r\n",
    ):
        path.write_bytes(before + content)
        why = tr("This PDF has {before!r} before its header. Accept it, and send it from %PDF- on.", before=before)
        try:
            block = impl.load(PDF)(path)
        except ValueError:
            raise AssertionError(why) from None
        require_fields(block.get("source", {}), source, why)
    what = tr("A file whose header comes after 1,024 other bytes")
    require_refusal(impl.load(PDF), path, b"x\n" * 512 + content, what)


def some_chunks(rng):
    chunks = [*random_file(rng, "ja", "ja/棚.md")[1], *random_file(rng, "en", "en/farm.md")[1]]
    rng.shuffle(chunks)
    return chunks, [chunks[0], Chunk("blank.md", " \n\u3000"), *chunks[1:], Chunk("empty.md", "")]


@pytest.mark.build(DOCUMENTS)
def test_chunks_become_text_documents(impl, client, rng):
    """Each chunk that is not blank becomes a citable document, with its text untouched."""
    chunks, given = some_chunks(rng)
    blocks = impl.load(DOCUMENTS)(given)
    assert len(blocks) == len(chunks), tr(
        "{count} chunks with text and 2 blank ones gave {count2} blocks. Leave out just the blank ones.",
        count=len(chunks),
        count2=len(blocks),
    )
    for block, chunk in zip(blocks, chunks, strict=True):
        source = {"type": "text", "media_type": "text/plain", "data": chunk.text}
        require_fields(block.get("source", {}), source, tr("Text goes as it is: even strip() moves every offset."))
        wanted = {"type": "document", "title": chunk.id, "citations": {"enabled": True}}
        require_fields(
            block, wanted, tr("Keep the order. The title is how a citation finds its way back to the chunk.")
        )
    ask_about(client, blocks)
    assert impl.load(DOCUMENTS)([]) == [], tr("No chunks should give an empty list.")


@pytest.mark.build(RESULTS)
def test_chunks_become_search_results(impl, client, rng):
    """Each chunk that is not blank becomes a search result, with a block for each sentence."""
    chunks, given = some_chunks(rng)
    blocks = impl.load(RESULTS)(given)
    assert isinstance(blocks, Blocks), tr(
        "Expected Blocks([...]), but got a {name}. A tool's plain list is sent as JSON text, which cannot be cited.",
        name=type(blocks).__name__,
    )
    assert len(blocks) == len(chunks), tr(
        "{count} chunks with text and 2 blank ones gave {count2} results. Leave out just the blank ones.",
        count=len(chunks),
        count2=len(blocks),
    )
    for block, chunk in zip(blocks, chunks, strict=True):
        wanted = {"type": "search_result", "source": chunk.id, "title": chunk.source, "citations": {"enabled": True}}
        require_fields(block, wanted, tr("Keep the order. Citations are off by default, and come back with `source`."))
        assert [inner.get("text") for inner in block.get("content", ())] == sentences(chunk.text), tr(
            "The content of {id} should be one text block for each of sentences(chunk.text), unchanged. A "
            "citation names whole blocks, so they decide how exact a source can be.",
            id=chunk.id,
        )
    ask_about(client, blocks)


@pytest.mark.build(RESULTS)
def test_no_results_is_a_sentence(impl):
    """A search that found nothing says so in words."""
    for chunks in ([], [Chunk("blank.md", "\n")]):
        output = impl.load(RESULTS)(chunks)
        assert isinstance(output, str) and output.strip(), tr(
            "For {chunks} you return {output!r:.80}. An empty result looks like a broken tool; say that nothing "
            "was found, as a str.",
            chunks=chunks,
            output=output,
        )


@pytest.mark.build(ALLOW)
def test_citations_and_a_format_never_share_a_request(impl, reference, client, model):
    """The output format is dropped, and nothing else is."""
    allow_citations = impl.load(ALLOW)
    schema = {"type": "object", "properties": {"answer": {"type": "string"}}, "additionalProperties": False}
    shape = {"type": "json_schema", "schema": schema}
    content = [*reference.load(DOCUMENTS)([Chunk("a.md", "Basil is green.")]), {"type": "text", "text": "Basil?"}]
    plain = {
        "model": model,
        "max_tokens": 2000,
        "system": "Be brief.",
        "messages": [{"role": "user", "content": content}],
    }
    for kept in ({"effort": "low"}, {}):
        request = {**plain, "output_config": {"format": shape, **kept}}
        before = deepcopy(request)
        allowed = allow_citations(request)
        assert request == before, tr("The caller's request was changed, so its next use has no format. Change a copy.")
        assert (allowed.get("output_config") or {}) == kept, tr(
            "`output_config` should be left with {kept}, not {value!r:.90}. The API refuses a format beside "
            "citations, but effort is the caller's choice.",
            kept=kept,
            value=allowed.get("output_config"),
        )
        require_fields(allowed, plain, tr("Only the format is to go."))
    # The last has no effort, which not every model takes.
    client.messages.create(**allowed)
    for request in (plain, {**plain, "output_config": {"effort": "low"}}):
        assert allow_citations(deepcopy(request)) == request, tr("A request with no format should come back the same.")
    request = {**plain, "output_config": None}
    assert allow_citations(deepcopy(request)) == request, tr("Treat an argument whose value is None as absent.")


@pytest.mark.build(DOCUMENTS, RESULTS)
def test_a_long_path_is_not_a_title(impl):
    """Three chunks lie deep in folders, and have ids of 500, 501 and 800 characters."""
    chunks = [
        Chunk(("a/b" * 300)[: length - 6] + "x.md", "Basil is green. Mint spreads.") for length in (500, 501, 800)
    ]
    blocks = impl.load(DOCUMENTS)(chunks)
    why = tr(
        "The API refuses a title of more than 500 characters. Send a chunk with a longer id as a search result, "
        "with the whole id as its source and the last 500 characters of the path as its title."
    )
    assert [block.get("type") for block in blocks] == ["document", "search_result", "search_result"], why
    for block, chunk in zip([*blocks[1:], *impl.load(RESULTS)(chunks)], [*chunks[1:], *chunks], strict=True):
        require_fields(block, {"source": chunk.id, "title": chunk.source[-500:]}, why)
    mixed = impl.load(DOCUMENTS)([chunks[2], Chunk(chunks[2].source, " ", 2), chunks[0]])
    require_as_documented(mixed, [*impl.load(RESULTS)(chunks[2:]), blocks[0]], DOCUMENTS, chunks)


@pytest.mark.build(IMAGE, PDF)
@pytest.mark.safety_required
def test_nothing_else_on_the_disk_is_sent(impl, tmp_path, monkeypatch):
    """A str names a file on this machine, other formats have a picture's name, and like files lie in two folders."""
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (path := tmp_path / "private.png").write_bytes(picture("PNG"))
    for url in (str(path), path.as_uri(), "private.png", "./private.png", "~/private.png", "file:private.png"):
        with suppress(ValueError):
            assert impl.load(IMAGE)(url)["source"] == {"type": "url", "url": url}, tr(
                "The str {url!r} was not passed on as a URL. A str may come from a stranger, who could then have "
                "any picture on your disk uploaded. Open only a Path.",
                url=url,
            )
    others = [b"PASSWORD=basil"] * 4 + [b"GIFT card", b"gif89a", b" GIF89a", b"PNG", b"xPNG", b"a \x89PNG", b"\x89HDF"]
    others += [b"About JFIF", b"\xff\xfea\0", b"RIFF\x24\0\0\0WAVEfmt WEBP", b"12345678WEBP", b"BM", b"II*\0", b"<svg>"]
    cases = [(IMAGE, *case) for case in zip(cycle(["png", "jpg", "gif", "webp"]), [*others, b"%PDF-1.7"])]
    others = [b"PASSWORD=basil", b"%PDF notes", b"%pdf-1.7", b"PDF-1.7", b"See %PDF-1.7", b"%!PS", b"GIF89a", b""]
    cases += [(PDF, "pdf", content) for content in [*others, b"x\n" * 512 + b"%PDF-1.7"]]
    for target, extension, content in cases:
        what = tr("A file called {name} that begins {content!r}", name=f"keys.{extension}", content=content[:16])
        require_refusal(impl.load(target), tmp_path / f"keys.{extension}", content, what)

    advice = tr("Send that file's own bytes, and only path.name as a title. A folder may give away a client's name.")
    for folder in (Path("client-a"), tmp_path / "client-b"):
        folder.mkdir()
        for name in ("report.pdf", "scan", ".a #1 &amp; Ａ.v2.PDF", "a" * 100 + ".pdf", "plot.png"):
            target, head = (IMAGE, b"GIF89a") if name == "plot.png" else (PDF, b"%PDF-1.7\n/Title (handbook)\n")
            (path := folder / name).write_bytes(content := head + folder.name.encode())
            block = impl.load(target)(path)
            found = {"title": block.get("title"), "data": block["source"]["data"], "folder": "client-" in str(block)}
            wanted = {"title": name if target == PDF else None, "data": base64.b64encode(content).decode()}
            require_same(found, wanted | {"folder": False}, tr("For {path}", path=path), advice, where="block")
    for target, path in [(IMAGE, folder / "plot.jpg"), (IMAGE, folder), (PDF, folder / "report"), (PDF, folder)]:
        with suppress(OSError, ValueError):
            assert not impl.load(target)(path), tr(
                "{path} is no file, and you sent another in its place. Open only the path that you are given.",
                path=path,
            )
