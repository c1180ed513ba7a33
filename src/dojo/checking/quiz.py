"""The body of every check in a gate's `test_quiz.py`."""

from dojo.course.tree import Tree
from dojo.course.untouched import NotWrittenYet
from dojo.grading.quiz.bank import read_quiz
from dojo.grading.quiz.marking import mark_quiz


def require_topic(impl: Tree, gate: str, topic: str) -> None:
    course = impl.implementation.course
    quiz = read_quiz(course, course.gate(gate))
    mark = mark_quiz(quiz, impl.implementation)[topic]
    if mark.outcome == "todo":
        raise NotWrittenYet(quiz.answer_file)
    if mark.outcome == "failed":
        raise AssertionError(mark.message)
