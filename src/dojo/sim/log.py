"""What a check can inspect afterwards."""

from dataclasses import dataclass, field
from typing import Any

from dojo.kit.models import cost
from dojo.sim.request import Block, Request


@dataclass
class Exchange:
    """One HTTP request and its answer. Each retry by the SDK is an exchange of its own."""

    method: str
    path: str
    start: float
    end: float
    status: int = 200  # 0 when the connection failed
    request: dict[str, Any] = field(default_factory=dict)  # the JSON body as sent
    prompt: Request | None = None  # the same in a regular form, if it had the shape of one
    response: dict[str, Any] | None = None  # the message (whole, even if it was streamed), count or file record
    error: dict[str, Any] | None = None  # `type` and `message`, also of an error in mid-stream

    @property
    def usage(self) -> dict[str, Any]:
        """Empty unless the answer is a message."""
        return dict((self.response or {}).get("usage", {}))

    @property
    def cost(self) -> float:
        return cost(self.request["model"], self.usage) if self.usage else 0.0

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self._blocks("text"))

    @property
    def tool_calls(self) -> list[Block]:
        """The `tool_use` blocks of the reply."""
        return self._blocks("tool_use")

    @property
    def tool_results(self) -> list[Block]:
        """The `tool_result` blocks of the request's last turn."""
        return self.prompt.tool_results if self.prompt else []

    def _blocks(self, kind: str) -> list[Block]:
        return [block for block in (self.response or {}).get("content", ()) if block["type"] == kind]


@dataclass(frozen=True)
class Violation:
    """A request that was refused. Scripted faults are not among these."""

    status: int
    message: str
    explanation: str
    exchange: Exchange = field(repr=False)

    def __str__(self) -> str:
        return f"{self.status} {self.message}\n{self.explanation}"
