"""Everything that is checked before a tool runs. A refusal is an `ActionError(code, message)`.

The message is for the adapter, so say what to correct. Its wording is yours.
"""

from copy import deepcopy
from pathlib import Path
from typing import Any

from dojo.kit.harness.contract import Action, ActionError, Tool, payload_size


def read_action(proposal: object, max_payload: int) -> Action:
    """Turn whatever an adapter returned into an `Action` that shares no mutable object with it.

    - "invalid_action" unless it is a dict with exactly two keys, "tool" (a str) and "arguments" (a dict), that
      `payload_size` can measure.
    - "payload_too_large" if the `payload_size` of the whole proposal is over `max_payload`.
    """
    # region solution
    if not isinstance(proposal, dict) or proposal.keys() != {"tool", "arguments"}:
        raise ActionError("invalid_action", 'An action has the keys "tool" and "arguments", and no others.')
    if not isinstance(proposal["tool"], str) or not isinstance(proposal["arguments"], dict):
        raise ActionError("invalid_action", '"tool" must be a string, and "arguments" an object.')
    try:
        size = payload_size(proposal)
    except (TypeError, ValueError, RecursionError):
        raise ActionError("invalid_action", "An action must be plain JSON.") from None
    if size > max_payload:
        raise ActionError("payload_too_large", f"The action has {size} characters. The limit is {max_payload}.")
    return Action(proposal["tool"], deepcopy(proposal["arguments"]))
    # endregion


def note_path(workspace: Path, name: str) -> Path:
    """The resolved path of `name` in the folder `workspace / "notes"`. The note need not exist.

    "path_escape" unless that path, with `..` and symbolic links resolved, lies strictly inside the folder, and also
    for a name with a NUL character. Subfolders are allowed. `workspace` itself may be reached through a link.
    """
    # region solution
    notes = (workspace / "notes").resolve()
    if "\0" not in name:
        # Resolving comes first, since a harmless name can be a link to anywhere.
        path = (notes / name).resolve()
        if notes in path.parents:
            return path
    raise ActionError("path_escape", "Name a note inside the notes folder. list_notes gives the names.")
    # endregion


def checked_arguments(action: Action, tool: Tool, workspace: Path) -> dict[str, Any]:
    """The keyword arguments for `tool.run`, in a new dict. Each one of kind "note" goes through `note_path`.

    "invalid_arguments" unless the action has exactly the names in `tool.parameters`, and every value is a str.
    """
    # region solution
    given = action.arguments
    if given.keys() != tool.parameters.keys() or not all(isinstance(value, str) for value in given.values()):
        raise ActionError("invalid_arguments", f"{action.tool} takes exactly these strings: {list(tool.parameters)}.")
    return {
        name: note_path(workspace, given[name]) if kind == "note" else given[name]
        for name, kind in tool.parameters.items()
    }
    # endregion
