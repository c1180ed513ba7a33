"""From untouched to passed: the live step, the history and the scorecard."""

from dataclasses import replace

import pytest

from dojo.grading.history import load_history
from dojo.grading.live_pass import settle_live_pass
from dojo.grading.live_record import code_hash, live_checks
from dojo.grading.review.decisions import prepare_review_file
from dojo.grading.scorecard import scorecard
from dojo.running.results import Result

ANSWERED = {"host": "api.anthropic.com", "model": "some-model"}


def settle(gate, outcome="passed", live=ANSWERED):
    """What follows a live step with this result, which no test can get from the real API."""
    results = [replace(Result.of(check, outcome), live=live) for check in live_checks(gate.attempt)]
    return settle_live_pass(gate.judge(), results, code_hash(gate.attempt), gate.review)


@pytest.mark.parametrize("gate", ["l3a", "l3b"])
def test_an_untouched_gate_scores_nothing_on_one_screen(workspace, pytester, gate):
    done = pytester.runpytest_subprocess("gates", f"--gate={gate}")
    assert (
        done.ret == 1 and "Points   0 earned, of 100" in done.stdout.str() and f"dojo quiz {gate}" in done.stdout.str()
    )
    assert len(done.outlines) <= 30


def test_a_review_and_a_live_record_make_a_pass(solved):
    done = solved.pytest()
    assert (done.returncode, done.report["verdict"], done.report["quiz_form"]) == (0, "provisional", "A")
    assert (
        "  dojo review g --live          about USD 0.01\n  pytest gates --gate=g --live  about USD 0.0" in done.stdout
    )
    assert "A full pass opens:\n  The next level\n" in done.stdout and "dojo quiz g --delayed" in done.stdout

    solved.reviewed(2, 1)
    assert settle(solved).score.verdict == "passed"
    done = solved.pytest()
    assert (done.report["verdict"], done.report["score"], done.report["pending"]) == ("passed", 90, [])
    assert done.report["live"]["model"] == "some-model" and done.report["reviews"]["explanation.else"]["level"] == 1
    assert "This opens:\n  The next level\n\nKeep as evidence:\n  Your memo" in done.stdout
    passes = load_history(solved.course, solved.attempt.unit).passes
    assert [(p.verdict, p.track) for p in passes] == [("provisional", "basic"), ("passed", "basic")]


def test_live_against_the_simulator_earns_no_record(solved, served):
    solved.reviewed(2, 2)
    done = solved.pytest("--live")
    assert [check["outcome"] for check in done.report["live_checks"]] == ["passed"] and len(served.log) == 1
    assert (done.report["verdict"], done.report["pending"], done.report["live"]) == ("provisional", ["live"], None)
    assert "not with answers from Anthropic's own API" in done.stdout


def test_the_cap_leaves_the_live_step_pending_and_the_score_whole(solved, served):
    done = solved.pytest("--live", "--max-usd=0")
    assert (done.returncode, done.report["score"], done.report["pending"]) == (0, 100, ["review", "live"])
    assert "spending cap" in done.report["notes"][0] and served.log == []


def test_nothing_is_spent_on_code_that_fails_offline(fresh, served):
    done = fresh.pytest("--live", "--reviews=gates")
    assert "There is no review file gates/" in done.stdout
    assert "Nothing was sent" in done.stdout and served.log == []
    assert load_history(fresh.course, fresh.attempt.unit).passes == []


@pytest.mark.parametrize(
    ("outcome", "live"),
    [("failed", ANSWERED), ("not_run", None), ("passed", None), ("passed", ANSWERED | {"host": "gateway.example"})],
)
def test_only_a_pass_on_anthropics_host_counts(solved, outcome, live):
    run = settle(solved, outcome, live)
    assert (run.score.percent, run.score.live_passed) == (100, False) and run.notes


def test_the_record_holds_for_the_code_that_ran_and_its_imports(solved):
    settle(solved)
    solved.write("exercises/app/later_work.py", "x = 1\n")
    solved.edit("exercises/submission/g_memo.md", "Because", "Since")
    code = solved.course.exercises / "app/ask.py"
    code.write_bytes(code.read_bytes().replace(b"\n", b"\r\n"))
    assert solved.judge().score.live_passed
    solved.edit("exercises/app/words.py", "Hello", "Bye")
    run = solved.judge()
    assert not run.score.live_passed and "The code has changed" in run.notes[0]


def test_in_a_cohort_the_record_is_self_reported_until_accepted(solved):
    settle(solved)
    path = solved.root / "reviews/ann.g.toml"
    prepare_review_file(solved.attempt, path)
    run = solved.judge(reviews=path, cohort=True)
    assert "live" in run.score.pending and any("self-reported" in line for line in scorecard(run))
    solved.edit(path, "accepted = false", "accepted = true")
    assert solved.judge(reviews=path, cohort=True).score.pending == ["review"]


def test_a_damaged_record_is_named_and_does_not_count(solved):
    solved.write("exercises/submission/results/g-basic-live.json", "[]")
    run = solved.judge()
    assert "live" in run.score.pending and "g-basic-live.json is damaged" in run.notes[0]


def test_a_failed_scorecard_sends_each_thing_left_to_its_lesson(fresh):
    fresh.sit(wrong=["flow.1", "irreversible_actions.1"])
    assert scorecard(fresh.judge())[-7:-3] == [
        "Not passed:",
        "  fails  quiz: confirmation and caps (safety)  exercises/s_1/README.md",
        "  fails  quiz: the round trip                  exercises/3a_1/README.md",
        "",
    ]
