"""Recorded exchanges with the real API, and the changes that let a simulator of today's API be sent them."""

import copy
import io
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from PIL import Image
from pypdf import PdfWriter

from dojo.kit.models import find_model
from dojo.sim import Simulator
from dojo.sim.errors import ApiError
from dojo.sim.parsing import parse_request
from dojo.sim.seals import seal
from dojo.sim.signatures import THINKING_TYPES, sign

Record = dict[str, Any]


def conversations(folder: Path) -> list[list[Record]]:
    found = defaultdict(list)
    with (folder / "exchanges.jsonl").open(encoding="utf-8") as lines:
        for line in filter(str.strip, lines):
            record = json.loads(line)
            found[record["conversation"]].append(record)
    return list(found.values())


def real_usage(record: Record) -> Record:
    if not record["sse"]:
        response = record["response"] or {}
        return response if "input_tokens" in response else response.get("usage", {})
    usage: Record = {}
    for line in record["sse"].splitlines():
        if line.startswith("data:") and '"usage"' in line:
            event = json.loads(line.removeprefix("data:"))
            reported = event.get("message", event).get("usage") or {}
            usage |= {key: value for key, value in reported.items() if value is not None}
    return usage


def real_error(record: Record) -> str:
    return str((record["response"] or {}).get("error", {}).get("message", ""))


def adapt(record: Record, sim: Simulator) -> Record:
    """The recorded body, as its author would send it today to this simulator."""
    body = copy.deepcopy(record["request"])
    if record["status"] != 404 and isinstance(body.get("model"), str) and not find_model(body["model"]):
        body["model"] = _successor(body)
    for name in ("temperature", "top_p", "top_k"):
        if name not in real_error(record):
            body.pop(name, None)
    if "output_format" in body:
        body.setdefault("output_config", {})["format"] = body.pop("output_format")
    for tool in body.get("tools") or ():
        if tool.get("type") in ("text_editor_20241022", "text_editor_20250124", "text_editor_20250429"):
            tool.update(type="text_editor_20250728", name="str_replace_based_edit_tool")
    if isinstance(body.get("container"), str):
        del body["container"]
    _replace_foreign_values(body.get("messages"), sim)
    _sign_again(body)
    return body


def _successor(body: Record) -> str:
    """A live model with the same tokeniser. Haiku 4.5 is the one that still takes a prefill."""
    prefills = any(message.get("role") == "assistant" for message in body.get("messages", [])[-1:])
    return "claude-haiku-4-5" if "haiku" in body["model"] or prefills else "claude-sonnet-4-6"


def _replace_foreign_values(value: object, sim: Simulator) -> None:
    if isinstance(value, list):
        for item in value:
            _replace_foreign_values(item, sim)
    elif isinstance(value, dict):
        kind, source = value.get("type"), value.get("source")
        if kind == "web_search_result" and "encrypted_content" in value:
            value["encrypted_content"] = seal("page", [value["url"], value["title"], ""])
        elif kind == "container_upload":
            value["file_id"] = _stand_in(sim, value["file_id"], kind)
        elif isinstance(source, dict) and source.get("type") == "file":
            source["file_id"] = _stand_in(sim, source["file_id"], kind)
        _replace_foreign_values(value.get("content"), sim)


def _stand_in(sim: Simulator, foreign_id: str, kind: object) -> str:
    """The id of a blank file that plays the same part throughout a conversation."""
    name = foreign_id + {"image": ".png", "document": ".pdf"}.get(str(kind), ".csv")
    if stored := [file.id for file in sim.files.values() if file.filename == name]:
        return stored[0]
    content = io.BytesIO()
    if kind == "image":
        Image.new("RGB", (200, 200)).save(content, "PNG")
    elif kind == "document":
        writer = PdfWriter()
        writer.add_blank_page(595, 842)
        writer.write(content)
    return sim.files.add(name, content.getvalue()).id


def _sign_again(body: Record) -> None:
    for n, message in enumerate(body.get("messages", ())):
        blocks = message.get("content")
        if isinstance(blocks, list) and any(block.get("type") in THINKING_TYPES for block in blocks):
            try:
                before = parse_request(body | {"messages": body["messages"][:n], "max_tokens": 1})
            except ApiError:
                return  # the simulator will give the same answer for the whole request
            sign(before, f"reply {n}", blocks)
