"""Adding cache breakpoints to a copy of each request.

A breakpoint is a `cache_control` marker. It asks the API to cache the prompt up to that place.
A prompt that is too short to be cached is left short, and is never padded.
"""

from typing import Any

from dojo.kit.tools import Request


def with_caching(request: Request, *, ttl: str = "5m", conversation: bool = False) -> Request:
    """Return a copy of `request` with cache breakpoints that last for `ttl`, which is "5m" or
    "1h".

    `request` is a dict of the arguments of `messages.create`. Do not change it, or anything
    inside it. Claude must read the same prompt as before.

    Put a breakpoint in these places, and nowhere else:

    - On the last tool, if there are any tools.
    - On the end of the system prompt, unless it is absent or empty. It may be a string or a
      list of blocks. You may assume that its last block is not blank.
    - If `conversation` is true, on the end of the messages, so that the next turn reads this
      one from the cache. Otherwise no message is cached. Thinking and empty text cannot take a
      marker, so mark the last block that can, or use a top-level marker, which finds it for you.

    Remove every breakpoint that the request already had. They may be:

    - At the top level of the request, or on a tool.
    - On a block of the system prompt or of a message.
    - On a block inside another block's `content`, or inside a document's `source["content"]`.
      Such a document is `{"type": "document", "source": {"type": "content", "content": [blocks]}}`.
      A `search_result` block has a `source` too, but that is a string.

    A message's content is a string or a list of blocks. The blocks are dicts or, in an
    assistant's message, the SDK's objects. The same dict may be used in two places, such as the
    system prompt and a message. Marking it in one place must not mark it in the other.
    """
    # region solution
    # starter: request["cache_control"] = {"type": "ephemeral", "ttl": ttl}
    # starter: return request
    # Start from a copy with no markers, because old ones count towards the API's limit.
    marked = dict(request)
    marked.pop("cache_control", None)
    for part in ("tools", "system", "messages"):
        if part in marked:
            marked[part] = _without_markers(marked[part])

    # A string has nowhere to carry a marker, so it becomes a block.
    if marked.get("system") and isinstance(marked["system"], str):
        marked["system"] = [{"type": "text", "text": marked["system"]}]

    marker = {"type": "ephemeral", "ttl": ttl}
    for part in ("tools", "system"):
        if blocks := marked.get(part):
            blocks[-1]["cache_control"] = marker
    if conversation:
        # The API puts a top-level marker on the last block that can take one.
        marked["cache_control"] = marker
    return marked
    # endregion


# region solution
def _without_markers(value: Any) -> Any:
    """An unmarked copy of a tool, a message, a block or a list of them.

    Unlike deepcopy, this makes two dicts of one that is used in two places.
    """
    if isinstance(value, list | tuple):
        return [_without_markers(item) for item in value]
    if not isinstance(value, dict):
        return value
    copy = dict(value)
    copy.pop("cache_control", None)
    # Only these hold blocks. In a schema or a call's input, a cache_control key is data.
    for key in ("content", "source"):
        if key in copy:
            copy[key] = _without_markers(copy[key])
    return copy


# endregion
