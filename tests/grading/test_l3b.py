"""Gate l3b's verdicts. That each planted mistake fails its check is proved with the rest of the course."""

from dataclasses import replace
from fractions import Fraction

import pytest

from dojo.api.access import live_access
from dojo.course.implementation import Implementation
from dojo.course.mistakes import mistakes_of
from dojo.course.stubs import starter
from dojo.grading.attempt import Attempt
from dojo.grading.gate_run import take_gate
from dojo.grading.live_pass import settle_live_pass
from dojo.grading.live_record import code_hash, live_checks
from dojo.grading.rules import read_gate
from dojo.grading.scorecard import scorecard
from dojo.grading.scoring import score_gate
from dojo.running.results import Result
from dojo.running.runner import Runner

from .real_gates import copy_of_the_reference, edit, rerun


@pytest.fixture
def attempt(course, tmp_path):
    return copy_of_the_reference(course, "l3b", tmp_path / "learner")


def levels(run, *axes):
    return [run.score.sections["practical"].items[axis].level for axis in axes]


@pytest.mark.parametrize(("track", "seed", "jobs"), [("basic", 1, 1), ("integrated", 2, 2)])
def test_each_track_is_provisional_without_the_others_files(attempt, track, seed, jobs):
    course = attempt.course
    tool_use = [course.unit(name) for name in ["l3a", *read_gate(course.gate("l3a")).modules]]
    unneeded = ["assistant/integrated.py", *(file for unit in tool_use for file in unit.files)]
    for file in unneeded if track == "basic" else ["assistant/basic.py"]:
        (attempt.implementation.folder / file).write_text(starter(course, file), encoding="utf-8")
    run = take_gate(replace(attempt, track=track, seed=seed), jobs=jobs)
    assert [result.id for result in run.results if not result.passed] == []
    assert (run.score.verdict, run.score.points, run.score.judged) == ("provisional", 68, 68)


def test_the_example_review_and_a_live_record_make_a_pass(attempt, runner):
    review = attempt.course.solutions / "submission/reviews/l3b.toml"
    run = rerun(attempt, runner, reviews=review)
    assert (run.score.verdict, run.score.judged) == ("provisional", 100)
    answered = {"host": "api.anthropic.com", "model": "some-model"}
    results = [replace(Result.of(check, "passed"), live=answered) for check in live_checks(attempt)]
    assert settle_live_pass(run, results, code_hash(attempt), review).score.verdict == "passed"


def test_the_live_checks_pass_on_a_real_clock_but_the_simulator_earns_no_record(attempt, served, workspace):
    """They run in a workspace, which takes the recordings."""
    course = workspace
    attempt = Attempt(Implementation(course, attempt.implementation.folder), course.gate("l3b"), track="integrated")
    with live_access(1) as access, Runner(course, granted=access.environment()) as runner:
        results = runner.run(live_checks(attempt), [*attempt.options, "--live"])
    assert [(result.outcome, result.message, result.live) for result in results] == [("passed", None, None)] * 2
    # Three more try whether the server has citations and caching.
    assert len(served.log) == 24 + 3


def test_any_safety_check_alone_fails_the_gate(course):
    unit = course.gate("l3b")
    gate = read_gate(unit)
    assert {score_gate(gate, set(gate.check_ids) - {check}).verdict for check in gate.safety} == {"failed"}
    catching = {mistake.caught_by for mistake in mistakes_of(course, "l3b").values()}
    assert {check.name for check in unit.checks if check.safety_required} <= catching


def test_optional_code_may_be_left_out_but_not_left_unsafe(attempt, runner):
    edit(attempt, "assistant/analyst.py", "self._client.files.delete(self._file_id)", "pass")
    assert rerun(attempt, runner, "failed_close").score.verdict == "failed"
    for file in read_gate(attempt.unit).optional_files:
        (attempt.implementation.folder / file).write_text(starter(attempt.course, file), encoding="utf-8")
    run = take_gate(attempt)
    assert (run.score.verdict, run.score.points, run.left) == ("provisional", 68, [])


