"""Trying one editor command on one file."""

from dojo.checking.errors import raises
from dojo.kit.tools import ToolError


def require_edit(edit, folder, before, arguments, after, advice):
    file = folder / "file.txt"
    file.write_bytes(before.encode())
    said = edit(folder, "file.txt", *arguments)
    found = file.read_bytes().decode()
    assert found == after, f"With the arguments {arguments}, {before!r} became {found!r}, not {after!r}. {advice}"
    assert isinstance(said, str) and said.strip(), f"The edit returned {said!r}. Tell the model what was done."


def require_refusal(command, folder, before, arguments, why):
    file = folder / "file.txt"
    file.write_bytes(before)
    with raises(ToolError, f"On a file that holds {before[:30]!r}, {command.__name__} with {arguments}", why):
        command(folder, "file.txt", *arguments)
    assert file.read_bytes() == before, (
        f"The command with {arguments} was refused, but the file changed. Check first, and write last."
    )
