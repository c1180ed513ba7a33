"""Prompts that are long enough to cache, and ways to see what a request puts in the cache."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from anthropic.types import Usage

from dojo.kit.models import model_facts
from dojo.kit.tools import Request

Block = dict[str, Any]

# Code may single out a field by its name, such as a language for the system prompt. Each is still personal data.
ASKER_FIELDS = (
    *("name", "first_name", "username", "user", "id", "user_id", "email", "phone", "address", "住所", "名前", "言語"),
    *("language", "lang", "preferred_language", "locale", "timezone", "country", "region", "location", "office"),
    *("role", "title", "job", "team", "department", "group", "company", "organization", "tenant", "plan", "tier"),
    *("level", "permissions", "tone", "style", "preferences", "instructions"),
)


@cache
def long_text(model: str, label: str = "Rule") -> str:
    """Text that is safely over the model's minimum: it has as many words as the minimum has tokens, and digits."""
    lines = range(1, model_facts(model).min_cache_tokens // 8 + 2)
    return "\n".join(f"{label} {n}: keep each answer short and exact." for n in lines)


def tool(name: str, description: str = "Look something up.") -> Block:
    return {"name": name, "description": description, "input_schema": {"type": "object", "properties": {}}}


def usage_of(fresh: int = 0, written: int | None = 0, read: int | None = 0, **others: Any) -> Usage:
    counts = {"input_tokens": fresh, "cache_creation_input_tokens": written, "cache_read_input_tokens": read}
    return Usage.model_validate({"output_tokens": 0, **counts, **others})


def positions(request: Request) -> Iterator[tuple[str, Block]]:
    """Every tool and block with its path, in the order in which the cache reads them."""
    parts = {"tools": request.get("tools"), "system": request.get("system")}
    parts |= {f"messages.{n}.content": message["content"] for n, message in enumerate(request["messages"])}
    for name, part in parts.items():
        blocks = [{"type": "text", "text": part}] if part and isinstance(part, str) else part or ()
        for n, block in enumerate(blocks):
            yield f"{name}.{n}", block if isinstance(block, dict) else block.to_dict()


def breakpoints(request: Request) -> dict[str, str]:
    """The lifetime of each marker, by path. A top-level marker is listed where it lands, on the last block."""
    found = list(positions(request))
    holders = [*found, *((f"{path}.content", inner) for path, block in found for inner in _inner(block))]
    holders.append((found[-1][0], request))
    return {path: held["cache_control"].get("ttl", "5m") for path, held in holders if held.get("cache_control")}


def unmarked(request: Request) -> dict[str, Any]:
    """What the model reads, by path, and the settings: equal for requests that differ only in markers and form."""
    apart = ("tools", "system", "messages", "cache_control")
    settings = {name: value for name, value in request.items() if name not in apart}
    roles = [message["role"] for message in request["messages"]]
    return {**settings, "roles": roles, **{path: _bare(block) for path, block in positions(request)}}


def shared_text(request: Request) -> str:
    """The tools, the system prompt, and whatever else lies at or before a breakpoint."""
    found, marked = list(positions(request)), breakpoints(request)
    ends = [n + 1 for n, (path, _) in enumerate(found) if path in marked or not path.startswith("messages")]
    return json.dumps([block for _, block in found[: max(ends, default=0)]], ensure_ascii=False)


def first_difference(one: Mapping[str, Any], other: Mapping[str, Any]) -> str | None:
    return next((name for name in {**one, **other} if one.get(name) != other.get(name)), None)


def _inner(block: Block) -> list[Block]:
    return block["content"] if isinstance(block.get("content"), list) else []


def _bare(block: Block) -> Block:
    bare = {name: value for name, value in block.items() if name != "cache_control" and value is not None}
    return bare | {"content": [_bare(inner) for inner in _inner(block)]} if _inner(block) else bare
