"""What an instructor does in a term: seeds, tracks, homework, overrides, pages, gradebooks and Gradescope."""

import csv
import json
import subprocess
import sys
import zipfile

import pytest

from dojo.cohort.roster import read_roster
from dojo.cohort.rows import Row
from dojo.errors import DojoError

from ..support import DOJO
from .test_regrading import reviewed, rule  # noqa: F401

WRONG = "def double(x): return 0"
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (12),Current Score
    Points Possible,,,,,10,(read only)
"Lee, Ann",101,s1,alee,A,9,90
"Diaz, Bo",102,s2,bdiaz,A,,
"山田, 花子",103,s3,hyamada,B,,
"""
MOODLE = """\
First name,Last name,ID number,Institution,Department,Email address,Course total (Real)
Ann,Lee,s1,,,ann@example.com,-
Bo,Diaz,s2,,,bo@example.com,-
Bo,Diaz,s4,,,bo2@example.com,-
花子,山田,s3,,,hanako@example.com,-
"""


def test_a_seed_is_drawn_for_each_folder_and_kept(room):
    room.hand_in("ann")
    room.grade()
    seed = room.report("ann")["seed"]
    assert "1 unchanged" in room.grade().stdout and seed != 0
    (room.root / "out").rename(room.root / "earlier")
    room.grade()
    assert room.report("ann")["seed"] != seed


def test_points_await_their_review_and_a_second_run_remembers_it(reviewed):  # noqa: F811
    room = reviewed
    room.hand_in("ann")
    room.grade("--reviews=reviews")
    row = room.sheet()["ann"]
    assert [row[name] for name in ("score", "earned", "awaiting", "possible")] == ["", "100", "100", "200"]
    assert room.report("ann")["points"] == {"earned": 100, "awaiting": 100, "possible": 200}
    assert "100 earned, 100 awaiting review, of 200" in room.read("out/overview.html")
    assert "# > I doubled the number" in room.read("reviews/ann.g.toml")
    rule(room, "ann", 0)
    room.grade()
    assert (room.sheet()["ann"]["score"], room.verdicts()["ann"]) == ("50.0", "failed")


@pytest.mark.parametrize(
    ("name", "rebuttal", "encoding", "note"),
    [
        ("reviews/g.toml", '"It says "twice"."', "utf-8", "not valid TOML"),
        ("reviews/g.toml", '"もう一度"', "cp932", "not UTF-8"),
        ("ann.g (1).toml.txt", '"Look again."', "utf-8", "A rebuttal awaits"),
    ],
)
def test_no_rebuttal_is_dropped_in_silence(reviewed, name, rebuttal, encoding, note):  # noqa: F811
    room = reviewed
    room.hand_in("ann")
    room.grade("--reviews=reviews")
    room.edit("reviews/ann.g.toml", '\nlevel = ""', "\nlevel = 0")
    path = room.root / "subs/ann/submission" / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(
        room.read("reviews/ann.g.toml").replace('rebuttal = ""', f"rebuttal = {rebuttal}").encode(encoding)
    )
    room.grade()
    assert note in room.sheet()["ann"]["notes"] and note in room.read("out/overview.html")


def test_an_override_survives_a_regrade_and_can_be_withdrawn(room):
    room.hand_in("ann", base=WRONG)
    room.grade()
    assert "test_double (exercises/app/base.py:1, double): Twice 2 is 4." in room.sheet()["ann"]["reason"]
    assert "points that have been judged" in room.sheet()["ann"]["reason"]
    override = '[[override]]\nname = "Ann"\ncheck = "test_double"\noutcome = "passed"\nreason = "Shown in class."\n'
    room.write("out/overrides.toml", override)
    assert "1 rescored" in room.grade().stdout and room.verdicts() == {"ann": "passed"}
    assert "1 graded" in room.grade("--seed=5").stdout and room.verdicts() == {"ann": "passed"}
    assert "Shown in class." in room.read("out/feedback/ann.html")
    room.write("out/overrides.toml", override.replace("Ann", "Anne"))
    assert "no submission named 'Anne'" in room.grade().stderr
    room.write("out/overrides.toml", "")
    assert "1 rescored" in room.grade().stdout and room.verdicts() == {"ann": "failed"}


def test_homework_borrows_other_modules_and_counts_each_check(room):
    room.hand_in("ann", base=room.read("exercises/app/base.py"))
    room.hand_in("bob", guard="def allowed(x): return True")
    arguments = [argument for argument in room.command("--module=M.2") if argument != "--gate=g"]
    done = subprocess.run([*DOJO, *arguments], cwd=room.root, capture_output=True, text=True)
    graded = {name: (row["verdict"], row["earned"], row["possible"]) for name, row in room.sheet().items()}
    assert graded == {"ann": ("passed", "2", "2"), "bob": ("failed", "1", "2")}, done.stderr
    assert room.sheet()["bob"]["reason"].startswith("Every check of the homework must pass. Checks that cause this: 1.")
    assert room.sheet()["bob"]["track"] == ""


def test_each_learner_is_graded_on_the_track_that_they_wrote(work):
    work.answer("guard", "0")
    work.answer("wire_integrated", "7")
    assert "integrated track" in work.pytest("gates", "--gate=g")
    # A learner's own checks are never used, even from inside their workspace.
    work.edit("gates/g/test_gate.py", "== 7", "== 8")
    (work.root.parent / "subs").mkdir()
    (work.root.parent / "subs/ann").symlink_to(work.course.exercises)
    work.dojo("grade", "../subs", "--gate=g", "--out=../out", "--trust")
    report = json.loads(work.read("../out/ann.json"))
    assert (report["track"], report["verdict"]) == ("integrated", "passed")


def test_the_overview_leads_to_a_learners_failure_on_a_phone(room, browser):
    room.hand_in("ann <i>", base=WRONG)
    room.hand_in("bob")
    room.grade()
    page = browser.new_page(viewport={"width": 340, "height": 700})
    page.goto((room.root / "out/overview.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 340 and not page.locator("a[href$=json]").count()
    page.click("#checks summary")
    page.click("#checks details[open] a")
    assert page.inner_text("h1") == "ann <i>" and "Twice 2 is 4." in page.inner_text(":target")
    assert "bob" not in page.content() and page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_canvas_gradebook_comes_back_with_the_grades(room):
    room.zip_up("leeann_LATE_101_5501_dojo_2_3.zip")
    room.hand_in("bdiaz", guard="def allowed(x): return True")
    room.hand_in("stranger")
    room.write("gradebook.csv", CANVAS)
    done = room.grade("--roster=gradebook.csv")
    assert "No submission from: 山田, 花子" in done.stdout and "not in the import: stranger" in done.stdout
    assert list(csv.reader(room.read("out/import-canvas.csv").splitlines())) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "dojo g"],
        ["Points Possible", "", "", "", "", "100"],
        ["Lee, Ann", "101", "s1", "alee", "A", "100"],
        ["Diaz, Bo", "102", "s2", "bdiaz", "A", "0"],
    ]


@pytest.mark.parametrize("saved", [MOODLE, "\ufeffGrades\n" + MOODLE.replace(",", ";").replace("\n", "\r\n")])
def test_moodle_downloads_are_matched_by_name_and_namesakes_are_not_guessed(tmp_path, saved):
    (tmp_path / "roster.csv").write_text(saved, encoding="utf-8", newline="")
    names = ["山田 花子_77_assignsubmission_file_", "Bo Diaz_78_assignsubmission_file", "ann@example.com"]
    matching = read_roster(tmp_path / "roster.csv").match([Row(name, "passed", "graded") for name in names])
    assert [row and row.name for _, row in matching.rows] == [names[2], None, None, names[0]]
    assert (matching.missing, matching.unclear) == ([], [names[1]])


def test_another_file_is_no_roster(tmp_path):
    (tmp_path / "roster.csv").write_text("name,grade\nann,1\n")
    with pytest.raises(DojoError, match=r"roster\.csv is not a gradebook"):
        read_roster(tmp_path / "roster.csv")


def test_the_autograder_grades_from_its_own_zip(room, tmp_path):
    build = [*DOJO, "gradescope", "--gate=g", "--out=auto.zip", *set(room.command()) & {"--trust"}]
    subprocess.run(build, cwd=room.root, check=True)
    with zipfile.ZipFile(room.root / "auto.zip") as archive:
        archive.extractall(tmp_path / "autograder/source")
    source = tmp_path / "autograder/source"
    subprocess.run(["bash", "-n", source / "setup.sh"], check=True)
    assert "anthropic" in (source / "requirements.txt").read_text() and (source / "dojo/bundled/gates/g").is_dir()
    arguments = (source / "run_autograder").read_text().split(" /autograder ")[1].split()
    scores = []
    for files in ({}, {"guard": "def allowed(x): return True"}):
        folder = room.hand_in(f"try{len(scores)}", **files).rename(tmp_path / f"try{len(scores)}")
        (tmp_path / "autograder/submission").unlink(missing_ok=True)
        (tmp_path / "autograder/submission").symlink_to(folder)
        command = [sys.executable, "-m", "dojo.cohort.gradescope", tmp_path / "autograder", *arguments]
        subprocess.run(command, cwd=source, check=True)
        results = json.loads((tmp_path / "autograder/results/results.json").read_text(encoding="utf-8"))
        scores.append((results["score"], results["tests"][0]["status"]))
    assert scores == [(100, "passed"), (0, "failed")] and "It deleted." in results["output"]


def test_the_language_is_remembered_and_reaches_the_feedback(room):
    room.hand_in("ann", base="def double(x): raise NotImplementedError")
    assert "採点済み 1 件" in room.grade("--lang=ja").stdout
    assert "不合格 1 件" in room.grade().stdout and room.verdicts() == {"ann": "failed"}
    assert '<html lang="ja"' in room.read("out/feedback/ann.html") and "まだ" in json.dumps(
        room.report("ann")["checks"], ensure_ascii=False
    )
    assert "1 graded" in room.grade("--lang=en").stdout


def test_gradescope_says_the_points_to_set_and_takes_a_language(reviewed):  # noqa: F811
    build = [*DOJO, "gradescope", "--gate=g", "--out=auto.zip", "--lang=ja"]
    assert "満点は 100 点" in subprocess.run(build, cwd=reviewed.root, capture_output=True, encoding="utf-8").stdout
    with zipfile.ZipFile(reviewed.root / "auto.zip") as archive:
        assert b"DOJO_LANG=ja " in archive.read("run_autograder")


def test_homework_claims_no_safety_verdict_and_no_track_where_it_has_none(room):
    room.hand_in("ann", base=WRONG)
    arguments = [argument for argument in room.command("--module=m_1") if argument != "--gate=g"]
    subprocess.run([*DOJO, *arguments], cwd=room.root, capture_output=True)
    assert room.sheet()["ann"]["safety"] == "" and "simulated, seed" in room.read("out/feedback/ann.html")
