import os

import pytest

from dojo.kit.exact_files import MAX_FILE_BYTES, read_exact, write_exact
from dojo.kit.tools import ToolError


def test_a_file_comes_and_goes_byte_for_byte(tmp_path):
    content = "\ufeff葉\r\nb\nc\r".encode()
    (tmp_path / "a").write_bytes(content)
    write_exact(tmp_path / "new" / "b", read_exact(tmp_path / "a"))
    assert (tmp_path / "new" / "b").read_bytes() == content


@pytest.mark.parametrize(
    ("content", "cause"), [(b"\x97t", "UTF-8"), (b"x" * (MAX_FILE_BYTES + 1), "limit")], ids=[1, 2]
)
def test_an_unreadable_file_is_named_with_its_cause(tmp_path, content, cause):
    (tmp_path / "menu").write_bytes(content)
    with pytest.raises(ToolError, match=f"menu .*{cause}"):
        read_exact(tmp_path / "menu")


@pytest.mark.parametrize("text", ["\ud83d", "x" * (MAX_FILE_BYTES + 1)], ids=["surrogate", "too long"])
def test_a_refused_write_leaves_the_folder_as_it_was(tmp_path, text):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(ToolError):
        write_exact(tmp_path / "a", text)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a": b"old"}


def test_a_file_cannot_stand_in_for_a_folder(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(ToolError, match="cannot be written"):
        write_exact(tmp_path / "a" / "b", "new")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits.")
def test_a_file_keeps_its_permissions(tmp_path):
    (tmp_path / "a").touch(0o700)
    write_exact(tmp_path / "a", "new")
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o700
