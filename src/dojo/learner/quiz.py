"""`dojo quiz`: choosing the sitting, asking its questions and saying how it went."""

import datetime
import secrets
from dataclasses import dataclass
from pathlib import Path
from random import Random

from dojo.course.implementation import RESULTS_FOLDER
from dojo.course.lessons import lesson_file
from dojo.errors import DojoError
from dojo.files import read_text, write_text
from dojo.grading.history import delayed_check, load_history, save_history
from dojo.grading.quiz.bank import Quiz, next_form
from dojo.grading.quiz.drill import Drill
from dojo.grading.quiz.explanations import explain_sitting
from dojo.grading.quiz.marking import Mark, forms_used, mark_sittings, open_questions
from dojo.grading.quiz.question import Question
from dojo.grading.quiz.sheet import Sitting, parse_sheet, shown, with_answer, with_sitting
from dojo.language import localized, tr
from dojo.running.progress import strike_off
from dojo.terminal import columns, paragraph


@dataclass(frozen=True)
class _Sheet:
    """An answer file. It is read again before each change, in case it is also open in an editor."""

    quiz: Quiz
    path: Path

    @property
    def name(self) -> str:
        return self.quiz.course.shown(self.path)

    def text(self) -> str:
        return read_text(self.path) if self.path.exists() else ""

    def sittings(self) -> list[Sitting]:
        return parse_sheet(self.text(), self.quiz, self.name)

    def marks(self) -> dict[str, Mark]:
        return mark_sittings(self.quiz, self.sittings(), self.name)

    def begin(self, form: str, topics: list[str]) -> None:
        write_text(self.path, with_sitting(self.text(), self.quiz, form, secrets.randbelow(10**12), topics))

    def save(self, asked: Sitting, name: str, typed: str) -> None:
        same = [s for s in self.sittings() if (s.form, s.seed) == (asked.form, asked.seed)]
        if not same:
            raise DojoError(tr("This form is no longer in {file}.", file=self.name))
        write_text(self.path, with_answer(self.text(), same[-1], name, typed))


def take_quiz(quiz: Quiz, *, whole: bool, write_only: bool) -> None:
    """Resume an unfinished sitting, or begin the next form on the topics that are left."""
    gate = quiz.gate.id
    sheet = _Sheet(quiz, quiz.course.exercises / quiz.answer_file)
    last = next(reversed(sheet.sittings()), None)
    left = [topic for topic, mark in sheet.marks().items() if whole or mark.outcome != "passed"]
    resumable = last and open_questions(quiz, last) and (not whole or set(last.topics) == set(quiz.topics))
    if left and not resumable:
        # A sitting that was answered in an editor has not been explained yet.
        if last and _explain(quiz, last):
            print()
        sheet.begin(next_form(last.form if last else None), left)
    if (left or resumable) and not _sit(sheet, write_only):
        return
    if left or resumable:
        _explain(quiz, sheet.sittings()[-1])
    marks = mark_sittings(quiz, sheet.sittings()[-1:], sheet.name) if whole else sheet.marks()
    print("", *_outcome(quiz, marks), sep="\n")
    strike_off(quiz.course, {quiz.check_id(topic) for topic, mark in marks.items() if mark.outcome == "passed"})
    if any(mark.outcome != "passed" for mark in marks.values()):
        command = f"dojo quiz {gate}" + " --whole" * whole
        print(tr("When you have read them, take the next form: {command}", command=command))
        return
    print(tr("Next: {location}", location=f"pytest gates --gate={gate}"))
    if "+" in (forms_used(marks) or ""):
        print(tr("A cohort is graded on one whole form. To sit one: dojo quiz {gate} --whole", gate=gate))


