"""Choosing between English and Japanese."""

import os
from functools import cache
from pathlib import Path
from typing import Literal

from typing_extensions import TypedDict

from dojo.errors import DojoError
from dojo.files import read_toml

Language = Literal["en", "ja"]
LANGUAGES: tuple[Language, ...] = ("en", "ja")
CATALOGUE = Path(__file__).with_name("ja")


class Text(TypedDict):
    """One text in both languages."""

    en: str
    ja: str


def parse_language(name: str, origin: str) -> Language:
    for language in LANGUAGES:
        if name.strip().lower() == language:
            return language
    raise DojoError(f"{origin} is {name!r}. The languages are en and ja.")


def choose_language(settings_file: Path) -> Language:
    """DOJO_LANG, else the workspace's setting, else English."""
    if name := os.environ.get("DOJO_LANG"):
        return parse_language(name, "DOJO_LANG")
    settings = read_toml(settings_file) if settings_file.exists() else {}
    return parse_language(str(settings.get("lang", "en")), f"lang in {settings_file}")


@cache
def _japanese() -> dict[str, str]:
    return {key: text for path in CATALOGUE.glob("*.toml") for key, text in read_toml(path).items()}


def say(lang: Language, english: str, /, **values: object) -> str:
    """A message of the interface. Its English wording is its key in a file of `ja/`."""
    return (_japanese().get(english, english) if lang == "ja" else english).format(**values)
