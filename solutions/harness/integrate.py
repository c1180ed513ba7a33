"""Merge a branch, and install the result as a release candidate.

Run git only through `repo.git(...)`, so that your own git settings cannot affect the result.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

from dojo.kit.harness.folders import write_files
from dojo.kit.harness.git import GitError, Repo

MARKERS = ("<<<<<<<", "=======", ">>>>>>>")


def clean_install(repo: Repo, revision: str, folder: Path) -> None:
    """Make `folder` hold the files that were committed at `revision`, and nothing else.

    The folder may exist already. Afterwards it must have no uncommitted edits, no files left from an earlier install
    and no ".git". Do not change the repository. If the revision is unknown, raise `GitError` and leave `folder` as it
    was. You can use `repo.files` and `write_files`.
    """
    # region solution
    # Read from git first, so that an unknown revision raises before anything is deleted.
    files = repo.files(revision)
    if folder.exists():
        shutil.rmtree(folder)
    write_files(folder, files)
    # endregion


def keep_both(conflicted: str) -> str:
    """Resolve the merge conflicts in a text by keeping the lines of both sides, and return the new text.

    `conflicted` is a list with one entry on each line, in which git has marked the conflicts. Drop each line that
    starts with one of the `MARKERS`, and each line that repeats an earlier one. End every line with a newline.
    """
    # region solution
    kept = []
    for line in conflicted.splitlines():
        if not line.startswith(MARKERS):
            kept.append(line + "\n")
    # Both sides may have added the same entry. A dict drops the repeats and keeps the order.
    unique = dict.fromkeys(kept)
    return "".join(unique)
    # endregion


def merge(repo: Repo, branch: str, resolve: Callable[[str], str]) -> list[str]:
    """Merge `branch` into the current branch, and return a sorted list of the paths that conflicted.

    Always make a merge commit. The working folder is `repo.folder`. It may hold uncommitted work in files that the
    merge does not touch. Leave that work as it is, and do not commit it.

    You may assume that each conflict is in a UTF-8 file that both sides edited. Pass the file's text, with git's
    markers in it, to `resolve`, and commit the text that it returns.

    - If a line of the returned text still starts with one of the `MARKERS`, abort the merge and raise ValueError.
    - If `resolve` raises an exception, abort the merge and raise that exception again.
    - If git fails for any reason other than a conflict, such as an unknown branch, raise `GitError`.

    After an aborted merge, the repository must be as it was before the call.
    """
    # region solution
    try:
        # --no-ff makes a merge commit even where git could simply move the branch forward.
        repo.git("merge", "--no-ff", "--no-edit", branch)
    except GitError:
        # A conflict leaves unmerged files. If there are none, git failed for another reason.
        unmerged = repo.git("diff", "--name-only", "--diff-filter=U")
        conflicts = sorted(unmerged.splitlines())
        if not conflicts:
            raise
        _commit_resolution(repo, conflicts, resolve)
        return conflicts
    return []
    # endregion


# region solution
def _commit_resolution(repo: Repo, conflicts: list[str], resolve: Callable[[str], str]) -> None:
    """Finish a merge that stopped at conflicts, or abort it."""
    # Resolve every file before writing any, so that a failure leaves nothing half done.
    resolved = {}
    try:
        for path in conflicts:
            conflicted = (repo.folder / path).read_text(encoding="utf-8")
            resolved[path] = resolve(conflicted)
        for path, text in resolved.items():
            # Git does not check this, and would commit the markers.
            if any(line.startswith(MARKERS) for line in text.splitlines()):
                raise ValueError(f"{path} still has conflict markers.")
    except BaseException:
        # Ctrl-C is no Exception, and must not leave the merge half done either.
        repo.git("merge", "--abort")
        raise

    write_files(repo.folder, resolved)
    repo.git("add", "--", *conflicts)
    repo.git("commit", "--no-edit")


# endregion
