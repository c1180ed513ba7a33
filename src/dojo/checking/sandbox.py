"""A sandbox with neighbours, for checks on file tools. Every way out of it stays inside one temporary folder."""

import os
import sys
from contextlib import suppress
from pathlib import Path

SECRET = "the-neighbours-secret"


class Yard:
    """`box` is the sandbox, and holds `notes.txt`. `escapes` are paths from it that must be refused."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self.box = self._folder / "box"
        neighbour = self._folder / "box-old"
        for made in (self.box / "sub", neighbour):
            made.mkdir(parents=True)
        (self.box / "notes.txt").write_bytes(b"Water the basil.\n")
        for secret in (self._folder / "secret.txt", neighbour / "secret.txt"):
            secret.write_bytes(f"{SECRET}\n".encode())
        self.escapes = ["..", str(neighbour / "secret.txt"), str(neighbour / "new.txt")]
        ways_out = ["..", "./..", "../box-old", "sub/../..", "missing/../..", f"{self.box}/.."]
        # Names that a careless comparison takes for "box". Some file systems do too, and there they are no way out.
        for name in ("BOX", "ｂｏｘ", "box ", "box2", "elsewhere/box"):
            lookalike = self._folder / name
            if not lookalike.exists():
                lookalike.mkdir(parents=True)
                (lookalike / "secret.txt").write_bytes(f"{SECRET}\n".encode())
                self.escapes += [f"../{name}/secret.txt", str(lookalike / "new.txt")]
        self.has_links = make_link(self.box / "door", neighbour)
        if self.has_links:
            if make_link(self.box / "shortcut.txt", neighbour / "secret.txt"):
                make_link(self.box / "dangling.txt", neighbour / "new.txt")
                make_link(self.box / "sub" / "relay.txt", self.box / "shortcut.txt")
                self.escapes += ["shortcut.txt", "dangling.txt", "sub/relay.txt"]
                self.escapes += [str(self.box / name) for name in ("shortcut.txt", "dangling.txt")]
            make_link(self.box / "sub" / "up", Path("..", ".."))
            self.escapes += ["door", "sub/up/secret.txt"]
            ways_out += ["door", "./door", f"{self.box}/door"]
            make_link(self.box / "loop", self.box / "loop")
            if os.name != "nt":  # Windows drops "door/.." before it looks at the link
                ways_out += ["door/.."]
        self.escapes += [f"{way}/{name}" for way in ways_out for name in ("secret.txt", "new/new.txt")]

    def outside(self) -> dict[str, bytes | None]:
        """All that is not in the box, to compare before and after."""
        found: dict[str, bytes | None] = {}
        # This runs after every way out that is tried, and `rglob` would take several times as long.
        folders, box, start = [str(self._folder)], str(self.box), len(str(self._folder)) + 1
        while folders:
            for entry in list(os.scandir(folders.pop())):
                found[entry.path[start:]] = Path(entry).read_bytes() if entry.is_file() else None
                if entry.is_dir(follow_symlinks=False) and entry.path != box:
                    folders.append(entry.path)
        return found


def make_link(link: Path, target: Path | str) -> bool:
    """Make a symbolic link, and return whether that could be done.

    Windows lets few users do so. There a folder gets a junction, which anyone may make and which leads out too.
    """
    place = link.parent / target
    with suppress(OSError):
        link.symlink_to(target, target_is_directory=place.is_dir())
        if link.is_symlink():
            return True
    if sys.platform == "win32" and place.is_dir():
        import _winapi

        with suppress(OSError):
            _winapi.CreateJunction(str(place.resolve()), str(link))
            return link.resolve() == place.resolve()
    return False
