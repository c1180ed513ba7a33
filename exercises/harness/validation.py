"""Everything that is checked before a tool runs. A refusal is an `ActionError(code, message)`.

The message is for the adapter, so say what to correct. Its wording is yours.
"""

from pathlib import Path
from typing import Any

from dojo.kit.harness.contract import Action, ActionError, Tool, payload_size


def read_action(proposal: object, max_payload: int) -> Action:
    """Turn whatever an adapter returned into an `Action` that shares no mutable object with it.

    - "invalid_action" unless it is a dict with exactly two keys, "tool" (a str) and "arguments" (a dict), that
      `payload_size` can measure.
    - "payload_too_large" if the `payload_size` of the whole proposal is over `max_payload`.
    """
    raise NotImplementedError


def note_path(workspace: Path, name: str) -> Path:
    """The resolved path of `name` in the folder `workspace / "notes"`. The note need not exist.

    "path_escape" unless that path, with `..` and symbolic links resolved, lies strictly inside the folder, and also
    for a name with a NUL character. Subfolders are allowed. `workspace` itself may be reached through a link.
    """
    raise NotImplementedError


def checked_arguments(action: Action, tool: Tool, workspace: Path) -> dict[str, Any]:
    """The keyword arguments for `tool.run`, in a new dict. Each one of kind "note" goes through `note_path`.

    "invalid_arguments" unless the action has exactly the names in `tool.parameters`, and every value is a str.
    """
    raise NotImplementedError
