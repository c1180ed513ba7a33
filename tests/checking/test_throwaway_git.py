"""The throwaway repository neither needs nor touches the user's git."""

import os

import pytest

from dojo.errors import DojoError
from dojo.kit.harness.folders import read_files, write_files
from dojo.kit.harness.git import Repo
from dojo.kit.harness.service import changed


def test_the_users_settings_and_repository_have_no_say(tmp_path, monkeypatch):
    own = Repo(tmp_path / "own", {"mine.txt": "mine\n"})
    settings = f"[commit]\ngpgsign = true\n[core]\nautocrlf = true\nhooksPath = {tmp_path.as_posix()}/home/hooks\n"
    home = write_files(
        tmp_path / "home", {".gitconfig": settings, "git/ignore": "*.txt\n", "hooks/pre-commit": "#!/bin/sh\nexit 1\n"}
    )
    (home / "hooks/pre-commit").chmod(0o755)
    variables = {
        "HOME": home,
        "XDG_CONFIG_HOME": home,
        "GIT_CONFIG_GLOBAL": home / ".gitconfig",
        "GIT_AUTHOR_NAME": "me",
    }
    variables |= {"GIT_DIR": own.folder / ".git", "GIT_INDEX_FILE": own.folder / ".git/index"}
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    before = read_files(own.folder / ".git"), read_files(home)

    repo = Repo(own.folder / "inside", {"a.txt": "one\n"})

    assert repo.files("main") == {"a.txt": "one\n"}
    assert repo.git("log", "--format=%an") == "dojo\n"
    assert (read_files(own.folder / ".git"), read_files(home)) == before


def test_a_folder_in_use_is_refused(tmp_path):
    with pytest.raises(DojoError, match="not empty"):
        Repo(write_files(tmp_path, {"work.txt": ""}), {"work.txt": "overwritten"})


def test_missing_git_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(DojoError, match="needs git"):
        Repo(tmp_path / "repo", {"a.txt": ""})


def test_each_branch_grows_from_the_first_commit(tmp_path):
    files = {
        "a.txt": "a\n",
        '"q" \\ 記録/b c.txt' if os.name == "posix" else "記録/b c.txt": "data 1\nD a.txt",
        "e": "",
    }
    repo = Repo(tmp_path, files, {"main": {"a.txt": "later\n"}, "topic": {"e": None, "new.txt": "新\n"}})

    assert repo.files("main~1") == repo.files("topic~1") == files
    assert repo.files("topic") == changed(files, {"e": None, "new.txt": "新\n"})
    assert repo.files("HEAD") == files | {"a.txt": "later\n"}
    assert repo.git("status", "--short", "--branch") == "## main\n"
