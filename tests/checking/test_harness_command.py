"""`dojo harness` makes evidence that the checks accept, and loses nothing that a learner wrote."""

import re
import shlex
import shutil

import pytest
from typer.testing import CliRunner

from dojo.checking.harness import drill, ledger, log
from dojo.checking.harness.delivery import rehearse
from dojo.checking.harness.evidence import require_ledger, require_log
from dojo.cli.main import app
from dojo.course.catalog import Course
from dojo.course.implementation import Implementation
from dojo.course.tree import Tree
from dojo.course.untouched import NotWrittenYet
from dojo.errors import DojoError
from dojo.kit.harness.folders import read_files, sha256
from dojo.language import LANGUAGES, use_language

LEDGER, LOG, DRILL = ledger.FILE, log.FILE, drill.FILE


@pytest.fixture
def dojo(course, solved, tmp_path, monkeypatch):
    """Runs a command on the solved copy, in a course that has the harness track alone."""
    root = tmp_path / "course"
    for side in ("exercises", "solutions"):
        for name in ("harness", "h_1", "h_2", "submission/harness"):
            shutil.copytree(course.root / side / name, root / side / name)
    (root / "pytest.ini").touch()
    monkeypatch.chdir(root)
    return lambda *words, impl=solved: CliRunner().invoke(app, ["harness", *words, f"--impl={impl}"])


def test_the_commands_of_the_ledger_give_its_artifacts(dojo, solved, tmp_path):
    rows = re.findall(r"\| `dojo harness (.+?)` \| 0 \| (\S+) \| (\w+) \|", read_files(solved)[LEDGER])
    assert len(rows) == 5
    for command, artifact, digest in rows:
        assert dojo(*shlex.split(command)).exit_code == 0
        assert sha256((tmp_path / "course" / artifact).read_text(encoding="utf-8")) == digest


def test_recording_again_changes_nothing(dojo, solved):
    with (solved / LEDGER).open("a", encoding="utf-8") as file:
        file.write("\nMy own remarks, ｆｕｌｌ width | and a bar.\n")
    before = read_files(solved)
    (solved / DRILL).unlink()
    assert [dojo(command).exit_code for command in ("ledger", "drill", "deliver")] == [0, 0, 0]
    assert read_files(solved) == before


def test_a_failed_row_stays_failed(dojo, course, solved, edit):
    def record(observation):
        result = dojo("ledger")
        edit(LEDGER, "|  |\n", f"| {observation} |\n")
        with Tree(Implementation(course, solved)) as tree:
            require_ledger(tree)
        return result.exit_code

    edit("harness/live.py", '    if contract.get("run_status")', '    return\n    if contract.get("run_status")')
    assert record("nothing is blocked | oops") == 1
    edit(LEDGER, "| failed |", "| reproduced |")
    edit("harness/live.py", "    return\n", "")
    assert record("the early return is gone") == 0
    rows = re.findall(r"run authorization` \| (\d) .*? \| (reproduced|failed) \|", read_files(solved)[LEDGER])
    assert rows == [("0", "reproduced"), ("1", "failed"), ("0", "reproduced")]
    assert "nothing is blocked | oops" in read_files(solved)[LEDGER]


def test_an_endless_harness_is_recorded_as_unbounded(dojo, edit):
    edit("harness/loop.py", "for _ in range(budget.max_steps):", "while True:")
    result = dojo("drill")
    assert (result.exit_code, "loop: UNBOUNDED" in result.output) == (1, True)


def test_a_failed_stage_is_logged_and_notes_are_kept(dojo, solved, edit):
    edit("harness/review.py", "names.append(node.module)", "pass")
    assert dojo("deliver").exit_code == 1
    text = read_files(solved)[LOG]
    assert re.findall(r"\| (passed|failed|not run) \|", text) == ["passed", "failed", *["not run"] * 3]
    assert "Each task is wanted" in text


def test_a_stage_runs_with_the_first_module_untouched(dojo, course, solved):
    for file in course.unit("h_1").files:
        shutil.copy(course.exercises / file, solved / file)
    result = dojo("run", "clean_install")
    assert (result.exit_code, result.output.splitlines()[0]) == (0, "clean_install: passed")


@pytest.mark.parametrize("command", ["ledger", "drill", "deliver"])
def test_stubs_record_nothing(dojo, tmp_path, command):
    exercises = Course(tmp_path / "course").exercises
    before = read_files(exercises)
    error = dojo(command, impl="exercises").exception
    assert isinstance(error, DojoError)
    assert re.match(r"exercises/harness/\w+\.py:\d+: not written yet", str(error))
    assert read_files(exercises) == before


def test_an_unknown_name_lists_the_choices(dojo):
    assert "scorer-tests" in str(dojo("run", "nonsense").exception)


def test_evidence_is_the_same_in_japanese(dojo, solved, monkeypatch):
    monkeypatch.setenv("DOJO_LANG", "ja")
    before = read_files(solved)
    output = "".join(dojo(command).output for command in ("drill", "ledger", "deliver"))
    assert "復旧：確認済み" in output and "clean_install：合格" in output
    assert (
        "再現済み (reproduced)" in output and "安全に停止 (terminated-safe)" in output and "実行前 (before)" in output
    )
    assert re.findall(r"no problem|checks|conflicts|parents|review|health:| in ", output) == []
    assert read_files(solved) == before


def test_a_log_is_written_in_its_own_language_and_passes_in_either(dojo, course, solved):
    english = read_files(solved)[LOG]
    japanese = (course.solutions / LOG).with_suffix(".ja.md").read_text(encoding="utf-8")
    observed = "レビュー：問題なし。事前チェックとヘルスチェック：問題なし。デプロイ済み (deployed)"
    older = japanese.replace(observed, "review: no problem; checks and health: no problem; deployed")
    (solved / LOG).write_text(older, encoding="utf-8")
    assert dojo("deliver").exit_code == 0
    assert read_files(solved)[LOG] == japanese != older
    with Tree(Implementation(course, solved)) as tree:
        outcomes = dict(rehearse(tree))
    for language in reversed(LANGUAGES):
        use_language(language, course.root)
        texts = (english, japanese, older, japanese.replace("親が 2 個", "親が 1 個"))
        assert [len(list(log.log_faults(text, outcomes))) for text in texts] == [0, 0, 0, 1]


def test_an_artifact_is_printed_in_japanese_and_saved_in_english(dojo, tmp_path, monkeypatch):
    monkeypatch.setenv("DOJO_LANG", "ja")
    output = dojo("run", "scorer-tests").output + dojo("run", "authorization").output
    assert "scorer-tests：再現済み" in output and "6 件のうち 6 件" in output and "ブロックされています" in output
    saved = tmp_path / "course" / ledger.ARTIFACTS / "scorer-tests.txt"
    assert saved.read_text(encoding="utf-8") == "6 of 6 scorer tests passed\n"


@pytest.mark.parametrize("file", [LEDGER, LOG])
@pytest.mark.parametrize(("blanked", "error"), [(5, NotWrittenYet), (1, AssertionError)])
def test_a_last_column_that_is_all_blank_is_still_to_do(course, solved, file, blanked, error):
    text = re.sub(r"(?m)^(.*`dojo harness run .*\|)[^|]+\|$", r"\1 |", read_files(solved)[file], count=blanked)
    (solved / file).write_text(text, encoding="utf-8")
    with Tree(Implementation(course, solved)) as tree, pytest.raises(error, match="in the last column"):
        require_ledger(tree) if file == LEDGER else require_log(tree, dict(rehearse(tree)))
