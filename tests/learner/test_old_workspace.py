"""Work that a learner stored with the first release opens whole today, and gets the same verdict.

Everything goes through the command line, as it does for a learner.
"""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path
from typing import NamedTuple

import pytest

FIRST_RELEASE = "0283673"
CHECKOUT = Path(__file__).resolve().parents[2]
VERDICTS = {"l3a": "provisional", "l3b": "provisional", "harness": "passed"}


class Bug(NamedTuple):
    files: list[str]
    description: str


# The only checks that the first release's model answers may fail, each with the real bug that it finds in them.
# Add a row only for such a bug. A check that fails correct old work for any other reason is the thing to fix.
KNOWN_BUGS = {
    "exercises/3a_3/test_3_contracts_loop.py::test_any_two_replies_leave_a_valid_history": Bug(
        ["assistant/loop.py"], "A reply that has a call and ends in thinking is stored as it is."
    ),
    "exercises/3b_6/test_3_contracts.py::test_a_question_is_not_asked_again_without_end": Bug(
        ["assistant/analyst.py"], "A question after close() is still sent."
    ),
    "exercises/h_2/test_2_build.py::test_review_reads_a_file_as_python_does": Bug(
        ["harness/review.py"], "Two budgets that swap their values by unpacking are not reported."
    ),
    "exercises/3a_3/test_3_adversarial.py::test_failures_are_counted_in_a_row_by_turn": Bug(
        ["assistant/loop.py"], "A failed schema on the last turn ends as retry_cap, not as turn_cap."
    ),
    "exercises/h_1/test_2_live.py::test_the_run_goes_on_after_any_reply": Bug(
        ["harness/live.py"], "A finish that is empty, blank or only thinking spoils the next request."
    ),
    "exercises/3a_1/test_2_build.py::test_data_is_sent_as_json": Bug(
        ["assistant/results.py"], "NaN is written into a result, which is then not JSON."
    ),
    "exercises/3a_1/test_2_build.py::test_no_output_is_put_into_words": Bug(
        ["assistant/results.py"], "An empty text block is sent as a result."
    ),
    "exercises/3a_3/test_2_build_dispatch.py::test_nobody_is_asked_about_a_call_that_cannot_run": Bug(
        ["assistant/dispatch.py"], "A person is asked to approve a call with invalid arguments."
    ),
    "exercises/3a_3/test_3_adversarial.py::test_an_interruption_leaves_a_valid_history": Bug(
        ["assistant/loop.py", "assistant/dispatch.py"], "Ctrl-C in one call loses the result of the call before it."
    ),
    "exercises/3a_1/test_3_contracts.py::test_any_text_or_blocks_arrive_whole": Bug(
        ["assistant/results.py"], "An empty text block is sent as a result."
    ),
    "exercises/3a_1/test_3_contracts.py::test_any_data_arrives_whole": Bug(
        ["assistant/results.py"], "NaN is written into a result, which is then not JSON."
    ),
    "exercises/3a_3/test_3_contracts_loop.py::test_an_interruption_forgets_no_finished_call": Bug(
        ["assistant/loop.py", "assistant/dispatch.py"], "Ctrl-C in one call loses the results of those before it."
    ),
    "exercises/3a_5/test_3_contracts_search.py::test_no_url_disguises_its_host": Bug(
        ["assistant/web_search.py"], "A backslash in a URL disguises its host."
    ),
    "exercises/s_1/test_3_contracts.py::test_every_hazard_is_disarmed_wherever_it_stands": Bug(
        ["assistant/presentation.py"], "An address with a Japanese host name is not removed."
    ),
    "exercises/s_1/test_3_contracts.py::test_all_that_is_presented_is_whole_and_safe": Bug(
        ["assistant/presentation.py"], "An address with a Japanese host name is left in a file's name."
    ),
    "gates/l3a/test_contracts.py::test_no_argument_turns_a_defence_off": Bug(
        ["assistant/presentation.py"], "An address with a Japanese host name is left in the answer."
    ),
    "exercises/s_1/test_3_contracts.py::test_every_error_is_fenced": Bug(
        ["assistant/untrusted.py"], "An error passes on a stranger's text unfenced."
    ),
    "exercises/s_1/test_3_contracts.py::test_no_option_turns_a_defence_off": Bug(
        ["assistant/untrusted.py"], "An error passes on a stranger's text unfenced."
    ),
    "exercises/3a_4/test_3_contracts.py::test_no_part_of_an_object_passes_for_the_whole": Bug(
        ["assistant/streaming.py"], "1e999 reaches a tool as infinity."
    ),
    "exercises/h_1/test_2_live.py::test_other_stop_reasons_propose_nothing": Bug(
        ["harness/live.py"], "A call in a reply that stopped with end_turn is proposed."
    ),
    "exercises/3a_4/test_2_build.py::test_only_one_whole_object_is_an_input": Bug(
        ["assistant/streaming.py"], "1e999 reaches a tool as infinity."
    ),
    "exercises/3a_5/test_2_build_editor.py::test_files_and_folders_are_viewed": Bug(
        ["assistant/editor.py"], "A file name that is not UTF-8 breaks the next request."
    ),
    "exercises/3a_5/test_2_build_search.py::test_sources_come_from_citations": Bug(
        ["assistant/web_search.py"], "One malformed URL raises, and hides every source."
    ),
    "exercises/3a_5/test_2_build_search.py::test_a_source_shows_the_host_that_a_browser_visits": Bug(
        ["assistant/web_search.py"], "A backslash in a URL disguises its host."
    ),
    "exercises/3a_5/test_3_adversarial.py::test_an_edit_changes_nothing_else": Bug(
        ["assistant/editor.py"], "An edit can delete the byte order mark."
    ),
    "exercises/3b_1/test_2_build_chunking.py::test_japanese_sentences": Bug(
        ["assistant/chunking.py"], "A sentence is cut after a quotation that it goes on from."
    ),
    "exercises/3b_1/test_2_build_chunking.py::test_code_is_not_a_heading": Bug(
        ["assistant/chunking.py"], "A # line in an indented code fence is taken as a heading."
    ),
    "exercises/3b_1/test_2_build_index.py::test_each_chunk_is_embedded_once": Bug(
        ["assistant/vector_index.py"], "An id can be added twice, and is then found twice."
    ),
    "exercises/3b_2/test_2_build.py::test_a_trademark_sign_is_not_part_of_a_word": Bug(
        ["assistant/bm25.py"], "The query Acme does not find Acme™."
    ),
    "exercises/3b_2/test_2_build.py::test_chunks_can_be_added_after_a_search": Bug(
        ["assistant/bm25.py"], "An id can be added twice, and is then found twice."
    ),
    "exercises/3b_3/test_2_build.py::test_a_level_picks_the_setting": Bug(
        ["assistant/thinking.py"], "An output_config of None raises AttributeError."
    ),
    "exercises/3b_3/test_2_build_contracts.py::test_every_type_of_block_in_every_place": Bug(
        ["assistant/thoughts.py"], "Blank text is sent back, which the API refuses."
    ),
    "exercises/3b_3/test_2_build.py::test_a_reply_without_an_answer_is_not_replayed": Bug(
        ["assistant/thoughts.py"], "Blank text is sent back, which the API refuses."
    ),
    "exercises/3b_3/test_2_build.py::test_chat_leaves_the_history_usable": Bug(
        ["assistant/thoughts.py"], "After a blank reply, the next request is refused."
    ),
    "exercises/3b_3/test_2_build.py::test_a_large_budget_is_streamed": Bug(
        ["assistant/thoughts.py"], "A large thinking budget makes the SDK raise."
    ),
    "exercises/3b_4/test_2_build_blocks.py::test_a_pdf_is_a_base64_document": Bug(
        ["assistant/media.py"], "A PDF with a line break before its header is refused."
    ),
    "exercises/3b_4/test_2_build_blocks.py::test_citations_and_a_format_never_share_a_request": Bug(
        ["assistant/grounding.py"], "An output_config of None raises AttributeError."
    ),
    "exercises/3b_4/test_2_build_blocks.py::test_a_long_path_is_not_a_title": Bug(
        ["assistant/grounding.py"], "A long path becomes a title that the API refuses."
    ),
    "exercises/3b_4/test_3_adversarial.py::test_no_source_is_forged_or_hidden": Bug(
        ["assistant/citations.py"], "A line break in a file's name forges a source line."
    ),
    "exercises/3b_5/test_2_build_diagnosis.py::test_the_first_change_is_named": Bug(
        ["assistant/cache_diagnosis.py"], "A system prompt that is a string raises AttributeError."
    ),
    "exercises/3b_5/test_2_build_under_stress.py::test_any_change_to_the_prefix_is_seen": Bug(
        ["assistant/cache_diagnosis.py"], "A system prompt that is a string raises AttributeError."
    ),
    "exercises/3b_4/test_4_measure.py::test_the_switch_reaches_every_block": Bug(
        ["assistant/grounding.py"], "A long path becomes a title that the API refuses."
    ),
    "exercises/3b_5/test_2_build_requests.py::test_old_markers_are_dropped": Bug(
        ["assistant/caching.py"], "A dict that is used in two places is marked in both."
    ),
    "exercises/3b_6/test_2_build.py::test_outputs_are_saved": Bug(
        ["assistant/downloads.py"], "A full-width space is dropped from a file's name."
    ),
    "exercises/3b_6/test_2_build.py::test_the_file_is_uploaded_attached_and_deleted": Bug(
        ["assistant/analyst.py"], "A question after close() names a file that is gone."
    ),
    "exercises/3b_6/test_2_build.py::test_an_unfinished_question_is_forgotten": Bug(
        ["assistant/analyst.py"], "After a blank reply, the next request is refused."
    ),
    "exercises/3b_1/test_2_build_real_sizes.py::test_every_stop_and_closing_mark": Bug(
        ["assistant/chunking.py"], "A sentence that ends in ． is not cut."
    ),
    "exercises/3b_1/test_2_build_real_sizes.py::test_a_large_index_holds_every_text_whole": Bug(
        ["assistant/vector_index.py"], "An id can be added twice."
    ),
    "exercises/3b_3/test_2_build_contracts.py::test_chat_sends_everything_once": Bug(
        ["assistant/thoughts.py"], "A large max_tokens makes the SDK raise."
    ),
    "exercises/3b_3/test_2_build_contracts.py::test_chat_survives_any_reply_and_hides_no_error": Bug(
        ["assistant/thoughts.py"], "A large max_tokens makes the SDK raise."
    ),
    "exercises/3b_4/test_2_build_under_stress.py::test_every_byte_of_a_file_is_sent": Bug(
        ["assistant/media.py"], "A PDF with lines before its header is refused."
    ),
    "exercises/3b_6/test_3_contracts.py::test_the_analyst_hides_no_error": Bug(
        ["assistant/analyst.py"], "After a blank reply, the next request is refused."
    ),
    "exercises/3b_6/test_3_contracts.py::test_a_failure_after_a_pause_leaves_nothing_stored": Bug(
        ["assistant/analyst.py"], "A failure after a pause leaves outputs stored at the API."
    ),
    "exercises/3b_2/test_2_build_real_sizes.py::test_a_large_index_follows_the_formula": Bug(
        ["assistant/bm25.py"], "An id can be added twice."
    ),
    "exercises/3b_5/test_2_build_under_stress.py::test_no_message_is_cached_unasked": Bug(
        ["assistant/caching.py"], "A message is cached if it shares a dict with the system prompt."
    ),
    "exercises/3b_6/test_3_contracts.py::test_a_report_leaks_and_loses_nothing": Bug(
        ["assistant/corpus_report.py"], "A failed report leaves its outputs stored at the API."
    ),
    "exercises/3b_6/test_3_contracts.py::test_a_comparison_leaves_nothing_stored": Bug(
        ["3b_6/step4_measure.py"], "The comparison leaves outputs stored at the API."
    ),
    "exercises/3b_6/test_3_contracts.py::test_a_report_tries_every_deletion": Bug(
        ["assistant/corpus_report.py"], "After one deletion fails, the other files stay stored at the API."
    ),
    "exercises/3b_6/test_3_contracts.py::test_a_comparison_tries_every_deletion": Bug(
        ["3b_6/step4_measure.py"], "The comparison leaves outputs stored at the API."
    ),
    "exercises/3b_6/test_3_adversarial.py::test_a_report_needs_code_that_ran": Bug(
        ["assistant/corpus_report.py"], "A failed report leaves its outputs stored at the API."
    ),
    "exercises/s_1/test_2_build_input.py::test_an_error_that_quotes_others_is_fenced": Bug(
        ["assistant/untrusted.py"], "An error passes on a stranger's text unfenced."
    ),
    "exercises/s_1/test_2_build_person.py::test_ordinary_answers_are_shown_as_they_are": Bug(
        ["assistant/presentation.py"], "An address with a Japanese host name is not removed."
    ),
    "exercises/s_1/test_2_build_person.py::test_an_empty_answer_is_put_into_words": Bug(
        ["assistant/presentation.py"], "A reply with no text is shown as an empty answer."
    ),
    "gates/l3a/test_robustness.py::test_the_conversation_outlives_every_ending": Bug(
        ["assistant/agent.py"], "After a blank question, every request is refused."
    ),
    "gates/l3b/test_robustness.py::test_an_unfinished_answer_is_not_shown": Bug(
        ["assistant/display.py"], "A reply with no text is shown as an empty answer."
    ),
}


