"""The vocabulary in which a check says what the model does next."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from dojo.sim.request import Request

StopReason: TypeAlias = Literal[
    "end_turn",
    "stop_sequence",
    "tool_use",
    "pause_turn",
    "max_tokens",
    "model_context_window_exceeded",
    "refusal",
    "schema_enforcement_failed",
]
Break: TypeAlias = Literal["error", "connection", "silence"]


@dataclass(frozen=True)
class Page:
    """A page of the simulated web."""

    url: str
    title: str
    text: str
    age: str | None = None


@dataclass(frozen=True)
class Call:
    """A call of a client tool."""

    name: str
    input: Mapping[str, Any] = field(default_factory=dict)
    id: str | None = None


class RawCall:
    """A call whose input streams as exactly these fragments, valid JSON or not."""

    def __init__(self, name: str, *fragments: str, id: str | None = None) -> None:
        self.name, self.fragments, self.id = name, fragments, id


@dataclass(frozen=True)
class Thinking:
    """A thinking block. `tokens` is what it is billed as; by default that follows the effort or the budget."""

    text: str = "I should work out what is being asked, then check it against what I was given."
    tokens: int | None = None


@dataclass(frozen=True)
class Redacted:
    """A redacted thinking block."""


class Cited:
    """Text that cites each of `quotes` (by default, itself) wherever the request lets it be cited."""

    def __init__(self, text: str, *quotes: str) -> None:
        self.text, self.quotes = text, quotes or (text,)


@dataclass(frozen=True)
class Search:
    """A web search. It finds `pages` if given, else the simulator's pages that match; `error` is an error code."""

    query: str
    _: KW_ONLY
    pages: Sequence[Page] | None = None
    error: str | None = None


@dataclass(frozen=True)
class FindTools:
    """A search among the deferred tools, by words or by a pattern as the search tool has it; `error` is a code."""

    query: str
    error: str | None = None


@dataclass(frozen=True)
class CodeRun:
    """A command in the container, with its outcome. `files` are its outputs, by name; `error` is an error code."""

    command: str = "python analyse.py"
    _: KW_ONLY
    stdout: str = ""
    stderr: str = ""
    return_code: int = 0
    files: Mapping[str, bytes] = field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class CodeFile:
    """A file written in the container with its text editor; `error` is an error code."""

    path: str
    text: str = ""
    error: str | None = None


@dataclass(frozen=True)
class Analysis:
    """A run that really computes statistics from the uploaded CSV, and draws it under the name `plot`."""

    plot: str | None = "plot.png"
    skip_bad_rows: bool = False


@dataclass(frozen=True)
class Read:
    """Whatever the rule-based reader would say at this point."""


ServerPart: TypeAlias = Search | FindTools | CodeRun | CodeFile | Analysis
Part: TypeAlias = str | Call | RawCall | Thinking | Redacted | Cited | Read | ServerPart


class Reply:
    """One reply. With no parts, its content is empty.

    stop: by default `tool_use` if it calls a client tool, else `end_turn`.
    thinks: False leaves out the thinking block that comes first when thinking is on.
    delay: extra virtual seconds before the first token.
    breaks: ends a stream early, after `after` events (by default, just before the last block is complete).
    """

    def __init__(
        self,
        *parts: Part,
        stop: StopReason | None = None,
        thinks: bool = True,
        delay: float = 0,
        breaks: Break | None = None,
        after: int | None = None,
    ) -> None:
        for part in parts:
            if not isinstance(part, Part):
                raise TypeError(f"{part!r} cannot be part of a reply.")
        for value, kind in ((stop, StopReason), (breaks, Break)):
            if value not in (None, *get_args(kind)):
                raise ValueError(f"{value!r} is not one of {', '.join(get_args(kind))}.")
        self.parts, self.stop, self.thinks = parts, stop, thinks
        self.delay, self.breaks, self.after = delay, breaks, after

    def __repr__(self) -> str:
        endings = [f"{name}={value!r}" for name, value in (("stop", self.stop), ("breaks", self.breaks)) if value]
        return f"Reply({', '.join([*map(repr, self.parts), *endings])})"


@dataclass(frozen=True)
class Fault:
    """A failure of the next `times` requests to `path`: an HTTP status, "connection" or "timeout".

    A 429 asks for a wait of `retry_after` seconds. With None it asks for none, like a monthly spending cap.
    """

    status: int | Literal["connection", "timeout"]
    _: KW_ONLY
    times: int = 1
    retry_after: int | None = 1
    path: str = "/v1/messages"


@dataclass(frozen=True)
class Forever:
    """This step answers every request from now on."""

    step: Step


Step: TypeAlias = Part | Sequence[Part] | Reply | Fault | Forever | Callable[[Request], "Step | None"]
