"""A gate's questions: one file for each topic in `gates/<gate>/quiz/`, with the key kept in `solutions/`."""

import runpy
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from dojo.course.catalog import Course, Unit
from dojo.course.checks import quiz_file
from dojo.course.validation import read_model
from dojo.errors import DojoError
from dojo.files import read_toml
from dojo.grading.quiz.question import LETTERS, Question
from dojo.language import Text, tr

FORMS = ("A", "B", "C")


class Written(BaseModel, extra="forbid", frozen=True):
    """A question of the bank: a text with options, or the name of a calculation."""

    text: Text | None = None
    options: list[Text] = []
    calculation: str | None = None
    lesson: str | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        is_choice = self.text and 3 <= len(self.options) <= len(LETTERS) and not self.calculation
        if not (is_choice or (self.calculation and not self.text and not self.options)):
            raise ValueError("give a text and 3 to 6 options, or the name of a calculation")
        return self


class Topic(BaseModel, extra="forbid", frozen=True):
    """`lesson` is the module or gate that teaches it, unless a question names another."""

    order: int
    title: Text
    lesson: str
    safety: bool = False
    A: list[Written] = Field(min_length=2)
    B: list[Written] = Field(min_length=2)
    C: list[Written] = Field(min_length=2)

    @property
    def forms(self) -> dict[str, list[Written]]:
        return {"A": self.A, "B": self.B, "C": self.C}


@dataclass(frozen=True)
class Quiz:
    course: Course
    gate: Unit
    topics: dict[str, Topic]

    @property
    def answer_file(self) -> str:
        return quiz_file(self.gate.id)

    @property
    def key_file(self) -> Path:
        return self.course.solutions / self.gate.id / "quiz_key.toml"

    @cached_property
    def _key(self) -> dict[str, Any]:
        return read_toml(self.key_file)

    def check_id(self, topic: str) -> str:
        return next(check.id for check in self.gate.checks if check.topic == topic)

    @cached_property
    def _calculations(self) -> dict[str, Any]:
        path = self.gate.folder / "quiz" / "calculations.py"
        return runpy.run_path(str(path)) if path.exists() else {}

    def calculation(self, name: str) -> Callable[[Random], Question]:
        """A function of the gate's own `quiz/calculations.py`, which draws a question."""
        if name not in self._calculations:
            raise DojoError(tr("gates/{id}/quiz/calculations.py has no function {name}.", id=self.gate.id, name=name))
        return self._calculations[name]  # type: ignore[no-any-return]

    def names(self, topic: str, form: str) -> list[str]:
        """What the answer file calls the topic's questions: `flow.1`, `flow.2`."""
        return [f"{topic}.{number}" for number in range(1, len(self.topics[topic].forms[form]) + 1)]

    def written(self, name: str, form: str) -> Written:
        topic, _, number = name.rpartition(".")
        return self.topics[topic].forms[form][int(number) - 1]

    def lesson(self, name: str, form: str) -> str:
        return self.written(name, form).lesson or self.topics[name.rpartition(".")[0]].lesson

    def question(self, name: str, form: str, seed: int) -> Question:
        """The seed draws a calculation's numbers, and the order of a choice's options."""
        topic, _, number = name.rpartition(".")
        written = self.written(name, form)
        rng = Random(f"{seed} {form} {name}")
        if written.text is None:
            return self.calculation(str(written.calculation))(rng)
        order = sorted(range(1, len(written.options) + 1), key=lambda _: rng.random())
        right = self._key.get(topic, {}).get(f"{form}{number}")
        if right not in order:
            raise DojoError(
                tr(
                    "{key_file} needs the number of the right option, as {form}{number} in [{topic}].",
                    key_file=self.key_file,
                    form=form,
                    number=number,
                    topic=topic,
                )
            )
        return Question(written.text, LETTERS[order.index(right)], tuple(written.options[n - 1] for n in order))


def has_quiz(gate: Unit) -> bool:
    return any(gate.folder.glob("quiz/*.toml"))


def read_quiz(course: Course, gate: Unit) -> Quiz:
    if not has_quiz(gate):
        raise DojoError(tr("Gate {id} has no quiz.", id=gate.id))
    topics = {path.stem: read_model(path, Topic) for path in sorted(gate.folder.glob("quiz/*.toml"))}
    return Quiz(course, gate, dict(sorted(topics.items(), key=lambda topic: topic[1].order)))


def next_form(form: str | None) -> str:
    return FORMS[(FORMS.index(form) + 1) % len(FORMS)] if form else FORMS[0]
