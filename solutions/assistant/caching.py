"""Cache breakpoints, placed afresh on a copy of each request. Prompts are never padded to reach the minimum."""

from copy import deepcopy
from typing import Any

from dojo.kit.tools import Request


def with_caching(request: Request, *, ttl: str = "5m", conversation: bool = False) -> Request:
    """A copy of `request`, the arguments of `messages.create`, with breakpoints that last for `ttl` (5m or 1h).

    One goes on the last tool, and one on the end of the system prompt, which may be a string or a list of blocks.
    A part that is absent or empty gets none. With `conversation`, a third goes on the end of the messages, so that
    the next turn reads this one; without it, no message is cached.

    These are the only breakpoints. Any that the request had are dropped: at the top level, on tools, or on blocks
    of the system prompt or messages, those in another block's `content` included. Claude reads the same prompt as
    before. A message's content is a string or a list of blocks, which are dicts or, in an assistant's message, the
    SDK's objects. `request`, and everything inside it, is left as it was.
    """
    # region solution
    # starter: request["cache_control"] = {"type": "ephemeral", "ttl": ttl}
    # starter: return request
    marked = deepcopy(request)
    if marked.get("system") and isinstance(marked["system"], str):
        # A bare string has nowhere to carry a marker.
        marked["system"] = [{"type": "text", "text": marked["system"]}]
    shared = [marked.get("tools") or [], marked.get("system") or []]

    marked.pop("cache_control", None)
    for blocks in [*shared, *(message["content"] for message in marked["messages"])]:
        _drop_markers(blocks)

    marker = {"type": "ephemeral", "ttl": ttl}
    for blocks in filter(None, shared):
        blocks[-1]["cache_control"] = marker
    if conversation:
        # The API puts a top-level marker on the last block that can take one.
        marked["cache_control"] = marker
    return marked
    # endregion


# region solution
def _drop_markers(blocks: Any) -> None:
    # Only blocks are visited: a key of the same name in a schema or a call's input is data.
    for block in blocks:
        if isinstance(block, dict):
            block.pop("cache_control", None)
            _drop_markers(block.get("content") or ())


# endregion
