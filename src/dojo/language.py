"""The user's language, and messages in it.

A message is written in English and passed through `tr`. Its Japanese is in a gettext catalogue beside the code.
"""

import gettext
import io
import os
import re
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Literal

from dojo.errors import DojoError

Language = Literal["en", "ja"]
LANGUAGES: tuple[Language, ...] = ("en", "ja")
ENGINE = Path(__file__).parent
CATALOGUE = "messages.ja.po"

# A text of the course, such as a title or a hint, in each language that the course has.
Text = Mapping[str, str]

_language: Language = "en"
_course_root: Path | None = None


def parse_language(name: str, origin: str) -> Language:
    for language in LANGUAGES:
        if name.strip().lower() == language:
            return language
    raise DojoError(tr("{origin} is {name!r}. The languages are en and ja.", origin=origin, name=name))


def use_language(language: Language, course_root: Path | None = None) -> None:
    """Set the language of this process. The checks of the course at `course_root` have catalogues too."""
    global _language, _course_root
    _language, _course_root = language, course_root


def current_language() -> Language:
    return _language


def tr(message: str, /, **values: object) -> str:
    """A message in the user's language, with `values` filled in as by `str.format`."""
    return _filled(_language, message, values)


def _filled(language: Language, message: str, values: Mapping[str, object]) -> str:
    text = tr_in(language, message)
    # A Japanese message has a space between a placeholder and its particle, which only suits a Latin value.
    for name, value in values.items() if language == "ja" else ():
        if isinstance(value, str) and re.match("[ぁ-鿿）]", value[-1:]):
            text = re.sub(rf"(?<=\{{{name}\}}) (?=[ぁ-ん])", "", text)
    return text.format(**values)


def tr_in(language: Language, message: str) -> str:
    """For the text of a file, whose language need not be that of the terminal."""
    return _translations(_course_root).gettext(message) if language == "ja" else message


def tr_within(text: str, messages: Iterable[str], language: Language | None = None) -> str:
    """For text that other code wrote: translate each of `messages` in it. A placeholder matches a word or a gap."""
    language = language or _language
    for message in messages if language != "en" else ():
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>\\S+| +)", re.escape(message))
        text = re.sub(pattern, partial(_translated_match, language, message), text)
    return text


def _translated_match(language: Language, message: str, match: re.Match[str]) -> str:
    return _filled(language, message, match.groupdict())


def translatable(message: str) -> str:
    """Mark a constant for the catalogue. It is translated later, where it is passed to `tr`."""
    return message


# The commonest causes that the operating system gives. It gives them in English.
_SYSTEM_ERRORS = (
    translatable("No such file or directory"),
    translatable("Permission denied"),
    translatable("Is a directory"),
    translatable("Not a directory"),
    translatable("No space left on device"),
    translatable("Address already in use"),
    translatable("Operation not permitted"),
    translatable("Read-only file system"),
    translatable("File exists"),
    translatable("File name too long"),
    translatable("Too many levels of symbolic links"),
    translatable("Disk quota exceeded"),
    translatable("Input/output error"),
)


def cause_of(error: OSError) -> str:
    cause = os.strerror(error.errno) if error.errno else str(error)
    return tr(cause) if cause in _SYSTEM_ERRORS else cause


def edition_of(path: Path, language: Language) -> Path:
    """For `log.md`, that is `log.ja.md` in Japanese where there is one, and else `log.md`."""
    translated = path.with_suffix(f".{language}{path.suffix}")
    return translated if translated.is_file() else path


def localized(text: Text, language: Language | None = None) -> str:
    """A text of the course in the user's language, or else in a language that it has."""
    return text.get(language or _language) or text.get("en") or next(iter(text.values()), "")


@cache
def _translations(course_root: Path | None) -> gettext.NullTranslations:
    chain = gettext.NullTranslations()
    of_course = course_root.glob(f"*/*/{CATALOGUE}") if course_root else []
    for path in sorted([*ENGINE.glob(CATALOGUE), *ENGINE.glob(f"*/{CATALOGUE}"), *of_course]):
        # A sealed check's candidate may not read the checks' packages, and never shows their messages.
        with suppress(PermissionError):
            chain.add_fallback(gettext.GNUTranslations(io.BytesIO(_compiled(path))))
    return chain


def _compiled(path: Path) -> bytes:
    """Compiling takes longer than most commands do, so the result is kept as Python keeps its bytecode."""
    source = path.read_bytes()
    kept = path.parent / "__pycache__" / f"{path.stem}.{zlib.crc32(source):08x}.mo"
    with suppress(OSError):
        return kept.read_bytes()
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    mofile.write_mo(compiled, pofile.read_po(io.BytesIO(source)))
    with suppress(OSError):
        kept.parent.mkdir(exist_ok=True)
        draft = kept.with_suffix(f".{os.getpid()}")
        draft.write_bytes(compiled.getvalue())
        draft.replace(kept)
    return compiled.getvalue()
