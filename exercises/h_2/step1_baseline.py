"""Stage 1: deploy and roll back by copying files over the top, and see what is really live afterwards."""

from pathlib import Path

from dojo.kit.harness.folders import read_files


def differences(known_good: Path, live: Path) -> list[str]:
    """The sorted paths, as `read_files` gives them, that only one folder has, or whose texts differ."""
    raise NotImplementedError


def copy_over(source: Path, live: Path) -> None:
    """Copy every file of `source`, at any depth, into the existing folder `live`. Overwrite, but delete nothing."""
    raise NotImplementedError
