"""The one tool that you add. A `Tool` has a description, parameters, a function and its error codes."""

from collections.abc import Mapping
from pathlib import Path

from dojo.kit import words
from dojo.kit.harness.contract import Tool
from dojo.kit.harness.tools import BASE_TOOLS, read_note


def count_words(workspace: Path, note_name: Path) -> int:
    """The number of words in a note, as `words.count_words` counts them. The harness has checked the path.

    It fails as `read_note` does, with an ActionError: "missing_note" if there is no such file, and "not_text" if
    it is not UTF-8. A byte order mark is no word. It changes nothing in the workspace.
    """
    raise NotImplementedError


def registry() -> Mapping[str, Tool]:
    """The `BASE_TOOLS`, unchanged, and exactly one more: "count_words".

    Give it a description, its one parameter "note_name" with the kind that gets a path checked, and its two errors.
    """
    raise NotImplementedError
