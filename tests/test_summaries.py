"""Summaries say what happened, and no more."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from dojo.assistant.billing import cost_line
from dojo.course.figures import wrong_figures
from dojo.course.memo import parse_memo
from dojo.grading.report import terms_line
from dojo.grading.rules import read_gate
from dojo.grading.scorecard import section_note
from dojo.learner.status import GateStanding, Standing
from dojo.learner.status_text import next_command
from dojo.plugin.failures import details
from dojo.running.results import Result
from dojo.running.stage_table import measurements, stage_rows

TODO = Result("check", "m", "baseline", False, "todo")


def test_a_stage_that_is_partly_passed_is_in_progress():
    assert stage_rows([TODO, TODO])[0].endswith("0/2  to do")
    assert stage_rows([replace(TODO, outcome="passed"), TODO])[0].endswith("1/2  in progress")


def test_a_line_break_in_a_cell_does_not_break_its_row(course):
    table = {"title": "Claims", "simulated": False, "rows": [{"claim": "All\ndone.\n", "report": "no"}]}
    assert measurements(table, course.unit("h_1"))[-1] == "  All done.  no"


def test_an_expected_value_is_shown_without_pytests_wrapper():
    assert details(AssertionError(), TODO, None, ([1], pytest.approx([])))[-1] == "Expected  []"


def test_a_wrong_figure_says_which_row_it_comes_from(course):
    form = course.unit("3b_7").memo
    memo = parse_memo("## Figures\nrecall_plain = 0.11\n", form)
    assert "in the row plain" in wrong_figures(memo, {"recall_plain": 0.5}, "memo.md", form.figures)[0]


def test_the_checks_of_3b_7_follow_the_order_of_its_files(course):
    unit = course.unit("3b_7")
    files = [check.targets[0].partition("::")[0] for check in unit.checks if check.stage == "build"]
    assert files == sorted(files, key=unit.files.index)


@pytest.mark.parametrize(
    ("verdict", "line"), [("provisional", "Gate l3a is still provisional"), ("passed", "All done")]
)
def test_all_is_done_only_once_every_gate_is_passed(course, verdict, line):
    gate = GateStanding(course.gate("l3a"), [], set(), SimpleNamespace(report={"verdict": verdict}), [], None)
    assert next_command(Standing(course, [], [gate], None, None)).startswith(line)


def test_a_live_run_on_the_simulator_does_not_advise_going_live():
    api = SimpleNamespace(answered=[], cost=0, simulated=True, access=SimpleNamespace(is_free=False))
    assert "--live" not in cost_line(api) and "ANTHROPIC_BASE_URL" in cost_line(api)


def test_only_a_gate_with_tracks_names_one(course):
    assert [gate.id for gate in course.gates.values() if "basic track" in terms_line(gate, "basic", 0)] == ["l3b"]


def test_a_page_names_the_bonus_and_rounds_what_awaits_as_the_total_does(course):
    gate = read_gate(course.gate("l3b"))
    checks = [{"id": check, "outcome": "passed"} for check in gate.check_ids]
    first = next(name for name in gate.items if name.startswith("explanation."))
    report = {"checks": checks, "items": {first: {"level": 1}}}
    assert "a bonus makes up as many as 4 lost points" in section_note(gate, report, "practical")
    assert section_note(gate, report, "explanation") == "13.33 awaiting review"
