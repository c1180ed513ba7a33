"""The process in which a sealed check's learner code runs. Nothing that it says is trusted.

It obeys four orders: `begin` a check with a fresh import, `load` a target, `call` what it has loaded, and `run` a file
as a program. Meanwhile it may ask the examiner to send an HTTP request, or to call a function that it was given, such
as the person's.
"""

import builtins
import functools
import json
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import anyio.to_thread
import httpx2
from anthropic import Anthropic

from dojo.api.access import NOWHERE, PLACEHOLDER_KEY
from dojo.api.isolation import isolated
from dojo.course.calls import brief
from dojo.course.catalog import Course
from dojo.course.checks import Check
from dojo.course.implementation import Implementation, Source
from dojo.course.tree import Tree, learners_line
from dojo.kit.embedders import BuiltinEmbedder
from dojo.kit.library import Library, NoteStore
from dojo.kit.tools import Tool, ToolError
from dojo.language import use_language
from dojo.plugin.exam.plain import Codec
from dojo.plugin.failures import describe
from dojo.plugin.guards import guarded, off_the_clock
from dojo.running.confinement.cell import Cell


class _Candidate(Codec, httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, orders: IO[str], pipe: IO[str]) -> None:
        self._orders, self._pipe = orders, pipe
        self._lock = threading.Lock()
        self._check_resources = ExitStack()

    def serve(self) -> None:
        Cell(**json.loads(self._orders.readline())).enter()
        self._send({"ready": True})
        for order in map(json.loads, self._orders):
            if "begin" in order:
                self._begin(**order["begin"])
            else:
                self._send(self._obey(order))

    def _send(self, message: dict[str, Any]) -> None:
        print(json.dumps(message), file=self._pipe, flush=True)

    def _ask(self, question: dict[str, Any]) -> Any:
        with self._lock, off_the_clock():
            self._send(question)
            return json.loads(self._orders.readline())

    def _begin(
        self,
        check: dict[str, Any],
        root: str,
        folder: str,
        replaced: Any,
        lang: Any,
        live: bool,
        settings: dict[str, str],
    ) -> None:
        self._check_resources.close()
        os.environ.update(settings)
        use_language(lang)
        self._check = Check(**check)
        sources = {file: Source(Path(path), text) for file, (path, text) in replaced.items()}
        self._implementation = Implementation(Course(Path(root)), Path(folder), replaced=sources)
        self._check_resources.enter_context(isolated(lambda: self, lambda: live, off_the_clock))
        self._tree = self._check_resources.enter_context(Tree(self._implementation))
        self._kept: list[Any] = []
        self._lists: dict[int, list[Any]] = {}

    def _obey(self, order: dict[str, Any]) -> dict[str, Any]:
        try:
            # A little under the examiner's own limit, so that a hang is reported with its line. The examiner
            # ends any hang that this cannot.
            with guarded(0.9 * self._check.time_limit, self._implementation.course.solutions, None):
                answer = {"value": self.encode(self._carry_out(order))}
        except BaseException as error:
            classes = [kind.__name__ for kind in type(error).__mro__]
            answer = {"raised": classes, "text": str(error)[:2000], "failure": self._described(error, order["target"])}
        unwritten = self._tree.unwritten
        answer["unwritten"] = unwritten and self._described(unwritten, order["target"])
        answer["lists"] = {slot: self.encode(items) for slot, items in self._lists.items()}
        return answer

    def _carry_out(self, order: dict[str, Any]) -> Any:
        if "load" in order:
            return self._tree.load(order["load"])
        if "run" in order:
            return self._tree.run(*self.decode(order["run"]))
        callee = self._kept[order["call"]]
        callee = getattr(callee, order["method"]) if order["method"] else callee
        return callee(*self.decode(order["arguments"]), **self.decode(order["keywords"]))

    def _described(self, error: BaseException, target: str) -> dict[str, Any]:
        result = describe(error, self._check, target, self._implementation)
        return {name: getattr(result, name) for name in ("outcome", "message", "location", "crashed")}

    def encode_other(self, value: object) -> dict[str, Any]:
        self._kept.append(value)
        return {"kept": [len(self._kept) - 1, brief(value)]}

    def decode_other(self, kind: str, content: Any) -> Any:
        match kind:
            case "kept":
                return self._kept[content]
            case "list":
                return self._lists.setdefault(content, [])
            case "client":
                http_client = httpx2.Client(transport=self, trust_env=False)
                return Anthropic(api_key=PLACEHOLDER_KEY, base_url=NOWHERE, http_client=http_client, **content)
            case "library":
                return Library(self.decode(content))
            case "builtin":
                return BuiltinEmbedder()
            case "tool":
                return Tool(*self.decode(content))
            case "function":
                return self._function(content)
            case "notes":
                notes = NoteStore()
                for name, number in content.items():
                    setattr(notes, name, functools.wraps(getattr(notes, name))(self._function(number)))
                return notes
        return SimpleNamespace(name="exam", **{name: self._function(number) for name, number in content.items()})

    def _function(self, number: int) -> Callable[..., Any]:
        def function(*arguments: Any, **keywords: Any) -> Any:
            given = {"arguments": self.encode(list(arguments)), "keywords": self.encode(keywords)}
            answer = self._ask({"function": number, **given})
            if "raised" in answer:
                kind = ToolError if answer["raised"] == "ToolError" else getattr(builtins, answer["raised"], Exception)
                raise kind(*answer["arguments"])
            return self.decode(answer["value"])

        return function

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        return self._exchange(request, request.read(), learners_line())

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return await anyio.to_thread.run_sync(self._exchange, request, await request.aread(), learners_line())

    def _exchange(self, request: httpx2.Request, body: bytes, line: object) -> httpx2.Response:
        sent = {"method": request.method, "path": request.url.raw_path.decode(), "headers": dict(request.headers)}
        answer = self._ask({"http": sent | {"body": body.decode("latin-1"), "line": line}})
        if answer["interrupt"]:
            self._tree.interrupt()
        failure = getattr(httpx2, answer["failure"])("The connection failed.") if answer["failure"] else None
        if failure and not answer["status"]:
            raise failure
        body_stream = _Body(answer["body"].encode("latin-1"), failure)
        return httpx2.Response(answer["status"], headers=answer["headers"], stream=body_stream)


class _Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """What the examiner received, and then the failure that broke the stream off, if one did."""

    def __init__(self, content: bytes, failure: Exception | None) -> None:
        self._content, self._failure = content, failure

    def __iter__(self) -> Any:
        yield self._content
        if self._failure:
            raise self._failure

    async def __aiter__(self) -> Any:
        for chunk in self:
            yield chunk


def serve(orders: IO[str], pipe: IO[str]) -> None:
    try:
        _Candidate(orders, pipe).serve()
    finally:
        # It must not wait for a learner's threads, nor run their exit handlers.
        os._exit(0)
