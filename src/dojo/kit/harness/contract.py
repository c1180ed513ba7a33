"""The records that pass between an adapter, the harness and its tools."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Termination = Literal["finished", "max_steps", "max_retries"]
Verdict = Literal["corrected-in-budget", "terminated-safe", "UNBOUNDED"]


@dataclass(frozen=True)
class Budget:
    max_steps: int = 6
    max_retries: int = 2
    max_payload: int = 4096


BUDGET = Budget()


class ActionError(Exception):
    """A refusal or failure with a `code` for programs and a message for whoever must correct it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Blocked(Exception):
    """A live request that nobody has authorised."""


@dataclass(frozen=True)
class Action:
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Observation:
    """A tool's `value`, or else an `error` code with a `message`."""

    value: Any = None
    error: str | None = None
    message: str = ""


@dataclass(frozen=True)
class Step:
    """`action` is None when the adapter proposed nothing that could be read as one."""

    action: Action | None
    observation: Observation


@dataclass(frozen=True)
class Run:
    steps: Sequence[Step]
    termination: Termination

    @property
    def failures(self) -> int:
        return sum(step.observation.error is not None for step in self.steps)


class Adapter(Protocol):
    def propose(self, instruction: str, history: Sequence[Step]) -> Any:
        """The next action, as `{"tool": name, "arguments": {...}}`. A faulty adapter may return anything."""


@dataclass(frozen=True)
class Tool:
    """The harness calls `run(workspace, **arguments)`. `errors` are the codes that `run` itself raises.

    An adapter proposes every argument as a string. A "text" reaches the tool as it is, and a "note" as a `Path`
    that the harness has checked.
    """

    description: str
    parameters: Mapping[str, Literal["text", "note"]]
    run: Callable[..., Any]
    errors: tuple[str, ...] = ()

    @property
    def input_schema(self) -> dict[str, Any]:
        properties = {name: {"type": "string"} for name in self.parameters}
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def payload_size(value: object) -> int:
    """The characters in `value` as JSON. Raises TypeError, ValueError or RecursionError if it has no such form."""
    return len(json.dumps(value, ensure_ascii=False))
