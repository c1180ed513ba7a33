"""Ask a person to approve a tool call.

Your code builds the question from the call itself, so the model can neither word it nor answer it.
"""

import json
import unicodedata
from collections.abc import Callable

from dojo.kit.hidden import is_hidden
from dojo.kit.tools import Arguments, Confirm


def describe_call(name: str, arguments: Arguments) -> str:
    """Return one line that shows a person exactly which call they are approving.

    The line holds `name`, and all of `arguments` as a `json` object that parses back to exactly
    the same arguments. Shorten nothing, and keep Japanese readable instead of escaping it.

    Write each character for which `is_hidden` is true as a JSON escape, in the name too. Left as
    it is, such a character could redraw the line. If it were removed, two different calls would
    look alike.
    """
    raise NotImplementedError


def ask_person(ask: Callable[[str], str]) -> Confirm:
    """Return a `confirm(name, arguments)` function for the loop, which asks a person through `ask`.

    `ask` works like `input`: it shows a prompt and returns what the person typed. Your function:

    - Asks exactly once for every call, with a prompt that holds the call's `describe_call`. It
      remembers no earlier answer.
    - Returns True for y, yes or はい. Ignore letter case, spaces around the answer, and the
      difference between full-width and half-width letters (see `unicodedata`).
    - Returns False for any other answer. It also returns False if `ask` raises EOFError or
      OSError, which means that nobody is there. It does not catch KeyboardInterrupt.
    - Never takes anything in the arguments as an answer, because the model wrote them.
    """
    raise NotImplementedError
