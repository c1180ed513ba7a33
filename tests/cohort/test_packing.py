import os
import shutil
import zipfile

import pytest

from dojo import __version__
from dojo.cohort.answers import unpack_answers
from dojo.cohort.run import Cohort
from dojo.course.catalog import Course
from dojo.errors import DojoError
from dojo.files import MAX_BYTES


@pytest.fixture
def unpack(room, tmp_path):
    def unpack(source):
        folder = tmp_path / "answers"
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(source, dict):
            source = room.zip_up("a.zip", extra=source, source=room.root / "nothing")
        answers = unpack_answers(Course(room.root), source, folder)
        return answers, {p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("*") if p.is_file()}

    return unpack


@pytest.mark.parametrize(
    "entries",
    [
        {"app/base.py": "mine"},
        {"./exercises/app/base.py": "mine", "__MACOSX/app/base.py": "fork", "exercises/app/._base.py": "fork"},
        {"提出\\exercises\\app\\base.py": "mine"},
        {"w/exercises/app/base.py": "mine", "w/solutions/app/base.py": "ref", "w/.dojo/backups/app/base.py": "old"},
        {"exercises/app/base.py": "mine", "exercises copy/app/base.py": "old", "old/exercises/app/base.py": "old"},
        {"App/Base.PY": "mine"},
        {"app/base.py": "mine", "conftest.py": "", "pytest.ini": "", "app/test_x.py": "", "app/base.pyc": ""},
        {"app/base.py": "mine", "app/base.py/x.py/y.so": "", "venv/lib/x.py": "", "solutions/app/more.py": "ref"},
    ],
)
def test_the_answers_are_found_however_they_are_packed(unpack, entries):
    answers, files = unpack(entries)
    assert (files, answers.problem, answers.flags) == ({"app/base.py": "mine"}, None, [])


def test_a_learners_own_helpers_come_too(unpack):
    entries = {"app/base.py": "a", "app/util.py": "b", "app/prompt.txt": "c"}
    assert unpack(entries)[1] == entries


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({"solutions/app/base.py": "ref", "pytest.ini": ""}, "none of the course's answer files"),
        ({"v1/app/base.py": "", "v2/app/base.py": ""}, "both v1 and v2"),
        ({"inner.zip": ""}, "Unpack the zip"),
        ({"/app/base.py": "", "C:\\app\\base.py": "", "x/../app/base.py": ""}, "Ignored 3 links or paths"),
        ({"app/base.py": ""} | {f"app/{n}.py": "#" * MAX_BYTES for n in range(26)}, "past the limit"),
    ],
)
def test_what_cannot_be_graded_says_why(unpack, entries, words):
    answers, files = unpack(entries)
    assert words in answers.problem and not files


def test_a_zip_damaged_at_any_byte_is_read_or_refused(room, unpack):
    path = room.zip_up("a.zip", extra={"app/base.py": "mine " * 9}, source=room.root / "nothing")
    whole, problems = path.read_bytes(), 0
    for position in range(len(whole)):
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 0xFF]) + whole[position + 1 :])
        answers, files = unpack(path)
        assert bool(answers.problem) != (files == {"app/base.py": "mine " * 9})
        problems += bool(answers.problem)
    assert problems > 20


def test_a_zip_in_a_folder_and_with_a_shift_jis_name(room, unpack):
    path = room.zip_up("ann_123/upload.ZIP", "XXXX/")
    path.write_bytes(path.read_bytes().replace(b"XXXX", "表示".encode("cp932")))
    assert "2 * x" in unpack(path.parent)[1]["app/base.py"]


def test_links_and_pipes_are_not_followed(room, unpack):
    folder = room.hand_in("ann")
    (folder / "app/base.py").unlink()
    (folder / "app/base.py").symlink_to(room.root / "solutions/app/base.py")
    (folder / "linked").symlink_to(room.root / "solutions")
    os.mkfifo(folder / "app/pipe.py")
    answers, files = unpack(folder)
    assert sorted(files) == ["app/__init__.py", "app/guard.py", "app/more.py"]
    assert "Ignored 3 links" in answers.flags[0]


def test_only_bounded_compression_is_read(room, unpack):
    path = room.root / "a.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("app/base.py", "")
    assert "compression" in unpack(path)[0].problem


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        (f'\ufeffcourse = "{__version__}"\r\n', []),
        ('course = "0.0.1"', [f"Different course version: 0.0.1, not {__version__}"]),
        ("course = ", ["Unknown course version: dojo.toml gives none that can be read"]),
    ],
)
def test_another_course_version_is_flagged(unpack, settings, flags):
    assert unpack({"w/exercises/app/base.py": "", "w/dojo.toml": settings})[0].flags == flags


def test_every_learner_has_a_name_of_their_own(room):
    for name in ("ann", "か\u3099", "__MACOSX", "results"):
        room.hand_in(name)
    for name in ("Ann.zip", "bob.7z", "roster.csv", ".DS_Store"):
        room.write(f"subs/{name}", "")
    cohort = Cohort.find(Course(room.root), room.root / "subs", room.root / "subs/results")
    assert [submission.name for submission in cohort.submissions] == ["Ann.zip", "ann", "bob", "が"]
    assert [path.name for path in cohort.others] == ["roster.csv"]


@pytest.mark.parametrize(
    ("folder", "out", "words"),
    [("none", "out", "cannot be read"), ("subs", "subs", "its own folder"), ("subs", "subs/ann/x", "inside the sub")],
)
def test_folders_that_cannot_work_are_refused(room, folder, out, words):
    room.hand_in("ann")
    with pytest.raises(DojoError, match=words):
        Cohort.find(Course(room.root), room.root / folder, room.root / out)
