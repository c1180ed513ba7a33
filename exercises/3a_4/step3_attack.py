"""Stage 3: write three tests that a careless stream reader cannot get past.

Each attack scripts a model, runs `stream_conversation` and uses `assert`. It is run on the reference, where it must
pass, and on a copy with a mistake planted, where it must fail. The imports give whichever copy is under attack.

`Simulator().script(first, second, ...).client()` is a client whose replies are those steps, in order. `"Done."` is an
answer, and `RawCall("save", '{"ti', 'tle": "a"}')` is a call whose JSON streams as exactly those fragments.

`Spy("save")` is a tool that takes any arguments. Offer its `.tool`; its `.calls` lists the arguments of each run.
"""

from dojo.checking.tools import Spy
from dojo.sim import RawCall, Simulator

from ..assistant.streaming import stream_conversation


def attack_no_arguments() -> None:
    """It must fail on code that takes a finished call with no JSON at all for a broken one."""
    raise NotImplementedError


def attack_unfinished_json() -> None:
    """It must fail on code that gives the final arguments to a forgiving parser, which keeps what it can."""
    raise NotImplementedError


def attack_invalid_json() -> None:
    """It must fail on code that runs the tool with no arguments when the JSON is malformed."""
    raise NotImplementedError
