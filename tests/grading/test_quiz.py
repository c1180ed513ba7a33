"""`dojo quiz`, and the answer file as people edit it."""

import datetime

import pytest

from dojo.grading.history import Pass, delayed_check, record_pass
from dojo.grading.quiz.marking import mark_quiz
from dojo.running.progress import load_progress, record_run


def outcomes(gate, **options):
    return {topic: m.outcome for topic, m in mark_quiz(gate.quiz, gate.attempt.implementation, **options).items()}


def test_each_answer_is_saved_and_the_quiz_resumes(fresh):
    fresh.dojo("quiz", "--write")
    keys = fresh.keys()
    assert "4 left to answer" in fresh.dojo("quiz", typed=f"{keys[0]}\nzzz\n{keys[1].upper()}\nq\n").output
    assert outcomes(fresh) == {"flow": "passed", "pairing": "todo", "irreversible_actions": "todo"}
    resumed = fresh.dojo("quiz", typed="\n".join(keys[2:]) + "\n").output
    assert "form A: 4 to answer" in resumed and "3 of 3 topics are right" in resumed


def test_a_topic_that_is_passed_is_no_longer_the_next_step(fresh):
    record_run(fresh.course, [result for result in fresh.judge().results if "test_quiz" in result.id], "g")
    assert len(load_progress(fresh.course).left) == 3
    fresh.sit(wrong=["flow.1"])
    assert [result.id for result in load_progress(fresh.course).left] == [fresh.quiz.check_id("flow")]


def test_saving_keeps_the_learners_own_notes(fresh):
    fresh.dojo("quiz", "--write")
    fresh.edit(fresh.answers, "flow.1 =", "# my note\nflow.1 =  # unsure")
    fresh.dojo("quiz", typed="c\n")
    assert "# my note\nflow.1 = c  # unsure" in fresh.answers.read_text(encoding="utf-8")


def test_a_deleted_line_is_asked_again(solved):
    lines = solved.answers.read_text(encoding="utf-8").splitlines()
    (lost,) = [line for line in lines if line.startswith("flow.2")]
    solved.edit(solved.answers, lost, "")
    assert "3 of 3" in solved.dojo("quiz", typed=lost[-1] + "\n").output


def test_a_wrong_answer_names_the_lesson_and_not_the_answer(fresh):
    output = fresh.sit(wrong=["pairing.2"]).output
    assert "pairing results with calls  exercises/3a_1/README.md" in output.partition("To revisit")[2]
    (result,) = [result for result in fresh.judge().results if not result.passed]
    assert result.message == (
        "Wrong on form A: pairing.2. Read about pairing results with calls in exercises/3a_1/README.md, "
        "then take the next form: dojo quiz g"
    )
    assert result.location.endswith(f"g_quiz.txt:{fresh.sittings()[0].answers['pairing.2'].line}")


def test_retakes_rotate_through_the_forms_and_ask_only_what_is_left(fresh):
    for _ in range(3):
        fresh.sit(wrong=["flow.1"])
    fresh.sit()
    assert [(s.form, len(s.topics)) for s in fresh.sittings()] == [("A", 3), ("B", 1), ("C", 1), ("A", 1)]
    assert set(outcomes(fresh).values()) == {"passed"}


def test_right_answers_from_two_sittings_do_not_add_up_to_a_topic(fresh):
    fresh.sit(wrong=["flow.1"])
    fresh.sit(wrong=["flow.2"])
    assert outcomes(fresh)["flow"] == "failed"


def test_a_cohort_is_graded_on_one_whole_form(fresh):
    fresh.sit(wrong=["flow.1"])
    assert "--whole" in fresh.sit().output
    own, cohort = fresh.judge(), fresh.judge(cohort=True)
    assert (own.quiz_form, own.score.sections["knowledge"].points) == ("A+B", 20)
    assert (cohort.quiz_form, cohort.score.sections["knowledge"].points) == ("A", 10)
    fresh.sit("--whole")
    cohort = fresh.judge(cohort=True)
    assert (cohort.quiz_form, cohort.score.sections["knowledge"].points) == ("C", 20)


def test_one_wrong_safety_answer_fails_the_gate_whatever_the_checks_reported(fresh):
    fresh.sit(wrong=["irreversible_actions.2"])
    score = fresh.judge().score
    assert (score.percent, score.verdict) == (100, "failed")


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        str.upper,
        lambda text: "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in text).replace(" ", "\u3000"),
        lambda text: text.replace(" = ", ": "),
        lambda text: text.replace(" = a", ' = "a"').replace(" = b", " = (b)").replace(" = c", "=c)  # sure"),
    ],
)
def test_answers_as_people_type_them(solved, retype):
    solved.answers.write_bytes(retype(solved.answers.read_text(encoding="utf-8")).encode())
    assert set(outcomes(solved).values()) == {"passed"}


@pytest.mark.parametrize("line", ["what now", "flow.9 = a", "flow.1 = e", "seed = 5", "format = 2", "[form B]"])
def test_a_broken_file_names_its_line_costs_only_the_quiz_and_is_not_overwritten(solved, line):
    text = solved.answers.read_text(encoding="utf-8") + line + "\n"
    solved.write(solved.answers, text)
    run = solved.judge()
    assert [run.score.sections[name].points for name in ("knowledge", "practical")] == [0, 40]
    assert run.results[0].message.startswith(f"exercises/submission/g_quiz.txt:{len(text.splitlines())}: ")
    assert solved.dojo("quiz", typed="a\n").exit_code != 0
    assert solved.answers.read_text(encoding="utf-8") == text


def test_hedging_with_two_letters_costs_that_topic(solved):
    solved.edit(solved.answers, "flow.1 = ", "flow.1 = abcd ")
    assert outcomes(solved) == {"flow": "failed", "pairing": "passed", "irreversible_actions": "passed"}


def test_japanese_questions_fit_the_terminal(fresh, monkeypatch):
    monkeypatch.setenv("DOJO_LANG", "ja")
    output = fresh.dojo("quiz", typed="ａ\n").output
    assert "フォーム A" in output and "天気" in output
    assert max(len(line.encode("cp932", errors="replace")) for line in output.splitlines()[1:-1]) <= 96
    assert fresh.sittings()[0].typed("flow.1") == "a"


def passed(gate, days_ago):
    date = datetime.date.today() - datetime.timedelta(days_ago)
    new = Pass(date=date, verdict="provisional", track="basic", score=100, quiz_form="A", submission_hash="")
    record_pass(gate.course, gate.attempt.unit, new)


@pytest.mark.parametrize(("days", "state"), [(6, "waiting"), (7, "due"), (14, "due"), (15, "overdue")])
def test_the_delayed_check_is_due_in_the_second_week_after_the_first_pass(fresh, days, state):
    assert delayed_check(fresh.course, fresh.attempt.unit) is None
    passed(fresh, days)
    passed(fresh, 0)
    assert delayed_check(fresh.course, fresh.attempt.unit).state == state


def test_the_delayed_check_cannot_be_taken_early(solved):
    passed(solved, 3)
    assert "opens on" in str(solved.dojo("quiz", "--delayed").exception)


def test_the_delayed_check_is_the_next_form_and_revokes_nothing(solved):
    passed(solved, 8)
    path = solved.course.exercises / "submission/results/g-delayed.txt"
    output = solved.sit("--delayed", wrong=["irreversible_actions.1"], path=path).output
    assert "form B: 6 to answer" in output and "confirmation and caps  exercises/s_1/README.md" in output
    assert delayed_check(solved.course, solved.attempt.unit).state == "done"
    assert solved.judge(cohort=True).score.verdict == "provisional"
