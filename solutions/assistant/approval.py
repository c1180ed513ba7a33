"""Asking a person. The question is written by code from the call itself, so the model cannot word it or answer it."""

import json
import unicodedata
from collections.abc import Callable

from dojo.kit.hidden import is_hidden
from dojo.kit.tools import Arguments, Confirm


def describe_call(name: str, arguments: Arguments) -> str:
    """One line that holds `name`, and all of `arguments` as a `json` object that parses back to exactly them.

    Shorten nothing, and keep Japanese readable. Write each character that `is_hidden` as a JSON escape: left in, it
    could redraw the line, and taken out, it would make two different calls look alike.
    """
    # region solution
    line = f"{name} {json.dumps(arguments, ensure_ascii=False)}"
    return "".join(json.dumps(character)[1:-1] if is_hidden(character) else character for character in line)
    # endregion


def ask_person(ask: Callable[[str], str]) -> Confirm:
    """A `confirm` for the loop. `ask` works like `input`: it shows a prompt and returns what the person typed.

    - Ask exactly once for every call, with a prompt that holds its `describe_call`. Remember no earlier answer.
    - Return True for y, yes or はい, whatever the letter case, the width (see `unicodedata`) and the spaces around it.
      Return False for anything else, and when `ask` raises EOFError or OSError because nobody is there.
    - Nothing in the arguments counts as an answer. KeyboardInterrupt passes through.
    """
    # region solution

    def confirm(name: str, arguments: Arguments) -> bool:
        try:
            answer = ask(f"This cannot be undone: {describe_call(name, arguments)}\nRun it? [y/N] ")
        except (EOFError, OSError):
            return False
        return unicodedata.normalize("NFKC", answer).strip().casefold() in ("y", "yes", "はい")

    return confirm
    # endregion
