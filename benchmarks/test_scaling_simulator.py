"""Each feature of the simulator, without the SDK, on a usual input and on one ten times the size."""

import base64
import io
import random
from pathlib import Path

import httpx2
import pytest
from corpora import zipf_texts
from PIL import Image
from pypdf import PdfWriter
from simulator_cost import cited_document, tool_loop

from dojo.kit import sample
from dojo.kit.models import DEFAULT_MODEL
from dojo.sim import Call, Page, Read, Search, Simulator

SECTION = "Ten times the input: the simulator"
QUESTION = {"type": "text", "text": "Search for w70 and w300."}
SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}}


def call(*blocks, prepare=lambda sim: None, path="/v1/messages", **fields):
    """A function that has a new simulator answer this request. `prepare` may return more blocks."""

    def answer():
        sim = Simulator()
        content = [*(prepare(sim) or []), *blocks, QUESTION]
        body = {"model": DEFAULT_MODEL, "messages": [{"role": "user", "content": content}], **fields}
        body |= {"max_tokens": 60_000} if path == "/v1/messages" else {}
        return answered(httpx2.Request("POST", f"http://sim{path}", json=body), sim)

    return answer


def answered(request, sim=None):
    response = (sim or Simulator()).handle(request)
    assert response.status_code == 200, response.read()
    return response.read()


def again(request):
    return lambda: answered(request)


def scripted(*steps, **fields):
    def prepare(sim):
        sim.script(*steps)

    return call(prepare=prepare, **fields)


def text_blocks(count):
    return [{"type": "text", "text": text} for text in zipf_texts(count, 50)]


def tools(count, **extra):
    descriptions = enumerate(zipf_texts(count, 20))
    return [{"name": f"tool_{n}", "description": text, "input_schema": SCHEMA, **extra} for n, text in descriptions]


def attachment(kind, media_type, content, **extra):
    source = {"type": "base64", "media_type": media_type, "data": base64.b64encode(content.getvalue()).decode()}
    return call({"type": kind, "source": source, **extra})


def image(kilopixels):
    size, content = (kilopixels, 1000), io.BytesIO()
    Image.frombytes("L", size, random.Random(1).randbytes(size[0] * size[1])).save(content, "PNG")
    return attachment("image", "image/png", content)


def pdf(copies):
    writer, content = PdfWriter(), io.BytesIO()
    for _ in range(copies):
        writer.append(Path(sample.__file__).with_name("files") / "annual-report.pdf")
    writer.write(content)
    return attachment("document", "application/pdf", content, citations={"enabled": True})


def caching(count):
    *blocks, last = text_blocks(count)
    return call(*blocks, last | {"cache_control": {"type": "ephemeral"}})


def structured(count):
    fields = {f"field_{n}": {"type": "string"} for n in range(count)}
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    return call(output_config={"format": {"type": "json_schema", "schema": schema}})


def web_search(count):
    pages = [Page(f"https://example.com/{n}", f"Page {n}", text) for n, text in enumerate(zipf_texts(count, 50))]

    def prepare(sim):
        sim.pages = pages
        sim.script([Search("w70"), Read()])

    return call(prepare=prepare, tools=[{"type": "web_search_20250305", "name": "web_search"}])


def code_execution(rows):
    table = "hall,kilos\n" + "".join(f"h{n % 7},{n}\n" for n in range(rows))

    def upload(sim):
        return [{"type": "container_upload", "file_id": sim.files.add("harvest.csv", table.encode()).id}]

    return call(prepare=upload, tools=[{"type": "code_execution_20250825", "name": "code_execution"}])


def upload(kilobytes):
    files = {"file": ("notes.txt", b"basil " * (kilobytes * 1000 // 6), "text/plain")}
    return lambda: answered(httpx2.Request("POST", "http://sim/v1/files", files=files))


FEATURES = {
    "Tool loop with thinking": ("turns", 10, lambda n: again(tool_loop(n))),
    "Choosing a tool": ("tools", 20, lambda n: call(tools=tools(n))),
    "Parallel calls": ("calls", 20, lambda n: scripted([Call("tool_0", {})] * n, tools=tools(1))),
    "Streamed text": ("words", 1000, lambda n: scripted("basil " * n, stream=True)),
    "Streamed call": (
        "words",
        1000,
        lambda n: scripted(Call("tool_0", {"query": "basil " * n}), tools=tools(1), stream=True),
    ),
    "Counting tokens": ("blocks", 100, lambda n: call(*text_blocks(n), path="/v1/messages/count_tokens")),
    "Caching": ("blocks", 100, caching),
    "Citations": ("sentences", 300, lambda n: again(cited_document(n))),
    "Structured output": ("fields", 20, structured),
    "Image": ("kilopixels", 200, image),
    "PDF": ("copies of the sample", 2, pdf),
    "Web search": ("pages", 100, web_search),
    "Code execution": ("rows", 2000, code_execution),
    "File upload": ("kB", 500, upload),
}


@pytest.mark.parametrize("feature", FEATURES)
def test_feature(race, figures, feature):
    unit, size, build = FEATURES[feature]
    took = race({"large": build(size * 10), "small": build(size)}, 5)
    figures.growth(f"{feature}, {size * 10:,} {unit}", took["large"], f"{size:,} {unit}", took["small"])