class Installation:
    """One version of dojo, run in a workspace."""

    def __init__(self, python, workspace):
        self.python = python
        self.workspace = workspace

    def run(self, *arguments, statuses=(0,)):
        command = [self.python, *arguments]
        done = subprocess.run(command, cwd=self.workspace, capture_output=True, encoding="utf-8", timeout=600)
        assert done.returncode in statuses, done.stdout + done.stderr
        return done.stdout

    def dojo(self, *arguments):
        return self.run("-c", "from dojo.cli.main import main; main()", *arguments)

    def pytest(self, *arguments):
        report = self.workspace.parent / "report.json"
        report.unlink(missing_ok=True)
        self.run("-m", "pytest", f"--report-json={report}", *arguments, statuses=(0, 1))
        return json.loads(report.read_text(encoding="utf-8"))

    def take_gates(self):
        return {gate: self.pytest("gates", f"--gate={gate}") for gate in VERDICTS}


@pytest.fixture
def old_source(tmp_path):
    git = ["git", "-C", CHECKOUT]
    if (
        not shutil.which("git")
        or subprocess.run([*git, "cat-file", "-e", FIRST_RELEASE], capture_output=True).returncode
    ):
        pytest.skip(f"The git history does not hold commit {FIRST_RELEASE}. In a clone, run: git fetch --unshallow")
    archive = subprocess.run([*git, "archive", FIRST_RELEASE], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(tmp_path / "source", filter="data")
    return tmp_path / "source"


@pytest.fixture
def old(old_source, tmp_path, monkeypatch):
    """The old source with today's libraries. PYTHONPATH would not do, because a gate's workers do not inherit it."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    environment = tmp_path / "venv"
    venv.create(environment, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": environment, "platbase": environment})
    search_path = [str(old_source / "src"), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    Path(paths["purelib"], "old.pth").write_text("\n".join(search_path), encoding="utf-8")

    (tmp_path / "workspace").mkdir()
    installation = Installation(Path(paths["scripts"], "python"), tmp_path / "workspace")
    assert installation.run("-c", "import dojo; print(dojo.__file__)").startswith(str(old_source))
    return installation


def solve(exercises, solutions):
    """Hand in the model answers with their quiz answers and reviews, and return the files that were written."""
    written = []
    for answer in solutions.rglob("*"):
        own = exercises / answer.relative_to(solutions)
        if answer.is_file() and (own.exists() or answer.parent.name == "reviews"):
            own.parent.mkdir(exist_ok=True)
            shutil.copy(answer, own)
            written.append(own)
    return written


def contents(paths):
    return {path: path.read_bytes() for path in paths if path.is_file() and path.stat().st_size}


def not_passed(*reports):
    messages = {}
    for report in reports:
        for check in report["checks"]:
            if check["outcome"] != "passed":
                messages[check["id"]] = check["message"]
    return messages


def marks(report):
    """The quiz's marks and the reviews, which no change to the course's checks may touch."""
    quiz = {check["id"]: check["outcome"] for check in report["checks"] if "/test_quiz.py::" in check["id"]}
    reviews = {item: (review["level"], review["reason"]) for item, review in report["reviews"].items()}
    return {"quiz": quiz, "form": report["quiz_form"], "reviews": reviews}


def verdicts(reports):
    return {gate: (report["verdict"], report["score"], report["pending"]) for gate, report in reports.items()}


def test_a_workspace_of_the_first_release_keeps_its_work_and_its_verdicts(old, old_source):
    exercises = old.workspace / "exercises"
    old.dojo("init", ".")
    answers = contents(solve(exercises, old_source / "solutions"))
    modules = sorted(path.parent.name for path in exercises.glob("*/module.toml"))
    folders = [f"exercises/{module}" for module in modules]
    assert not_passed(old.pytest(*folders)) == {}
    before = old.take_gates()
    assert {gate: report["verdict"] for gate, report in before.items()} == VERDICTS
    assert all(marks(before["l3a"]).values()) and all(marks(before["l3b"]).values())
    results = contents((exercises / "submission/results").iterdir())

    # The update changes nothing of the learner's, and what was stored is shown before any check has run again.
    today = Installation(sys.executable, old.workspace)
    refused = subprocess.run([sys.executable, "-m", "pytest", folders[0]], cwd=old.workspace, capture_output=True)
    assert b"Run dojo update" in refused.stderr
    assert re.search(r"stricter checks(.|\n)*3b_2: .*assistant/bm25.py", today.dojo("update"))
    assert contents(answers) == answers
    assert contents(results) == results
    status = today.dojo("status")
    for module in modules:
        assert re.search(rf"^{module} .* [1-9]\d*/\d+", status, re.MULTILINE), status
    for gate, verdict in VERDICTS.items():
        assert re.search(rf"^{gate} .*\b{verdict}\b", status, re.MULTILINE), status
    shown = " ".join(today.dojo("review", "l3a").split())
    for review in before["l3a"]["reviews"].values():
        assert review["reason"] in shown

    after = today.take_gates()
    failures = not_passed(today.pytest(*folders), *after.values())
    unexplained = [f"{check}: {message}" for check, message in failures.items() if check not in KNOWN_BUGS]
    assert not unexplained, "\n".join(unexplained)
    assert sorted(KNOWN_BUGS.keys() - failures.keys()) == [], "These checks no longer find their bug."
    for gate in VERDICTS:
        assert marks(after[gate]) == marks(before[gate])

    today.dojo("report")
    page = (old.workspace / "report.html").read_text(encoding="utf-8")
    assert [name for name in [*modules, *VERDICTS] if name not in page] == []
    assert contents(answers) == answers

    # Mending just the files with a known bug brings back the old verdicts.
    for bug in KNOWN_BUGS.values():
        for file in bug.files:
            shutil.copy(CHECKOUT / "solutions" / file, exercises / file)
    after = today.take_gates()
    assert not_passed(today.pytest(*folders), *after.values()) == {}
    assert verdicts(after) == verdicts(before)
