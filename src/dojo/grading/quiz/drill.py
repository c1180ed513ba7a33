"""A gate's practice questions. They are never graded, so their answers stand with them."""

from random import Random

from pydantic import BaseModel, Field

from dojo.course.catalog import Unit
from dojo.course.validation import read_model
from dojo.errors import DojoError
from dojo.grading.quiz.question import LETTERS, Question
from dojo.language import Text, tr

DRILL_FILE = "quiz/drill/scenarios.toml"


class Scenario(BaseModel, extra="forbid", frozen=True):
    """`why` says what makes the `right` option better than the `wrong` ones."""

    text: Text
    right: Text
    wrong: list[Text] = Field(min_length=2, max_length=len(LETTERS) - 1)
    why: Text

    def question(self, rng: Random) -> Question:
        options = [self.right, *self.wrong]
        rng.shuffle(options)
        return Question(self.text, LETTERS[options.index(self.right)], tuple(options))


class Drill(BaseModel, extra="forbid", frozen=True):
    title: Text
    scenarios: list[Scenario] = Field(min_length=1)


def has_drill(gate: Unit) -> bool:
    return (gate.folder / DRILL_FILE).exists()


def read_drill(gate: Unit) -> Drill:
    if not has_drill(gate):
        raise DojoError(tr("Gate {gate} has no practice questions.", gate=gate.id))
    return read_model(gate.folder / DRILL_FILE, Drill)
