"""Records of requests and their replies, plain or streamed. A simulator's `log` is a list of these."""

import contextlib
import json
import re
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import httpx2

from dojo.kit.models import cost

Clock = Callable[[], float]
SIMULATED_HEADER = "x-dojo-simulated"
MESSAGES = "/v1/messages"


@dataclass
class Exchange:
    """One HTTP request and as much of its response as is known. Each retry by the SDK is an exchange of its own."""

    sent: httpx2.Request = field(repr=False)
    start: float
    end: float
    request: dict[str, Any] = field(default_factory=dict, repr=False)  # the JSON sent; empty for a file
    status: int = 200  # 0 if the connection failed before any response
    headers: httpx2.Headers = field(default_factory=httpx2.Headers, repr=False)
    # The bytes read so far, each with the seconds from `start` to its arrival.
    chunks: list[tuple[float, bytes]] = field(default_factory=list, repr=False)
    failure: Exception | None = None  # what broke the connection
    # In the simulator's own log: the JSON that it answers with, whether or not that is read, and its parsed request.
    answer: dict[str, Any] | None = field(default=None, repr=False)
    prompt: Any = field(default=None, repr=False)

    @property
    def method(self) -> str:
        return self.sent.method

    @property
    def path(self) -> str:
        return self.sent.url.path

    @property
    def is_message(self) -> bool:
        """True if the request asks for a reply, and not for a token count or a file."""
        return self.path.endswith(MESSAGES)

    @property
    def simulated(self) -> bool:
        return self.answer is not None or SIMULATED_HEADER in self.headers

    @property
    def body(self) -> bytes:
        content = b"".join(chunk for _, chunk in self.chunks)
        if "content-encoding" not in self.headers:
            return content
        return httpx2.Response(self.status, headers=self.headers, content=content).content

    @property
    def response(self) -> dict[str, Any]:
        """The JSON that came back. A stream is put together into the message that it stands for."""
        if self.answer is not None:
            return self.answer
        if self.headers.get("content-type", "").startswith("text/event-stream"):
            return _assemble(self.body)
        return _json_object(self.body)

    @property
    def error(self) -> dict[str, Any] | None:
        """The `type` and `message` of a refusal, or of an error that broke off the stream."""
        refused = self.status >= 300
        # A downloaded file may be JSON with an "error" of its own.
        error = self.response.get("error") if refused or self.is_message or not self.status else None
        if isinstance(error, dict):
            return error | {"message": str(error.get("message"))}
        if refused:
            return {"type": "http_error", "message": httpx2.codes.get_reason_phrase(self.status) or "no message"}
        return None

    @property
    def usage(self) -> dict[str, Any]:
        """The reply's `usage`, without nulls. Empty for anything but an answered message."""
        return _without_nulls(self.response.get("usage")) if self.is_message else {}

    @property
    def cost(self) -> float:
        """US dollars, by the model table."""
        if not (usage := self.usage):
            return 0.0
        # The reply of another server names its host, which decides the price.
        answered_by = str(self.response.get("model"))
        return cost(answered_by if "@" in answered_by else self.request["model"], usage)

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self._blocks("text"))

    @property
    def tool_calls(self) -> list[dict[str, Any]]:
        """The reply's `tool_use` blocks."""
        return self._blocks("tool_use")

    @property
    def tool_results(self) -> list[dict[str, Any]]:
        """The `tool_result` blocks of the request's last turn, as the simulator read them. Only its log has these."""
        return self.prompt.tool_results if self.prompt else []

    def _blocks(self, kind: str) -> list[dict[str, Any]]:
        return [block for block in self.response.get("content") or () if block["type"] == kind]


def watch(request: httpx2.Request, response: httpx2.Response, clock: Clock, started: float) -> Exchange:
    """Return an `Exchange` that is filled in as the caller reads `response`."""
    exchange = Exchange(request, started, started, json_body(request), response.status_code, response.headers.copy())

    def note(chunk: bytes) -> bytes:
        exchange.end = clock()
        exchange.chunks.append((exchange.seconds, chunk))
        return chunk

    if response.is_closed:
        exchange.headers.pop("content-encoding", None)
        note(response.content)
    else:
        response.stream = _Tapped(response.stream, note, exchange)
    return exchange


def json_body(request: httpx2.Request) -> dict[str, Any]:
    return _json_object(request.content) if "json" in request.headers.get("content-type", "") else {}


class _Tapped(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, stream: Any, note: Callable[[bytes], bytes], exchange: Exchange) -> None:
        self._stream = stream
        self._note = note
        self._exchange = exchange

    def __iter__(self) -> Iterator[bytes]:
        with self._noting_failure():
            yield from map(self._note, self._stream)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with self._noting_failure():
            async for chunk in self._stream:
                yield self._note(chunk)

    def close(self) -> None:
        self._stream.close()

    async def aclose(self) -> None:
        await self._stream.aclose()

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._exchange.failure = error
            raise


def _assemble(stream: bytes) -> dict[str, Any]:
    """Unlike the SDK's own accumulator, this must take a stream that is cut off or holds broken tool JSON."""
    message: dict[str, Any] = {}
    blocks: dict[int, dict[str, Any]] = {}
    for event in map(_json_object, re.findall(rb"^data:(.*)$", stream, re.MULTILINE)):
        match event:
            case {"type": "message_start", "message": dict(start)}:
                message = start
            case {"type": "content_block_start", "index": index, "content_block": block}:
                blocks[index] = block
            case {"type": "content_block_delta", "index": index, "delta": delta} if index in blocks:
                _extend(blocks[index], delta)
            case {"type": "message_delta", "delta": delta, "usage": usage}:
                message |= {**delta, "usage": message.get("usage", {}) | _without_nulls(usage)}
            case {"type": "error", "error": error}:
                message["error"] = error
    for block in blocks.values():
        if fragments := block.pop("partial_json", ""):
            block["input"] = fragments
            with contextlib.suppress(ValueError):
                block["input"] = json.loads(fragments)
    return message | {"content": list(blocks.values())}


def _extend(block: dict[str, Any], delta: dict[str, Any]) -> None:
    if "citation" in delta:
        block["citations"] = [*(block.get("citations") or []), delta["citation"]]
    for name in delta.keys() & {"text", "thinking", "signature", "partial_json"}:
        block[name] = block.get(name, "") + delta[name]


def _json_object(content: bytes) -> dict[str, Any]:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _without_nulls(record: dict[str, Any] | None) -> dict[str, Any]:
    return {name: value for name, value in (record or {}).items() if value is not None}
