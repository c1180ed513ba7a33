"""Why a wrong answer is wrong, and what to reread. The texts give the key away, so they are kept beside it."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from pydantic import BaseModel

from dojo.course.lessons import lesson_file
from dojo.course.validation import read_model
from dojo.files import read_text
from dojo.grading.quiz.bank import FORMS, Quiz
from dojo.grading.quiz.question import LETTERS
from dojo.grading.quiz.sheet import Sitting
from dojo.language import Text, localized, tr
from dojo.terminal import paragraph

FILE_NAME = "quiz_explanations.toml"


class Explanation(BaseModel, extra="forbid", frozen=True):
    """`section` is a heading of the question's lesson, or the lesson's title for its opening.

    A choice has `wrong`, by the option's number in the bank. A calculation has `working`, into which its figures go.
    """

    section: Text
    wrong: dict[int, Text] = {}
    working: Text = {}


class Explanations(BaseModel, extra="forbid", frozen=True):
    """`choices` are listed as in the key, and `calculations` by the name of their function."""

    choices: dict[str, dict[str, Explanation]] = {}
    calculations: dict[str, Explanation] = {}

    def of(self, quiz: Quiz, name: str, form: str) -> Explanation | None:
        if calculation := quiz.written(name, form).calculation:
            return self.calculations.get(calculation)
        topic, _, number = name.rpartition(".")
        return self.choices.get(topic, {}).get(f"{form}{number}")


def explanations_file(quiz: Quiz) -> Path:
    return quiz.key_file.with_name(FILE_NAME)


def explain_sitting(quiz: Quiz, sitting: Sitting) -> Iterator[str]:
    """Lines on each wrong answer. A quiz need not have explanations, and then there are none."""
    path = explanations_file(quiz)
    explanations = read_model(path, Explanations) if path.exists() else Explanations()
    for name in (name for topic in sitting.topics for name in quiz.names(topic, sitting.form)):
        question, typed = quiz.question(name, sitting.form, sitting.seed), sitting.typed(name)
        explanation, given = explanations.of(quiz, name, sitting.form), question.read(typed)
        if explanation is None or given is None or question.is_right(typed):
            continue
        if isinstance(given, str):
            option = question.options[LETTERS.index(given)]
            number = quiz.written(name, sitting.form).options.index(option) + 1
            answer, why = f"{given}) {localized(option)}", localized(explanation.wrong.get(number, {}))
        else:
            answer, why = typed, localized(explanation.working).format_map(question.figures)
        lesson = lesson_file(quiz.course, quiz.lesson(name, sitting.form))
        reread = tr('Reread "{section}" in {lesson}', section=localized(explanation.section), lesson=lesson)
        if localized(explanation.section).startswith(f"{quiz.lesson(name, sitting.form)} "):
            reread = tr("Reread the opening of {lesson}, above its first section", lesson=lesson)
        yield ""
        yield from paragraph(f"{name}  {localized(question.text)}")
        for text in (tr("Your answer: {answer}", answer=answer), why, reread):
            yield from paragraph(text, "  ", "  ")


def explanation_faults(quiz: Quiz) -> Iterator[str]:
    """For authors: each wrong option and calculation is explained, and each section is a heading of its lesson."""
    if not (path := explanations_file(quiz)).exists():
        return
    explanations = read_model(path, Explanations)
    for topic, form in product(quiz.topics, FORMS):
        for name in quiz.names(topic, form):
            where = f"{quiz.course.shown(path)}: {name} of form {form}"
            if explanation := explanations.of(quiz, name, form):
                yield from (f"{where} {fault}" for fault in _faults(quiz, name, form, explanation))
            else:
                yield f"{where} has no explanation."


def _faults(quiz: Quiz, name: str, form: str, explanation: Explanation) -> Iterator[str]:
    question, options = quiz.question(name, form, seed=0), quiz.written(name, form).options
    right = question.options[LETTERS.index(question.answer)] if options else None
    wrong = [number for number, option in enumerate(options, 1) if option != right]
    if sorted(explanation.wrong) != wrong:
        yield f"explains the options {sorted(explanation.wrong)}, but the wrong ones are {wrong}."
    lesson = quiz.course.units.get(quiz.lesson(name, form))
    for language in quiz.gate.languages:
        slots = set(re.findall(r"{(\w+)", explanation.working.get(language, "")))
        if not options and not (slots and slots <= question.figures.keys()):
            yield f"needs a working in {language} that uses only the figures {list(question.figures)}."
        if lesson and (path := lesson.lesson(language)).exists():
            section = explanation.section.get(language)
            if section not in re.findall(r"(?m)^#+ (.+?) *$", read_text(path)):
                yield f"points to the section {section!r}, which is no heading of {quiz.course.shown(path)}."
