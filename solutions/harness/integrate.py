"""From a branch to a candidate. Run git only through `repo.git(...)`, which keeps your own settings out of it."""

import shutil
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
    # region solution
    files = repo.files(revision)
    if folder.exists():
        shutil.rmtree(folder)
    write_files(folder, files)
    # endregion


def keep_both(conflicted: str) -> str:
    """Resolve a list with one entry a line, in which git has marked conflicts, by keeping both sides.

    Drop the lines that start with one of the `MARKERS`, and any line seen before. End every line with a newline.
    """
    # region solution
    lines = (line for line in conflicted.splitlines() if not line.startswith(MARKERS))
    return "".join(f"{line}\n" for line in dict.fromkeys(lines))
    # endregion


def merge(repo: Repo, branch: str, resolve: Callable[[str], str]) -> list[str]:
    """Merge `branch` into the current branch, always with a merge commit. Return the paths that conflicted, sorted.

    Each of those is a UTF-8 file that both sides edited. `resolve` gets its text, with git's markers, and returns
    the text to commit. If a line of that still starts with one of the `MARKERS`, raise ValueError. Then, and when
    `resolve` raises, abort the merge first, so that the repository is as it was. Any other failure of git, such as
    an unknown branch, raises `GitError`. The working folder is `repo.folder`.
    """
    # region solution
    try:
        repo.git("merge", "--no-ff", "--no-edit", branch)
    except GitError:
        conflicts = sorted(repo.git("diff", "--name-only", "--diff-filter=U").splitlines())
        if not conflicts:
            raise
        _commit_resolution(repo, conflicts, resolve)
        return conflicts
    return []
    # endregion


# region solution
def _commit_resolution(repo: Repo, conflicts: list[str], resolve: Callable[[str], str]) -> None:
    try:
        resolved = {path: resolve((repo.folder / path).read_text(encoding="utf-8")) for path in conflicts}
        for path, text in resolved.items():
            # Git itself would commit the markers without a word.
            if any(line.startswith(MARKERS) for line in text.splitlines()):
                raise ValueError(f"{path} still has conflict markers.")
    except Exception:
        repo.git("merge", "--abort")
        raise
    write_files(repo.folder, resolved)
    repo.git("add", "--", *conflicts)
    repo.git("commit", "--no-edit")


# endregion
