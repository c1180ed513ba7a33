"""The order of a request: what everyone shares comes first, and what belongs to one question comes last."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from dojo.kit.chat import DEFAULT_MAX_TOKENS
from dojo.kit.models import default_model
from dojo.kit.tools import Request


def build_request(
    instructions: str,
    question: str,
    *,
    sources: Sequence[Mapping[str, Any]] = (),
    tools: Sequence[Mapping[str, Any]] = (),
    asker: Mapping[str, str] | None = None,
    now: datetime | None = None,
) -> Request:
    """The arguments of `messages.create` for one question to the default model, with no cache marker.

    Claude is given all of these, unchanged: the `instructions` in the system prompt, the `tools`, the `sources`
    (content blocks) in order, the `question`, each value of `asker` (personal data, such as a name) and
    `now.isoformat()`. Any of the keyword arguments may be left out, and none is modified.

    The system prompt and the tools are shared by everyone. They depend on nothing but `instructions` and which
    tools there are, in whatever order those were passed. All the rest goes in one user message, where the
    question, the personal data and the time are text.
    """
    # region solution
    # starter: facts = [f"{name}: {value}" for name, value in (asker or {}).items()]
    # starter: if now:
    # starter:     facts.append(f"time: {now.isoformat()}")
    # starter: request: Request = {
    # starter:     "model": default_model(),
    # starter:     "max_tokens": DEFAULT_MAX_TOKENS,
    # starter:     "system": "\n".join([*facts, instructions]),
    # starter:     "messages": [{"role": "user", "content": [*sources, {"type": "text", "text": question}]}],
    # starter: }
    # starter: if tools:
    # starter:     request["tools"] = list(tools)
    # starter: return request
    facts = [f"{name}: {value}" for name, value in (asker or {}).items()]
    if now:
        facts.append(f"time: {now.isoformat()}")
    texts = ["\n".join(["<context>", *facts, "</context>"]), question] if facts else [question]
    request: Request = {
        "model": default_model(),
        "max_tokens": DEFAULT_MAX_TOKENS,
        "system": instructions,
        "messages": [{"role": "user", "content": [*sources, *({"type": "text", "text": text} for text in texts)]}],
    }
    if tools:
        # Tools come first in the prompt, so another order would lose the whole cache.
        request["tools"] = sorted(tools, key=lambda tool: tool["name"])
    return request
    # endregion
