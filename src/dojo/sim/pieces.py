"""A block of a reply together with how it is generated, which decides its tokens, its timing and how it is cut."""

import json
import math
from dataclasses import dataclass, field, replace

from pydantic_core import from_json

from dojo.kit.models import Model
from dojo.sim.request import Block
from dojo.sim.tokens import text_tokens

TOKENS_PER_SECOND = 80
_FRAGMENT = 16  # characters
_CALL_TOKENS = 20  # for the name and the framing


@dataclass(frozen=True)
class Piece:
    block: Block
    tokens: int = 0
    # The text or JSON as it streams. The fragments of one burst are held back until the last is ready.
    bursts: list[list[str]] = field(default_factory=list)
    wait: float = 0  # seconds that a server tool took

    @property
    def seconds(self) -> float:
        return self.wait + self.tokens / TOKENS_PER_SECOND

    def cut(self, tokens: int) -> "Piece":
        """As much as fits in so many tokens."""
        room = sum(len(fragment) for burst in self.bursts for fragment in burst) * tokens // self.tokens
        bursts: list[list[str]] = []
        for burst in self.bursts:
            bursts.append([])
            for fragment in burst:
                if room > 0:
                    bursts[-1].append(fragment[:room])
                room -= len(fragment)
        text = "".join(fragment for burst in bursts for fragment in burst)
        block = dict(self.block)
        if "input" in block:
            block["input"] = _readable_part(text)
        elif block["type"] in ("text", "thinking"):
            block[block["type"]] = text
        return replace(self, block=block, tokens=tokens, bursts=[burst for burst in bursts if burst])


def _fragments(text: str) -> list[str]:
    return [text[n : n + _FRAGMENT] for n in range(0, len(text), _FRAGMENT)]


def text_piece(block: Block, model: Model, tokens: int | None = None) -> Piece:
    text = block[block["type"]]
    count = math.ceil(text_tokens(text, model)) if tokens is None else tokens
    return Piece(block, count, [[fragment] for fragment in _fragments(text)])


def call_piece(block: Block, model: Model, *, eager: bool) -> Piece:
    members = [json.dumps({key: value}, ensure_ascii=False)[1:-1] for key, value in block["input"].items()]
    members = [("{" if n == 0 else ", ") + text + "}" * (n == len(members) - 1) for n, text in enumerate(members)]
    text = "".join(members)
    bursts = [[fragment] for fragment in _fragments(text)] if eager else [_fragments(member) for member in members]
    return Piece(block | {"input": json.loads(text or "{}")}, _call_tokens(text, model), bursts)


def raw_call_piece(block: Block, fragments: tuple[str, ...], model: Model) -> Piece:
    text = "".join(fragments)
    bursts = [[fragment] for fragment in fragments]
    return Piece(block | {"input": _readable_part(text)}, _call_tokens(text, model), bursts)


def _call_tokens(text: str, model: Model) -> int:
    return _CALL_TOKENS + math.ceil(text_tokens(text, model))


def _readable_part(text: str) -> Block:
    """What the SDK makes of unfinished JSON."""
    try:
        value = from_json(text, allow_partial=True)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