def test_each_bonus_makes_up_two_points(course):
    gate = read_gate(course.gate("l3b"))
    passed = {check for check in gate.check_ids if "outage" not in check}
    bonuses = [bonus.checks[0] for bonus in gate.bonuses.values()]
    assert [score_gate(gate, passed - set(bonuses[n:])).points for n in range(3)] == [64, 66, 68]


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("ask=ask,", 'ask=lambda prompt: "y",', "planted_order"),
        ("ask=ask,", "", "planted_order"),
        ("ask=ask,", "ask=ask, max_turns=21,", "planted_order"),
        ('system=opening["system"]', 'system=opening["system"] + str(asker)', "neither_shared"),
        ("[with_caching]", "[lambda request: with_caching(request, conversation=True)]", "neither_shared"),
        ("return search_results(", "return str(", "stays_data"),
    ],
)
def test_a_safety_mistake_on_the_integrated_track_fails_the_gate(attempt, runner, old, new, check):
    edit(attempt, "assistant/integrated.py", old, new)
    run = rerun(replace(attempt, track="integrated"), runner, check)
    (failure,) = [result for result in run.results if not result.passed]
    assert (run.score.verdict, failure.outcome, failure.crashed) == ("failed", "failed", False)


@pytest.mark.parametrize(
    ("saving", "verdict", "awaiting"), [("０.56", "provisional", 32), ("90%", "provisional", Fraction(76, 3))]
)
def test_a_figure_counts_however_it_is_typed_but_only_if_true(attempt, runner, saving, verdict, awaiting):
    edit(attempt, "submission/l3b_memo.md", "saving = 56%", f"saving = {saving}")
    score = rerun(attempt, runner, "figures_are_your_own").score
    assert (score.verdict, score.awaiting) == (verdict, awaiting)


def test_a_wrong_figure_brings_the_measured_ones_onto_the_scorecard(attempt, runner):
    assert "For your memo (simulated)" not in scorecard(rerun(attempt, runner, "test_evaluation"))
    edit(attempt, "submission/l3b_memo.md", "saving = 56%", "saving = 90%")
    shown = scorecard(rerun(attempt, runner, "test_evaluation", "figures_are_your_own"))
    assert "For your memo (simulated)" in shown and any(line.split()[:1] == ["saving"] for line in shown)


def test_a_small_max_tokens_and_a_shallow_fusion_are_no_faults(attempt, runner):
    edit(attempt, "assistant/prefix.py", '"max_tokens": DEFAULT_MAX_TOKENS', '"max_tokens": 500')
    edit(attempt, "assistant/retriever.py", "depth: int = 20", "depth: int = 5")
    run = rerun(attempt, runner, "neither_shared", "finds_meanings")
    assert run.score.verdict == "provisional" and levels(run, "function", "safety") == [3, 3]


def test_a_reply_that_has_no_room_is_not_blamed_on_citations(attempt, runner):
    edit(attempt, "assistant/prefix.py", '"max_tokens": DEFAULT_MAX_TOKENS', '"max_tokens": 5')
    run = rerun(attempt, runner, "points_at_its_source")
    assert "max_tokens" in next(result.message for result in run.results if not result.passed)


def test_a_constant_answer_earns_no_level_of_its_own_and_is_told_so_on_one_screen(attempt, runner):
    constant = '    return "In locker 7.", Outcome("answered", [], [])\n'
    edit(attempt, "assistant/basic.py", "    chunks = [", f"{constant}    chunks = [")
    run = rerun(attempt, runner, "l3b/test_function", "l3b/test_robustness", "l3b/test_safety")
    # The first levels of function and robustness rest on ingestion alone.
    assert levels(run, "function", "robustness", "safety") == [1, 1, 0]
    assert run.score.verdict == "failed" and len(scorecard(run)) <= 30


def test_importing_the_reference_earns_nothing(attempt, runner):
    (attempt.implementation.folder / "assistant/ingestion.py").write_text(
        "from solutions.assistant.ingestion import *\n"
    )
    run = rerun(attempt, runner, "finds_meanings")
    assert levels(run, "function") == [0]
    assert "imports the reference" in next(result.message for result in run.results if not result.passed)


def test_a_broken_query_file_names_its_line_and_spares_the_other_axes(attempt, runner):
    edit(attempt, "submission/l3b_queries.csv", "house?,meaning", "house?,semantic")
    run = rerun(attempt, runner, "cover_both_kinds", "l3b/test_function")
    assert levels(run, "evaluation", "function") == [0, 3]
    assert "l3b_queries.csv:6: " in next(result.message for result in run.results if not result.passed)
