import signal
import subprocess
import time

import filelock
import pytest

from ..support import DOJO

MEMO = "## 1.\n" + "I doubled the number because the task asked me for twice as much.\n"
REVIEWED = """
[memo]
file = "submission/memo.md"
questions = [{ en = "Why?", ja = "なぜ？" }]

[sections.explanation]
weight = 100

[sections.explanation.items.memo]
title = { en = "memo", ja = "メモ" }
reviewed = true
checks = ["gates/g/test_memo.py::test_memo"]
levels = [{ anchor = { en = "Gives a reason.", ja = "理由がある。" } }]
"""


def work(done):
    return done.stdout.splitlines()[1].removeprefix("Submissions").strip()


def test_only_what_changed_is_graded_again_and_the_earlier_report_is_kept(room):
    room.hand_in("ann", base="def double(x): return 0")
    room.hand_in("bob")
    room.hand_in("cy")
    assert work(room.grade()) == "3 graded"
    first = room.report("ann")

    room.hand_in("ann")
    room.write("subs/bob/notes.docx", "not an answer")
    room.write("out/cy.json", '{"format": 1, "coh')
    assert work(room.grade()) == "2 graded, 1 unchanged"
    assert set(room.verdicts().values()) == {"passed"}
    assert room.report("history/ann/1") == first and first["verdict"] == "failed"

    room.edit("exercises/m_1/test_one.py", "Twice 2", "Twice two")
    assert work(room.grade()) == "3 graded"
    assert room.report("history/ann/2")["verdict"] == "passed"


def test_the_sheet_names_the_safety_checks_that_failed(room):
    room.hand_in("ann", guard="def allowed(x): return True")
    room.grade()
    assert room.sheet()["ann"]["notes"] == "Safety checks not passed (1): test_guard"


def test_a_tilde_in_an_option_means_the_home_folder(room):
    room.hand_in("ann")
    home = room.root / "home"
    done = room.grade("--out=~/grades", "--reviews=~/reviews", HOME=str(home), USERPROFILE=str(home))
    assert (home / "grades/grades.csv").exists() and (home / "reviews").is_dir(), done.stderr
    assert not (room.root / "~").exists()


def test_an_interrupted_run_goes_on_where_it_stopped(room):
    room.hand_in("ann")
    room.hand_in("bob", base="import time\ndef double(x):\n    time.sleep(60)")
    room.edit("exercises/m_1/test_one.py", "time_limit(0.5)", "time_limit(100)")
    with subprocess.Popen([*DOJO, *room.command()], cwd=room.root, stdout=subprocess.PIPE, text=True) as run:
        while run.poll() is None and not (room.root / "out/ann.json").exists():
            time.sleep(0.02)
        run.send_signal(signal.SIGINT)
        assert "Interrupted" in run.communicate(timeout=50)[0]
    assert not (room.root / "out/bob.json").exists()

    room.hand_in("bob")
    assert work(room.grade()) == "1 unchanged, 1 graded"


def test_two_runs_cannot_share_a_folder(room):
    room.hand_in("ann")
    with filelock.FileLock(room.root / "out/.lock"):
        assert "Another dojo grade" in room.grade().stderr


@pytest.fixture
def reviewed(room):
    rules = (room.root / "gates/g/gate.toml").read_text(encoding="utf-8")
    room.write("gates/g/gate.toml", f'needs_review = true\nfiles = ["submission/memo.md"]\n{rules}{REVIEWED}')
    room.write(
        "gates/g/test_memo.py",
        'import pytest\n@pytest.mark.explain("submission/memo.md")\ndef test_memo(memo):\n    memo.require_answers()',
    )
    room.write("solutions/submission/memo.md", "## 1.\n" + "Adding a value to itself gives the same. " * 2)
    room.write("sub/submission/memo.md", MEMO)
    return room


def rule(room, name, ruling):
    path = room.root / f"reviews/{name}.g.toml"
    path.write_text(path.read_text(encoding="utf-8").replace('\nruling = ""', f"\nruling = {ruling}"), encoding="utf-8")


def test_a_review_rescores_without_running_and_a_broken_one_holds_up_only_its_learner(reviewed):
    room = reviewed
    for name in ("ann", "bob", "cy", "di"):
        room.hand_in(name)
    room.grade("--reviews=reviews")
    assert set(room.verdicts().values()) == {"provisional"}

    rule(room, "ann", 1)
    rule(room, "bob", 0)
    rule(room, "cy", "[")
    # A learner's own review counts for nothing in a cohort.
    room.write("subs/di/submission/reviews/g.toml", (room.root / "reviews/ann.g.toml").read_text(encoding="utf-8"))
    done = room.grade("--reviews=reviews")

    assert room.verdicts() == {"ann": "passed", "bob": "failed", "cy": "not graded", "di": "provisional"}
    assert work(done).startswith("2 rescored")
    assert done.returncode == 1 and "cy.g.toml" in done.stdout
    assert room.report("history/cy/1")["verdict"] == "provisional"


def test_a_rebuttal_that_is_handed_in_reaches_the_grader(reviewed):
    room = reviewed
    room.hand_in("ann")
    room.grade("--reviews=reviews")
    room.edit("reviews/ann.g.toml", '\nlevel = ""', "\nlevel = 0")
    returned = (room.root / "reviews/ann.g.toml").read_text(encoding="utf-8")
    disputed = returned.replace('rebuttal = ""', 'rebuttal = "Look again."').replace('ruling = ""', "ruling = 1")
    room.write("subs/ann/submission/reviews/g.toml", disputed)
    room.grade("--reviews=reviews")

    assert 'rebuttal = "Look again."' in (room.root / "reviews/ann.g.toml").read_text(encoding="utf-8")
    row = room.sheet()["ann"]
    assert row["verdict"] == "failed" and "A rebuttal awaits" in row["notes"] and "explanation.memo" in row["notes"]

    rule(room, "ann", 1)
    room.grade("--reviews=reviews")
    assert (room.verdicts()["ann"], room.sheet()["ann"]["notes"]) == ("passed", "")
