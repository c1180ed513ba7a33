"""Keeping a path that the model wrote inside one folder. It does not guard against other programs changing it."""

from pathlib import Path

from dojo.kit.tools import ToolError


def confine(root: Path, path: str) -> Path:
    """Where `path` really leads, as an absolute path without `..` or links. It need not exist. Touch nothing.

    A relative `path` starts at `root`, and an absolute one is taken as it is. `root` is an existing folder, which
    may itself be relative or reached through a link.

    Raise `ToolError` unless the place is `root` or lies below it. That goes for a link whose target does not exist
    yet, too. Also raise it for a path with a NUL character. Whatever ends up inside is allowed: "a/../b", "v1..2.txt",
    and a link to another place in `root`.

    Beware of a link that leads to itself: there `Path.resolve` may give up, and leave later links in its result.
    """
    # region solution
    root = root.resolve()
    try:
        place = (root / path).resolve()
        # At a loop of links, resolve() may give up and leave a later link unresolved. A second pass shows that.
        settled = place == place.resolve()
        place.exists()  # raises for a name that the file system cannot hold
    except (OSError, RuntimeError, ValueError):
        raise ToolError(f"{path!r} is not a usable path.") from None
    if not (settled and place.is_relative_to(root)):
        raise ToolError(f"{path!r} is outside the working folder. Give a path relative to it, or view '.'.")
    return place
    # endregion
