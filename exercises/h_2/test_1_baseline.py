"""Stage 1: a rollback by copying over the top, and what is really live after it."""

import os

import pytest

from dojo.checking.differences import difference
from dojo.kit.harness.folders import read_files, write_files
from dojo.kit.harness.service import SERVICE
from dojo.language import tr

COPY = "h_2/step1_baseline.py::copy_over"
DIFFERENCES = "h_2/step1_baseline.py::differences"


@pytest.mark.baseline(DIFFERENCES)
def test_differences_between_folders(impl, tmp_path, rng):
    """A lost file, an edited file and a new file are all differences."""
    (lost, edited), new = rng.sample(sorted(SERVICE), 2), f"cache/{rng.randrange(1000)}.tmp"
    good = write_files(tmp_path / "good", SERVICE)
    live = write_files(tmp_path / "live", {**SERVICE, edited: "edited\n", new: ""})
    (live / lost).unlink()
    for folder, wanted in [(live, sorted([lost, edited, new])), (good, [])]:
        found = impl.load(DIFFERENCES)(good, folder)
        assert found == wanted, tr(
            "The differences are {wanted}, but you report {found}. Go through the paths of both folders: a file "
            "that should not be there is as wrong as one that is missing, even an empty one.",
            wanted=wanted,
            found=found,
        )
    long = "x" * 100_000
    pairs = [("a\n", "a"), ("a", "A"), ("a\nb\n", "b\na\n"), (long + "a", long + "b")]
    # Any tidying would make one of these pairs equal.
    pairs += [(other, "a b") for other in (" a b", "a  b", "# a b", "\ufeffa b", "ａ b", "a%20b", "a b # c")]
    for side, folder in enumerate(folders := [tmp_path / "first", tmp_path / "twin"]):
        for number, pair in enumerate(pairs):
            write_files(folder, {f"old/.{number:02}": pair[side], f"new/.{number:02}": pair[0]})
    found = impl.load(DIFFERENCES)(*folders)
    wanted = [f"old/.{number:02}" for number in range(len(pairs))]
    for path, (one, other) in zip(wanted, pairs, strict=True):
        assert path in found, tr(
            "The two texts of {path} differ, ending in {one!r} and {other!r}, but you do not report it. Compare the "
            "whole text of every path exactly.",
            path=path,
            one=one[-8:],
            other=other[-8:],
        )
    assert found == wanted, tr(
        "Only the files in the folder old differ, but you report {found}. Compare files by their whole path, and "
        "list each one once, in sorted order.",
        found=found,
    )

    names = ["a/b", "a-b", "a.b", "B", "__pycache__.txt", "記録 1.md", *(f"many/{number}" for number in range(150))]
    few, many = (
        write_files(tmp_path / "few", {"kept": ""}),
        write_files(tmp_path / "many", dict.fromkeys([*names, "kept"], "")),
    )
    for folders in [(few, many), (many, few)]:
        problem = difference(impl.load(DIFFERENCES)(*folders), sorted(names))
        assert not problem, tr(
            "When one folder has many empty files that the other lacks, {problem} List every one, and sort "
            "the paths as strings.",
            problem=problem,
        )


@pytest.mark.baseline(COPY, DIFFERENCES)
def test_a_rollback_by_copying_leaves_something_behind(impl, tmp_path, rng, save_table):
    """A bad release is copied over the live one, and then the known-good release is copied back."""
    added = f"plugins/usage_{rng.randrange(1000)}.py"
    good, live = write_files(tmp_path / "good", SERVICE), write_files(tmp_path / "live", SERVICE)
    bad = write_files(tmp_path / "bad", {**SERVICE, "limits.py": "MAX_STEPS = 600\n", added: "import socket\n"})
    for folder, text in [(good, "a"), (live, "a"), (bad, "b")]:
        write_files(folder, {"notes/.settings": text, "notes/a/b/empty": text.strip("a")})
        # The same size and time do not make two files the same.
        os.utime(folder / "notes/.settings", (1e9, 1e9))
    rows = []
    for action, source in [("deploy", bad), ("roll back", good)]:
        kept = read_files(source)
        wanted = read_files(live) | kept
        impl.load(COPY)(source, live)
        assert (read_files(live), read_files(source)) == (wanted, kept), tr(
            "After the step {action!r}, live holds {live} and is not the source laid over what was there. This "
            "version is meant to be naive: overwrite at every depth, and delete nothing.",
            action=action,
            live=list(read_files(live)),
        )
        rows.append({"after": action, "differs from known-good": ", ".join(impl.load(DIFFERENCES)(good, live))})
    save_table(tr("What copying over the top leaves live"), rows, simulated=False)