def take_delayed_check(quiz: Quiz, *, write_only: bool) -> None:
    """The whole of the next form, in a file that no gate reads, so that it can revoke nothing."""
    course, gate = quiz.course, quiz.gate
    check = delayed_check(course, gate)
    if check is None:
        raise DojoError(tr("The delayed check comes a week after you pass {gate}.", gate=gate.id))
    if check.state == "waiting":
        raise DojoError(tr("The delayed check opens on {date}.", date=check.opens))
    sheet = _Sheet(quiz, course.exercises / RESULTS_FOLDER / f"{gate.id}-delayed.txt")
    if not sheet.sittings():
        earlier = _Sheet(quiz, course.exercises / quiz.answer_file).sittings()
        sheet.begin(next_form(earlier[-1].form if earlier else None), list(quiz.topics))
    if not _sit(sheet, write_only):
        return
    history = load_history(course, gate)
    history.delayed_check_taken = history.delayed_check_taken or datetime.date.today()
    save_history(course, gate, history)
    _explain(quiz, sheet.sittings()[-1])
    print("", *_outcome(quiz, sheet.marks()), tr("Your pass stands, whatever this shows."), sep="\n")


def take_drill(drill: Drill) -> None:
    """Ask the practice questions in a new order, and explain each at once. Nothing is saved."""
    rng = Random()
    scenarios = rng.sample(drill.scenarios, len(drill.scenarios))
    opening = tr(
        "Practice on {title}: {n} questions. Nothing is graded or saved. Enter shows the answer, and q stops.",
        title=localized(drill.title),
        n=len(scenarios),
    )
    print(*paragraph(opening), sep="\n")
    marks = []
    try:
        for number, scenario in enumerate(scenarios, 1):
            print(f"\n{number}/{len(scenarios)}")
            question = scenario.question(rng)
            marks.append(question.is_right(_ask(question)))
            right = f"{question.answer}) {localized(scenario.right)}"
            verdict = tr("That is right.") if marks[-1] else tr("The best answer is {answer}", answer=right)
            print(*paragraph(verdict), *paragraph(localized(scenario.why)), sep="\n")
    except (EOFError, KeyboardInterrupt):
        print()
    print("", tr("You got {n} of {total} right.", n=sum(marks), total=len(marks)), sep="\n")


def _explain(quiz: Quiz, sitting: Sitting) -> bool:
    """Returns whether there was anything to explain."""
    if lines := list(explain_sitting(quiz, sitting)):
        print("", tr("Your wrong answers on form {form}:", form=sitting.form), *lines, sep="\n")
    return bool(lines)


def _sit(sheet: _Sheet, write_only: bool) -> bool:
    """Ask what is open in the latest sitting. Returns whether it is now complete."""
    quiz = sheet.quiz
    sitting = sheet.sittings()[-1]
    names = open_questions(quiz, sitting)
    if names and not write_only:
        print(
            tr(
                "{gate}, form {form}: {n} to answer. Open book. Enter skips a question, and q stops.",
                gate=quiz.gate.id,
                form=sitting.form,
                n=len(names),
            )
        )
        try:
            for number, name in enumerate(names, 1):
                title = localized(quiz.topics[name.rpartition(".")[0]].title)
                print(f"\n{number}/{len(names)}  {name}  {title}")
                if typed := _ask(quiz.question(name, sitting.form, sitting.seed)):
                    sheet.save(sitting, name, typed)
        except (EOFError, KeyboardInterrupt):
            print()
    if names := open_questions(quiz, sheet.sittings()[-1]):
        print(
            tr(
                "{n} left to answer in {file}. Edit that file, or run this command again.",
                n=len(names),
                file=sheet.name,
            )
        )
    return not names


def _ask(question: Question) -> str:
    """The answer, or nothing for a question that is skipped."""
    print(*shown(question.lines()), sep="\n")
    while typed := input("> ").strip():
        if typed.lower() in ("q", "ｑ", "quit"):
            raise EOFError
        if (meant := question.read(typed)) is not None:
            return meant if isinstance(meant, str) else typed
        print(*paragraph(question.how_to_answer()), sep="\n")
    return ""


def _outcome(quiz: Quiz, marks: dict[str, Mark]) -> list[str]:
    course = quiz.course
    rows = [
        [
            localized(quiz.topics[topic].title),
            ", ".join(lesson_file(course, lesson) for lesson in mark.lessons or [quiz.topics[topic].lesson]),
        ]
        for topic, mark in marks.items()
        if mark.outcome != "passed"
    ]
    tally = tr("{n} of {total} topics are right.", n=len(marks) - len(rows), total=len(marks))
    return [tally, tr("To revisit:"), *columns(rows)] if rows else [tally]
