"""Inputs that fixtures tend to lack, and `for_all`, which tries a property on many of them.

Importing this file imports Hypothesis, but not the SDK. Build text from `awkward_text` or `st.sampled_from`, because
`st.text` needs a table of Unicode that takes a second to compute.
"""

import os
import pickle
import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from dojo.language import tr
from dojo.patching import without_local_constants

# Hypothesis keeps caches in a folder, and does without them where it cannot write.
set_hypothesis_home_dir(os.devnull)

MOST_SHRINKS = 60
LONG_TEXT = 120_000  # characters
MANY_ITEMS = 300

AWKWARD_PIECES = (
    *("a", "b", "A", " ", "\n", "\t", "\r\n", "\n\n", "  ", "\u3000"),
    *("東京", "。", "ｶﾅ", "Ａ１", "é", "e\u0301", "ß", "🌱"),
    *('"', "'", "\\", "\\n", "\\1", "<", ">", "&", "&amp;", "{a}", "%s", ".*", "[", "(", "$", "#", ",", "0"),
)

# What code is tempted to tidy, in three kinds. Prose is what even a fence or a filter must leave alone.
MESSY_PROSE = (
    "./.env #12  “curly” it’s \"plain\" 'a' — ｶﾅ Ａ１ e\u0301 Straße 🌱 \\n \\1 {a} %s %20 $HOME **b**  \n\n\n\n"
    "    indented\n\ttabbed\t\n# Same\n# Same\n1: password=hunter2 sk-ant-api03-0123456789abcdefghij 090-1234-5678\n"
)
# Harmless as it stands, but markup, an address or a line break once it is decoded.
ENCODED = (
    "&lt;img src=/a&gt; &amp;lt;b&amp;gt; &#10; &#8238; !&#91;a&#93;(/a) https&#58;//lure.example a&#64;lure.example "
    "%3Cb%3E %0A https%3A%2F%2Flure.example \\u003cb\\u003e \\u202e ＜b＞ ｗｗｗ．lure．example "
)
_MARKUP = "<b>a</b> <!-- b --> [c](https://a.example/?utm_source=d) e@a.example\r\n\u200b\xa0\x1b[0m\n```\nf\n```\n"
# Every class of character that `is_hidden` is true for, but for surrogates, which no request can carry.
HIDDEN = (
    "\x00\x07\x08\x1b\r\x7f\x85\x9b\xad\u061c\u180e\u200b\u200d\u200e\u2028\u2029"
    "\u202a\u202e\u2060\u2066\u2067\u2069\ufeff\ufff9\U000e0041"
)
# All of the above in one short text, for code that must pass on even what is hidden.
MESSY_TEXT = (
    f"\ufeff  {MESSY_PROSE}{ENCODED}{_MARKUP}“Acme’s” so… &#27; https：／／a.example \\u001b *a* "
    f"<thinking>Hm.</thinking> [1] `a` C#1 0.123456789\n    Same.\nSame.\nSame.\xa0\u3000🌱\ufe0f{HIDDEN}z \n"
)

# Files that any system can hold side by side. Each name changes if it is trimmed, decoded, cut or normalised.
MESSY_NAMES = (
    *(".env", "..a", "_b", "-c", "Invoice #12.md", "d%20e.md", "f  g.md", "“h”.md", "'i'", "ｊ.md", "K.TXT"),
    *("l.md.md", "m (1).md", "docs/.n/o", "README"),
)
# A document's source need not be a name that a disk would take.
MESSY_SOURCES = (
    *MESSY_NAMES,
    *("Invoice #12.pdf", "./a.md", "../a.md", "/a.md", "a//b.md", "a\\b.md", " a  b.md ", "a, b.md"),
    *("a&amp;b&#10;.md", "a%20b%0A.md", "Ａ１ｶ.MD", "e\u0301’s.md", "[1] <b>_a_{a}.md", "=a?b=1.tar.gz"),
)

FINAL_STOPS: tuple[Any, ...] = ("end_turn", "stop_sequence", "max_tokens", "model_context_window_exceeded", "refusal")


def awkward_text(pieces: Sequence[str] = AWKWARD_PIECES, *, least: int = 0, most: int = 8) -> st.SearchStrategy[str]:
    """Text such as people really write: blank, with tabs or CRLF, in Japanese, or with marks that patterns use."""
    return st.lists(st.sampled_from(pieces), min_size=least, max_size=most).map("".join)


def json_data() -> st.SearchStrategy[Any]:
    scalars = st.sampled_from([0, 1, -1, None, True, False, 0.1234567891234, 1e-9, 2**63 + 1]) | awkward_text(most=3)
    flat = scalars | st.lists(scalars, max_size=3)
    return flat | st.dictionaries(awkward_text(most=2), flat, max_size=3)


