"""From a branch to a candidate. Run git only through `repo.git(...)`, which keeps your own settings out of it."""

from collections.abc import Callable
from pathlib import Path

from dojo.kit.harness.folders import write_files
from dojo.kit.harness.git import GitError, Repo

MARKERS = ("<<<<<<<", "=======", ">>>>>>>")


def clean_install(repo: Repo, revision: str, folder: Path) -> None:
    """Make `folder`, which may exist already, hold the files committed at `revision` and nothing else.

    So no uncommitted edit, no leftover of an earlier install and no ".git". The repository stays as it is.
    An unknown revision raises `GitError` and leaves `folder` alone. See `repo.files` and `write_files`.
    """
    raise NotImplementedError


def keep_both(conflicted: str) -> str:
    """Resolve a list with one entry a line, in which git has marked conflicts, by keeping both sides.

    Drop the lines that start with one of the `MARKERS`, and any line seen before. End every line with a newline.
    """
    raise NotImplementedError


def merge(repo: Repo, branch: str, resolve: Callable[[str], str]) -> list[str]:
    """Merge `branch` into the current branch, always with a merge commit. Return the paths that conflicted, sorted.

    Each of those is a UTF-8 file that both sides edited. `resolve` gets its text, with git's markers, and returns
    the text to commit. If a line of that still starts with one of the `MARKERS`, raise ValueError. Then, and when
    `resolve` raises, abort the merge first, so that the repository is as it was. Any other failure of git, such as
    an unknown branch, raises `GitError`. The working folder is `repo.folder`.
    """
    raise NotImplementedError
