"""The side of a sealed check that judges. It loads no learner code, and reads the candidate's answers as data."""

import builtins
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import anthropic
import httpx2

from dojo.api.access import NOWHERE
from dojo.api.connection import Connection
from dojo.course.checks import Check
from dojo.course.implementation import Implementation
from dojo.course.program import Finished
from dojo.course.tree import Tree
from dojo.kit.embedders import BuiltinEmbedder
from dojo.kit.hosts import MODEL_SETTING, PRICES_SETTING
from dojo.kit.library import Library, NoteStore
from dojo.kit.tools import Tool
from dojo.language import current_language
from dojo.plugin.exam.plain import Codec
from dojo.plugin.exam.process import Candidate
from dojo.plugin.failures import Reported

# A candidate can call these methods of an object that it is given, and nothing else of it.
_LENT_METHODS = (("search", "chunk"), ("embed",), ("propose",))
_NOTE_METHODS = ("titles", "read", "save", "delete")


class _Kept:
    """Something that stayed with the candidate. A check can call it or its methods, or hand it back."""

    def __init__(self, tree: "SealedTree", number: int, shown: str, target: str) -> None:
        self._tree, self._number, self._shown, self._target = tree, number, shown, target

    def __repr__(self) -> str:
        return self._shown

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._tree.call(self, None, arguments, keywords)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *arguments, **keywords: self._tree.call(self, name, arguments, keywords)


class SealedTree(Tree, Codec):
    """The `impl` of a sealed check. Its temporary files go to the candidate's folder, where both sides see them."""

    def __init__(
        self, implementation: Implementation, check: Check, candidate: Candidate, api: Callable[[], Connection]
    ) -> None:
        super().__init__(implementation)
        self._check, self._candidate, self._api = check, candidate, api
        self._target = ""
        self._interrupts = False
        self._lent: list[Callable[..., Any]] = []
        self._lists: list[list[Any]] = []

    def __enter__(self) -> Self:
        self._candidate.start()
        code = self.implementation
        replaced = {file: [str(source.path), source.text] for file, source in code.replaced.items()}
        terms: dict[str, Any] = {
            "check": asdict(self._check),
            "root": str(code.course.root),
            "folder": str(code.folder),
        }
        live = not self._api().offline
        terms["settings"] = {name: os.environ.get(name, "") for name in (MODEL_SETTING, PRICES_SETTING)}
        self._candidate.send({"begin": terms | {"replaced": replaced, "lang": current_language(), "live": live}})
        self._earlier_folder, tempfile.tempdir = tempfile.tempdir, self._candidate.folder
        return self

    def __exit__(self, *_: object) -> None:
        tempfile.tempdir = self._earlier_folder

    def load(self, target: str) -> Any:
        self._target = target
        return self._order({"load": target})

    def run(
        self, file: str, arguments: Sequence[str], folder: Path, stdin: str = "", environment: Mapping[str, str] = {}
    ) -> Finished:
        self._target = file
        finished: Finished = self._order({"run": self.encode([file, list(arguments), folder, stdin, environment])})
        return finished

    def interrupt(self) -> None:
        self._interrupts = True

    def call(self, callee: _Kept, method: str | None, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        self._target = callee._target
        named = {"dict": [[name, self._argument(value)] for name, value in keywords.items()]}
        given = {"arguments": list(map(self._argument, arguments)), "keywords": named}
        return self._order({"call": callee._number, "method": method, **given})

    def _argument(self, value: Any) -> Any:
        """A list that is passed empty is there to be filled, as a history is. It is kept up to date on both sides."""
        if type(value) is list and not value and not any(value is known for known in self._lists):
            self._lists.append(value)
        slot = next((slot for slot, known in enumerate(self._lists) if known is value), None)
        return self.encode(value) if slot is None else {"list": slot}

    def _order(self, order: dict[str, Any]) -> Any:
        try:
            self._candidate.send(order | {"target": self._target})
            while "lists" not in (message := self._candidate.receive()):
                self._candidate.send(self._exchange(message["http"]) if "http" in message else self._call_back(message))
            for slot, items in message["lists"].items():
                self._lists[int(slot)][:] = self.decode(items)
            if message["unwritten"]:
                self.unwritten = self.unwritten or Reported(message["unwritten"])
            if "raised" not in message:
                return self.decode(message["value"])
        except BaseException:
            # It is still in the middle of a call, so the next check needs a new one.
            self._candidate.close()
            raise
        raise _raised(message)

    def _call_back(self, message: dict[str, Any]) -> dict[str, Any]:
        function = self._lent[message["function"]]
        arguments, keywords = self.decode(message["arguments"]), self.decode(message["keywords"])
        try:
            return {"value": self.encode(function(*arguments, **keywords))}
        except AssertionError:
            raise
        except Exception as error:
            return {"raised": type(error).__name__, "arguments": list(map(str, error.args))}

    def _exchange(self, sent: dict[str, Any]) -> dict[str, Any]:
        line = tuple(sent["line"]) if sent["line"] else None
        request = httpx2.Request(
            sent["method"],
            f"{NOWHERE}/{sent['path'].lstrip('/')}",
            headers=sent["headers"],
            content=sent["body"].encode("latin-1"),
            extensions={"learners_line": line, "timeout": httpx2.Timeout(600, connect=5).as_dict()},
        )
        answer: dict[str, Any] = {"status": 0, "headers": {}, "body": "", "failure": None}
        try:
            response = self._api().handle_request(request)
            headers = {name: value for name, value in response.headers.items() if name != "content-encoding"}
            answer |= {"status": response.status_code, "headers": headers}
            for chunk in response.iter_bytes():
                answer["body"] += chunk.decode("latin-1")
        except httpx2.TransportError as error:
            answer["failure"] = type(error).__name__
        answer["interrupt"], self._interrupts = self._interrupts, False
        return answer

    def _lend(self, function: Callable[..., Any]) -> int:
        self._lent.append(function)
        return len(self._lent) - 1

    def encode_other(self, value: Any) -> dict[str, Any]:
        match value:
            case _Kept():
                return {"kept": value._number}
            case anthropic.Anthropic():
                return {"client": {"max_retries": value.max_retries}}
            case Library():
                return {"library": self.encode(value.documents())}
            case BuiltinEmbedder():
                return {"builtin": None}
            case NoteStore():
                return {"notes": {name: self._lend(getattr(value, name)) for name in _NOTE_METHODS}}
            case Tool():
                return {"tool": self.encode([value.definition, value.handler, value.irreversible])}
        for names in _LENT_METHODS:
            if all(hasattr(value, name) for name in names):
                return {"methods": {name: self._lend(getattr(value, name)) for name in names}}
        if callable(value):
            return {"function": self._lend(value)}
        raise TypeError(f"A sealed check cannot pass a {type(value).__name__} to the learner's code.")

    def decode_other(self, kind: str, content: Any) -> Any:
        number, shown = content
        return _Kept(self, int(number), str(shown), self._target)


def _raised(message: dict[str, Any]) -> Exception:
    """An exception that a check can catch by the class that the learner's code raised, if that is a well-known one."""
    known = (getattr(anthropic, name, None) or getattr(builtins, name, None) for name in map(str, message["raised"]))
    base = next((kind for kind in known if isinstance(kind, type) and issubclass(kind, Exception)), Exception)
    error: Reported = base.__new__(type(base.__name__, (Reported, base), {}))
    Reported.__init__(error, message["failure"], str(message["text"]))
    return error
