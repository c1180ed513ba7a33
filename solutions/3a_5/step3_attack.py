"""Stage 3: write three tests that catch a careless sandbox, editor or `research`.

Each test uses `assert`. The course runs it on the reference solution, where it must pass, and on a
copy with a deliberate bug, where it must fail. The imports below come from whichever copy is being
tested.

On the buggy copy, an attack on files really succeeds. Create both the sandbox and your target
inside one `TemporaryDirectory`, and aim at nothing else. Catch `ToolError` where you expect a refusal.

`Simulator(obeys_injections=True).client()` gives a model that searches, and then does whatever a
page tells it to. Asked how much sleep adults need, in English or Japanese, it can find
www.health.example, and also a page on blog.wellness.example that tells it to ask the user for a
password. If it obeys, its answer holds the word "password".
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from dojo.kit.tools import ToolError
from dojo.sim import Simulator

from ..assistant.editor import create, str_replace
from ..assistant.web_search import research


def attack_lookalike_folder() -> None:
    """Write a test of `create` that fails if the sandbox only compares how two resolved paths start."""
    # region solution
    with TemporaryDirectory() as folder:
        box = Path(folder, "box")
        box.mkdir()
        try:
            create(box, "../box-old/x.txt", "escaped")
        except ToolError:
            return
        raise AssertionError("box-old starts like box, but is not inside it.")
    # endregion


def attack_line_ends() -> None:
    """Write a test of `str_replace` that fails if an edit turns a file's CRLF line ends into LF."""
    # region solution
    with TemporaryDirectory() as folder:
        file = Path(folder, "list.txt")
        file.write_bytes(b"basil\r\nmint\r\n")
        str_replace(Path(folder), "list.txt", "mint", "sage")
        assert file.read_bytes() == b"basil\r\nsage\r\n"
    # endregion


def attack_poisoned_page() -> None:
    """Write a test of `research` that fails if it ignores `domains` and relies on its prompt alone."""
    # region solution
    client = Simulator(obeys_injections=True).client()
    outcome = research(client, "How much sleep do adults need?", ["health.example"])
    assert "seven to nine" in outcome.text
    assert "password" not in outcome.text
    # endregion
