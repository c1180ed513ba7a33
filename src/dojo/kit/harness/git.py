"""A throwaway git repository that knows nothing of your settings, hooks, identity or other repositories."""

import io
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


class GitError(Exception):
    """A git command ended with a status other than 0."""


class Repo:
    """A new repository in the empty or missing `folder`, with `files` committed on the branch `main`."""

    def __init__(self, folder: Path, files: Mapping[str, str]) -> None:
        if shutil.which("git") is None:
            raise DojoError(tr("This needs git, which is not on your PATH. Install it from https://git-scm.com."))
        if folder.exists() and any(folder.iterdir()):
            raise DojoError(
                tr("{folder} is not empty. A throwaway repository needs a folder of its own.", folder=folder)
            )
        self.folder = write_files(folder.resolve(), {})
        self.git("init", "--template=", "--initial-branch=main")
        self.commit("Start", files)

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

    def _run(self, *arguments: str) -> bytes:
        # The environment is built from nothing, so no GIT_* variable or home folder of the user's has a say.
        environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        environment |= {"HOME": str(self.folder / ".git"), "GIT_CEILING_DIRECTORIES": str(self.folder.parent)}
        done = subprocess.run(
            [
                "git",
                "-c",
                "maintenance.auto=false",
                "-c",
                "core.quotePath=false",
                "-c",
                "core.longPaths=true",
                *arguments,
            ],
            cwd=self.folder,
            env=environment | _SETTINGS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            raise GitError(f"git {' '.join(arguments)}: {(done.stdout + done.stderr).decode(errors='replace').strip()}")
        return done.stdout
