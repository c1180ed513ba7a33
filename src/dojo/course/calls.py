"""Noting the last call that a check made into the learner's code, so that a failure can show it."""

import functools
import inspect
import re
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from types import FunctionType
from typing import Any

_NOTHING = object()
_LONGEST = 400
# The folder that pytest makes for one check. Where it lies tells a learner nothing.
CHECKS_FOLDER = r"(?a)([A-Z]:)?([/\\]{1,2}[\w.~-]+){0,12}[/\\]{1,2}pytest-\d+[/\\]+(popen-gw\d+[/\\]+)?[\w-]+"


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxstring = self.maxother = 120
        self.maxlevel = 4
        # Keys are sorted, so the default of four would hide a request's system, thinking and tools.
        self.maxdict = 8

    def repr_mappingproxy(self, value: Any, level: int) -> str:
        return self.repr_dict(dict(value), level)

    def repr_instance(self, value: object, level: int) -> str:
        if isinstance(value, PurePath):
            return f"Path({self.repr_str(re.sub(CHECKS_FOLDER, '<tmp>', str(value)), level)})"
        if type(value).__repr__ is object.__repr__:
            return f"<{type(value).__name__}>"
        return f"<{value.__name__}>" if isinstance(value, FunctionType) else super().repr_instance(value, level)


def brief(value: object) -> str:
    """A value on one line, however large it is."""
    text = " ".join(_Brief().repr(value).splitlines())
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."


def _as_given(value: Any, levels: int = 4) -> Any:
    """A copy of as much as `brief` shows, so that an argument which the function changes is shown as it was given."""
    if type(value) is list and levels:
        return [_as_given(item, levels - 1) for item in value[: reprlib.aRepr.maxlist + 1]]
    if type(value) is dict and levels:
        return value | {key: _as_given(item, levels - 1) for key, item in islice(value.items(), 20)}
    return value


@dataclass
class Call:
    """`target` is `file::name`, with a dotted name for a method."""

    target: str
    arguments: list[Any]
    keywords: dict[str, Any]
    returned: Any = _NOTHING

    @property
    def has_returned(self) -> bool:
        return self.returned is not _NOTHING

    def __str__(self) -> str:
        given = [*map(brief, self.arguments), *(f"{name}={brief(value)}" for name, value in self.keywords.items())]
        return f"{self.target.partition('::')[2].removesuffix('.__init__')}({', '.join(given)})"


class Calls:
    """`last` leaves out the calls that learner code makes itself."""

    def __init__(self) -> None:
        self.last: Call | None = None
        self._depth = 0
        self._watched: dict[int, Any] = {}

    def watched(self, target: str, value: Any, package: str) -> Any:
        """A function is wrapped. A class stays the same class, with its public methods wrapped."""
        if id(value) not in self._watched and str(getattr(value, "__module__", "")).startswith(f"{package}."):
            if isinstance(value, type):
                for name, member in list(vars(value).items()):
                    if isinstance(member, FunctionType) and (name == "__init__" or not name.startswith("_")):
                        setattr(value, name, self._wrapped(f"{target}.{name}", member, skipped=1))
            self._watched[id(value)] = self._wrapped(target, value, skipped=0)
        return self._watched.get(id(value), value)

    def _wrapped(self, target: str, function: Callable[..., Any], skipped: int) -> Callable[..., Any]:
        if not isinstance(function, FunctionType) or inspect.iscoroutinefunction(function):
            return function

        @functools.wraps(function)
        def noted(*arguments: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            if self._depth:
                return function(*arguments, **keywords)
            given = [_as_given(value) for value in arguments[skipped:]]
            call = self.last = Call(target, given, keywords)
            self._depth += 1
            try:
                call.returned = function(*arguments, **keywords)
            finally:
                self._depth -= 1
            return call.returned

        return noted
