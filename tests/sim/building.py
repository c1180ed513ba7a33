"""Short ways to write requests."""

import base64
import io

import httpx2
from PIL import Image

from dojo.kit import models

BASE = {"model": models.DEFAULT_MODEL, "max_tokens": 2048}
WEB = {"type": models.WEB_SEARCH_TYPE, "name": models.WEB_SEARCH_NAME}
CODE = {"type": models.CODE_EXECUTION_TYPE, "name": models.CODE_EXECUTION_NAME}
MARK = {"cache_control": {"type": "ephemeral"}}
MARK_1H = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
CITE = {"citations": {"enabled": True}}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def _message(role, content):
    blocks = [text(item) if isinstance(item, str) else item for item in content]
    return {"role": role, "content": blocks}


def user(*content):
    return _message("user", content)


def assistant(*content):
    return _message("assistant", content)


def call(id="a", **more):
    return {"type": "tool_use", "id": id, "name": "look", "input": {}, **more}


def result(id="a", content="done", **more):
    return {"type": "tool_result", "tool_use_id": id, "content": content, **more}


def closed(**properties):
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def tool(name="look", description="", schema=None, **more):
    return {"name": name, "description": description, "input_schema": schema or closed(), **more}


def document(data, **more):
    return {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": data}, **more}


def found(*blocks, **more):
    return {"type": "search_result", "source": "a.md", "title": "A", "content": [text(b) for b in blocks], **more}


def encoded(kind, media_type, content, **more):
    source = {"type": "base64", "media_type": media_type, "data": base64.b64encode(content).decode()}
    return {"type": kind, "source": source, **more}


def png(width=8, height=8, media_type="image/png"):
    content = io.BytesIO()
    Image.new("1", (width, height)).save(content, "PNG")
    return encoded("image", media_type, content.getvalue())


def post(sim, *messages, **fields):
    """Send a body without the SDK, and return its exchange."""
    body = BASE | {"messages": list(messages) or [user("Hello")]} | fields
    sim.handle(httpx2.Request("POST", "http://sim/v1/messages", json=body)).read()
    return sim.log[-1]


def said(exchange):
    return assistant(*exchange.response["content"])


def answers(exchange, content="done"):
    return user(*(result(block["id"], content) for block in exchange.tool_calls))


def kinds(exchange):
    return [block["type"] for block in exchange.response["content"]]
