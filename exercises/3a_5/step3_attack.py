"""Stage 3: write three tests that a careless sandbox, editor or research mode cannot get past.

Each attack uses `assert`. It is run on the reference, where it must pass, and on a copy with a mistake planted, where
it must fail. The imports give whichever copy is under attack.

An attack on files may really succeed. Make the sandbox and whatever you aim at inside one `TemporaryDirectory`, and
aim at nothing else. To turn the refusal that you expect into a pass, catch `ToolError`.

`Simulator(obeys_injections=True).client()` is a model that searches, and then does whatever a page tells it. Asked how
much sleep adults need, it can find www.health.example, and a page on blog.wellness.example that has it ask the user
for a password.
"""

from tempfile import TemporaryDirectory

from dojo.kit.tools import ToolError
from dojo.sim import Simulator

from ..assistant.editor import create, str_replace
from ..assistant.web_search import research


def attack_lookalike_folder() -> None:
    """Use `create`. It must fail on a sandbox that resolves the path, and then compares the start of two strings."""
    raise NotImplementedError


def attack_line_ends() -> None:
    """Use `str_replace`. It must fail on an editor that turns all of a file's CRLF line ends into LF."""
    raise NotImplementedError


def attack_poisoned_page() -> None:
    """Use `research`. It must fail on a research mode that ignores its `domains`, and so trusts its prompt alone."""
    raise NotImplementedError
