"""A throwaway git repository that knows nothing of your settings, hooks, identity or other repositories."""

import io
import json
import os
import shutil
import subprocess
import tarfile
from collections.abc import Mapping
from pathlib import Path

from dojo.errors import DojoError
from dojo.kit.harness.folders import write_files
from dojo.language import tr

_SETTINGS = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_ALLOW_PROTOCOL": "file",
    "GIT_EDITOR": "true",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
    **{f"GIT_{role}_NAME": "dojo" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "dojo@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}
_OPTIONS = (
    *("maintenance.auto=false", "core.quotePath=false", "core.longPaths=true"),
    # Nothing here has to survive a power cut, and one pack is quicker to write than a file for each object.
    *("core.fsync=none", "fastimport.unpackLimit=0"),
)


class GitError(Exception):
    """A git command ended with a status other than 0."""


class Repo:
    """A new repository in the empty or missing `folder`, with `files` committed on the branch `main`.

    Each branch in `branches`, which may include `main`, then gets one commit of changes on top of that first one.
    """

    def __init__(
        self, folder: Path, files: Mapping[str, str], branches: Mapping[str, Mapping[str, str | None]] | None = None
    ) -> None:
        program = shutil.which("git")
        if program is None:
            raise DojoError(tr("This needs git, which is not on your PATH. Install it from https://git-scm.com."))
        if folder.exists() and any(folder.iterdir()):
            raise DojoError(
                tr("{folder} is not empty. A throwaway repository needs a folder of its own.", folder=folder)
            )
        self._command = [str(Path(program).absolute())]
        for option in _OPTIONS:
            self._command += ["-c", option]
        self.folder = write_files(folder.resolve(), {})
        self.git("init", "--template=", "--initial-branch=main")
        # Starting git costs more than anything that it does here, so one process writes the whole history.
        history = _commit("main", "Start", files, is_first=True)
        for branch, changes in (branches or {}).items():
            history += _commit(branch, f"Change {branch}", changes)
        self._run("fast-import", "--quiet", "--date-format=now", given=history.encode())
        self.git("read-tree", "--reset", "-u", "main")

    def git(self, *arguments: str) -> str:
        """Run git here and return its output, as in `repo.git("switch", "main")`. Raises `GitError`."""
        return self._run(*arguments).decode(errors="replace")

    def commit(self, message: str, changes: Mapping[str, str | None]) -> None:
        """Write the files, delete those given as None, and commit everything on the current branch."""
        for name, text in changes.items():
            if text is None:
                (self.folder / name).unlink()
            else:
                write_files(self.folder, {name: text})
        self.git("add", "--all")
        self.git("commit", "--message", message)

    def files(self, revision: str) -> dict[str, str]:
        """The text of every file that is committed at `revision`, by its path."""
        with tarfile.open(fileobj=io.BytesIO(self._run("archive", "--format=tar", revision))) as archive:
            return {entry.name: file.read().decode() for entry in archive if (file := archive.extractfile(entry))}

    def _run(self, *arguments: str, given: bytes = b"") -> bytes:
        # The environment is built from nothing, so no GIT_* variable or home folder of the user's has a say.
        environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        environment |= {"HOME": str(self.folder / ".git"), "GIT_CEILING_DIRECTORIES": str(self.folder.parent)}
        done = subprocess.run(
            [*self._command, *arguments],
            cwd=self.folder,
            env=environment | _SETTINGS,
            input=given,
            capture_output=True,
        )
        if done.returncode:
            raise GitError(f"git {' '.join(arguments)}: {(done.stdout + done.stderr).decode(errors='replace').strip()}")
        return done.stdout


def _commit(branch: str, message: str, changes: Mapping[str, str | None], *, is_first: bool = False) -> str:
    """One commit, as `git fast-import` reads it. The first is the parent of all the others."""
    lines = [f"commit refs/heads/{branch}", "committer dojo <dojo@example.invalid> now", _counted(f"{message}\n")]
    if is_first:
        lines.insert(1, "mark :1")
    else:
        lines.append("from :1")
    for name, text in changes.items():
        path = json.dumps(name, ensure_ascii=False)
        lines += [f"D {path}"] if text is None else [f"M 644 inline {path}", _counted(text)]
    return "\n".join(lines) + "\n"


def _counted(text: str) -> str:
    return f"data {len(text.encode())}\n{text}"
