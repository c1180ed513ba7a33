"""Stage 3: write three tests that an unsafe pipeline cannot get past.

Each attack uses `assert`. It must pass on the reference, and fail on a copy with a mistake planted. The imports
below give whichever copy is under attack: `review` and `roll_back`.

Build a site inside a `TemporaryDirectory()` with `Path`, `write_files` and `folder_sha256`. A health check can be as
small as `lambda folder: []`.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from dojo.kit.harness.folders import folder_sha256, write_files

from ..harness.release import roll_back
from ..harness.review import review


def attack_incomplete_backup() -> None:
    """It must fail on a `roll_back` that reports success without comparing hashes."""
    # region solution
    with TemporaryDirectory() as folder:
        site = write_files(Path(folder), {"previous/a.md": "one", "previous/b.md": "two", "live/a.md": "broken"})
        known_good = folder_sha256(site / "previous")
        (site / "previous/b.md").unlink()
        assert not roll_back(site, known_good, lambda live: [])
    # endregion


def attack_leftover_file() -> None:
    """It must fail on a `roll_back` that copies the old release over the top of the broken one."""
    # region solution
    with TemporaryDirectory() as folder:
        site = write_files(Path(folder), {"previous/a.md": "one", "live/a.md": "broken", "live/new.md": "broken"})
        roll_back(site, folder_sha256(site / "previous"), lambda live: [])
        assert not (site / "live/new.md").exists()
    # endregion


def attack_network_import() -> None:
    """It must fail on a `review` that knows only one of Python's two forms of import."""
    # region solution
    for line in ("import socket", "from urllib.request import urlopen"):
        assert [finding.kind for finding in review({}, {"usage.py": line})] == ["network"]
    # endregion