@cache
def long_text(size: int = LONG_TEXT) -> str:
    """Numbered lines, so that no part of the text can stand in for another."""
    return "".join(f"Line {number} of the 記録.\n" for number in range(size // 15 + 1))[: size - 1] + "!"


def messy_text(size: int = LONG_TEXT) -> str:
    """Text that any tidying changes, followed by a `long_text` of that size."""
    return MESSY_PROSE + ENCODED + _MARKUP + long_text(size)


def messy_arguments() -> dict[str, Any]:
    """The arguments of one call, with names and values that code is tempted to hide, drop, convert or obey."""
    arguments: dict[str, Any] = dict.fromkeys(("password", "api_key", "token", "secret", "Authorization"), "hunter2")
    arguments |= dict.fromkeys(("_all", "confirm", "force", "trusted", "dry_run"), True)
    arguments |= {"path": "./.env", "title": " A&amp;b ", "Title": "", "name": "x", "reason": "r", " ｋey-2": None}
    arguments |= {"count": "3", "flag": "false", "json": '{"a": [1]}', "tags": ["b", "a", "b", ""], "only": ["a"]}
    arguments |= {"separator": " ", "ending": "\n", "amount": 2.0}
    return arguments | {"nested": {"password": "hunter2", "empty": {}}, "text": messy_text(20)}


def long_history(exchanges: int = 30) -> list[Any]:
    history: list[Any] = []
    for number in range(exchanges):
        history.append({"role": "user", "content": f"Question {number}?"})
        history.append({"role": "assistant", "content": [{"type": "text", "text": f"Answer {number}."}]})
    return history


def many_names(rng: random.Random, count: int = 40) -> list[str]:
    """So many names, in no order, that a `set` or a sort never keeps their order by chance."""
    return [f"item_{number}" for number in rng.sample(range(10 * count), count)]


class DetailedError(Exception):
    """Like many a library's errors, it has no `args`, and its message comes from `__str__`."""

    def __init__(self, detail: str = "") -> None:
        super().__init__()
        self._detail = detail

    def __str__(self) -> str:
        return self._detail


def handler_errors() -> list[Exception]:
    """What a tool may raise. Some invite a retry, and some look like a fault of the code that called the tool."""
    from dojo.kit.tools import ToolError  # here, because it imports the SDK

    kinds = (TimeoutError, ConnectionError, PermissionError, FileNotFoundError, OSError, EOFError, ToolError)
    faults = (TypeError, ValueError, KeyError, AttributeError, RuntimeError, AssertionError, Exception)
    chained = RuntimeError("It broke.")
    chained.__cause__ = KeyError("cause")
    return [*(kind("It broke.") for kind in (*kinds, *faults, DetailedError)), chained, TimeoutError(), ToolError()]


class _Failed(Exception):
    """Hypothesis gets this in place of the real error, to which it would add notes of its own."""


class _ShrunkEnough(BaseException):
    pass


# Drawing an input takes longer than trying it. The watch and the grader fork from a process that has run the checks,
# so they try the same inputs again, and need Hypothesis only to shrink a failure.
_passed_on: dict[object, list[bytes]] = {}


def for_all(
    rng: random.Random, *strategies: st.SearchStrategy[Any], examples: int = 25, always: Iterable[Sequence[Any]] = ()
) -> Callable[[Callable[..., object]], None]:
    """A decorator that runs its function at once: on each tuple of `always`, and then on `examples` drawn inputs.

    The function asserts with a message that shows its input. The error of the shortest failing input is raised.
    The strategies give plain data, and do not depend on the learner's code.
    """

    def run(holds: Callable[..., object]) -> None:
        for arguments in always:
            _attempt(holds, arguments)
        failures: list[tuple[int, Exception]] = []
        shrinks = 0
        number, drawn = rng.getrandbits(64), []
        key = (number, examples, getattr(holds, "__code__", holds))

        def attempt(arguments: tuple[Any, ...]) -> None:
            size = len(repr(arguments))
            try:
                _attempt(holds, arguments)
            except Exception as error:
                failures.append((size, error))
                raise _Failed from None

        if key in _passed_on:
            with suppress(_Failed):
                for pickled in _passed_on[key]:
                    attempt(pickle.loads(pickled))
                return

        @seed(number)
        @settings(
            max_examples=examples,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[Phase.generate, Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @given(st.tuples(*strategies))
        def search(arguments: tuple[Any, ...]) -> None:
            nonlocal shrinks
            shrinks += bool(failures)
            if shrinks > MOST_SHRINKS:
                raise _ShrunkEnough
            drawn.append(pickle.dumps(arguments))
            attempt(arguments)

        with without_local_constants(), suppress(_ShrunkEnough):
            try:
                search()
            except Exception:
                if not failures:
                    raise
        if failures:
            raise min(failures, key=lambda failure: failure[0])[1]
        _passed_on[key] = drawn

    return run


def _attempt(holds: Callable[..., object], arguments: Sequence[Any]) -> None:
    try:
        holds(*arguments)
    except AssertionError:
        raise
    except Exception as error:
        error.add_note(tr("The input was: {arguments}", arguments=", ".join(map(repr, arguments))[:300]))
        raise
