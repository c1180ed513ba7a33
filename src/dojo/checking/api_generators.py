"""Every class of API error, and every shape of reply."""

from collections.abc import Sequence
from typing import Any

import anthropic
import httpx2
from hypothesis import strategies as st

from dojo.checking.generators import FINAL_STOPS
from dojo.sim import Call, Fault, Read, Redacted, Reply, Thinking

API_ERRORS: tuple[tuple[Fault, type[Exception]], ...] = (
    (Fault(400), anthropic.BadRequestError),
    (Fault(401), anthropic.AuthenticationError),
    (Fault(403), anthropic.PermissionDeniedError),
    (Fault(404), anthropic.NotFoundError),
    (Fault(413), anthropic.APIStatusError),
    (Fault(429), anthropic.RateLimitError),
    (Fault(500), anthropic.InternalServerError),
    (Fault(529), anthropic.APIStatusError),
    (Fault("connection"), anthropic.APIConnectionError),
    (Fault("timeout"), anthropic.APITimeoutError),
)

# A stream may break before its first block or inside its last. A request that does not stream just fails.
BROKEN_STREAMS = tuple(
    Reply("It is", breaks=how, after=after) for how in ("error", "connection") for after in (1, None)
)
# The SDK does not wrap the error of a connection that drops after the reply has begun.
STREAM_ERRORS = (anthropic.APIError, httpx2.TransportError)

# One block of each type that a reply may hold, whether or not a script can ask for it in that place.
REPLY_BLOCKS: tuple[dict[str, Any], ...] = (
    {"type": "text", "text": "So."},
    {"type": "text", "text": " \n"},
    {"type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk"},
    {"type": "thinking", "thinking": "", "signature": "c2lnbmVk"},
    {"type": "redacted_thinking", "data": "c2VhbGVk"},
    {"type": "tool_use", "id": "toolu_1", "name": "look", "input": {}},
    {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}},
    {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []},
    {
        "type": "bash_code_execution_tool_result",
        "tool_use_id": "srvtoolu_2",
        "content": {"type": "bash_code_execution_tool_result_error", "error_code": "unavailable"},
    },
    {"type": "container_upload", "file_id": "file_1"},
)

# What a reply without a call may hold.
REPLY_CONTENTS: tuple[tuple[Any, ...], ...] = (
    ("Twelve.",),
    (),
    ("\n\n",),
    (Thinking("Hm."),),
    (Redacted(),),
    (Thinking("Hm."), " "),
    ("Twelve.", Thinking("Hm.")),
    (Thinking("Hm."), Redacted(), " 十二。\n", "\n", "Twelve."),
)


def final_replies() -> st.SearchStrategy[Reply]:
    """Every shape of reply that ends a question."""
    return st.builds(
        lambda parts, stop: Reply(*parts, stop=stop, thinks=False),
        st.sampled_from(REPLY_CONTENTS),
        st.sampled_from(FINAL_STOPS),
    )


def legal_replies(tool_names: Sequence[str]) -> list[Reply]:
    """Every shape of reply to a request that offers these tools. `Read` is a sensible call, or else an answer."""
    replies = [Reply(*parts, stop=stop, thinks=False) for parts in REPLY_CONTENTS for stop in FINAL_STOPS]
    replies += [Reply(Read()), Reply("Looking.", Read())]
    for name in tool_names:
        call, other = Call(name), Call(tool_names[0], {"unknown": 1})
        replies += [Reply("Looking.", call), Reply("\n", call), Reply(call, other, call)]
        replies += [Reply(call, stop="max_tokens"), Reply(call, stop="refusal")]
    return replies
