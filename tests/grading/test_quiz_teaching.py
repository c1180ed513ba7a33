"""The quiz explains wrong answers, and its drill explains every answer."""

import re
import shutil
from random import Random

import pytest

from dojo.course.catalog import Course
from dojo.grading.quiz.bank import FORMS, read_quiz
from dojo.grading.quiz.drill import read_drill
from dojo.grading.quiz.explanations import explain_sitting, explanation_faults, explanations_file
from dojo.grading.quiz.sheet import Answer, Sitting
from dojo.language import use_language

WHY = """
[choices.flow.A1]
section = { en = "Send the result back", ja = "結果を返す" }
wrong.1 = { en = "Polling is useless.", ja = "待っても無駄です。" }
wrong.3 = { en = "Forcing is useless.", ja = "強制しても無駄です。" }
wrong.4 = { en = "Uploading is useless.", ja = "送っても無駄です。" }
"""


@pytest.fixture(scope="module", params=["l3a", "l3b"])
def quiz(request, course):
    return read_quiz(course, course.gate(request.param))


def explained(quiz, name, form, typed, seed=3):
    return " ".join(" ".join(explain_sitting(quiz, Sitting(form, 1, seed, {name: Answer(typed, 2)}))).split())


def letter_of(gate, words):
    sitting = gate.sittings()[-1]
    options = gate.quiz.question("flow.1", sitting.form, sitting.seed).options
    return next(letter for letter, option in zip("abcd", options, strict=True) if words in option["en"])


def test_the_real_explanations_are_complete_and_point_to_real_headings(quiz):
    assert explanations_file(quiz).exists() and list(explanation_faults(quiz)) == []


def test_a_sitting_explains_the_chosen_option_and_no_other(fresh):
    fresh.write("solutions/g/quiz_explanations.toml", WHY)
    fresh.dojo("quiz", "--write")
    typed = [letter_of(fresh, "upload"), *fresh.keys()[1:]]
    output = fresh.dojo("quiz", typed="\n".join(typed) + "\n").output.partition("Your wrong answers on form A")[2]
    assert re.findall(r"\w+ is useless", output) == ["Uploading is useless"]
    assert 'Reread "Send the result back" in exercises/3a_1/README.md' in output
    assert "Your code runs the function" not in output


def test_a_sitting_answered_in_an_editor_is_explained_before_the_retake(fresh):
    fresh.write("solutions/g/quiz_explanations.toml", WHY)
    fresh.dojo("quiz", "--write")
    typed = [letter_of(fresh, "poll"), *fresh.keys()[1:]]
    for name, letter in zip(fresh.sittings()[-1].answers, typed, strict=True):
        fresh.edit(fresh.answers, f"{name} =", f"{name} = {letter}")
    assert "Polling is useless." in fresh.dojo("quiz", "--write").output


def test_only_a_wrong_answer_is_explained(quiz):
    for form in FORMS:
        name = quiz.names(next(iter(quiz.topics)), form)[0]
        right = quiz.question(name, form, 3).answer
        assert [letter for letter in "abcd" if not explained(quiz, name, form, letter)] == [right]
        assert explained(quiz, name, form, "") == ""


@pytest.mark.parametrize("name", ["cosine.1", "rrf.1", "cache_usage.1", "cache_usage.2"])
def test_a_calculation_is_worked_through_to_its_answer(course, name):
    quiz = read_quiz(course, course.gate("l3b"))
    for seed in range(5):
        question = quiz.question(name, "A", seed)
        working = explained(quiz, name, "A", "7", seed).partition("Your answer: 7")[2]
        assert any(question.is_right(number) for number in re.findall(r"-?\d[\d,]*(?:\.\d+)?", working)), working


def test_explanations_come_in_japanese(course, monkeypatch):
    monkeypatch.setenv("DOJO_LANG", "ja")
    course = Course(course.root)
    quiz = read_quiz(course, course.gate("l3b"))
    use_language("ja")
    try:
        text = explained(quiz, "rrf.1", "A", "7")
    finally:
        use_language("en")
    assert "あなたの解答" in text and "README.ja.md" in text and "順位" in text


def test_a_renamed_heading_or_a_missing_sentence_is_a_fault(fresh):
    fresh.write("solutions/g/quiz_explanations.toml", WHY.replace("wrong.4", "wrong.2"))
    fresh.write("gates/g/README.md", "# Gate\n\n## Another heading\n")
    fresh.edit("gates/g/quiz/flow.toml", 'lesson = "3a_1"', 'lesson = "g"')
    faults = "\n".join(explanation_faults(read_quiz(fresh.course, fresh.course.gate("g"))))
    assert "flow.1 of form A explains the options [1, 2, 3], but the wrong ones are [1, 3, 4]" in faults
    assert "'Send the result back', which is no heading of gates/g/README.md" in faults
    assert "flow.2 of form A has no explanation" in faults


def test_each_drill_has_fifteen_scenarios_whose_answer_moves(quiz):
    scenarios = read_drill(quiz.gate).scenarios
    assert len({scenario.text["en"] for scenario in scenarios}) >= 15
    assert all(re.search("[ぁ-ん]", scenario.why["ja"]) for scenario in scenarios)
    asked = [scenarios[0].question(Random(seed)) for seed in range(30)]
    assert {question.answer for question in asked} == set("abcd")
    assert all(question.options["abcd".index(question.answer)] == scenarios[0].right for question in asked)


def test_the_drill_explains_each_answer_and_saves_nothing(fresh, course):
    shutil.copytree(course.root / "gates/l3a/quiz/drill", fresh.root / "gates/g/quiz/drill")

    def files():
        return {path: path.read_bytes() for path in fresh.root.rglob("*") if path.is_file()}

    before, scenarios = files(), read_drill(fresh.course.gate("g")).scenarios
    output = " ".join(fresh.dojo("quiz", "--drill", typed="a\n" * len(scenarios)).output.split())
    assert all(scenario.why["en"] in output for scenario in scenarios)
    assert f"You got {output.count('That is right.')} of {len(scenarios)} right." in output
    assert "You got 0 of 1 right." in fresh.dojo("quiz", "--drill", typed="\nq\n").output
    assert files() == before


def test_a_drill_that_cannot_run_says_why(fresh):
    assert "no practice questions" in str(fresh.dojo("quiz", "--drill").exception)
    assert "cannot be used with" in str(fresh.dojo("quiz", "--drill", "--write").exception)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_length_does_not_give_a_drill_away(quiz, lang):
    scenarios = read_drill(quiz.gate).scenarios
    ranks = [sum(len(wrong[lang]) > len(scenario.right[lang]) for wrong in scenario.wrong) for scenario in scenarios]
    assert max(map(ranks.count, ranks)) <= len(scenarios) * 0.6, ranks


def test_a_point_that_a_lesson_opens_with_is_not_called_a_section(course):
    quiz = read_quiz(course, course.gate("l3a"))
    shown = "".join("".join(explained(quiz, "tool_kinds.1", "A", letter)) for letter in "ab")
    assert "Reread the opening of exercises/3a_5/README.md" in shown
