"""A model that grades answers, and two tests of whether it deserves your trust.

A `Judge` is any function `(question, expected, answer)` that returns True for a correct answer,
False for a wrong one, and None when it has no verdict.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from anthropic import Anthropic
from pydantic import BaseModel, Field

from dojo.kit.short_answers import LabelledAnswer
from dojo.kit.structured import UnusableAnswer, ask_structured

Judge = Callable[[str, str, str], bool | None]


class Verdict(BaseModel):
    reason: str = Field(description="One sentence that compares the answer with the expected one.")
    correct: bool


class Agreement(NamedTuple):
    share: float
    false_passes: int
    false_fails: int
    unjudged: int


def judge_answer(client: Anthropic, question: str, expected: str, answer: str) -> bool | None:
    """Ask Claude whether `answer` is correct, and return its verdict.

    - Ask once, in a new conversation, for a `Verdict` as structured output.
      `ask_structured(client, messages, Verdict, system=...)` does that.
    - Put the three texts in the user message, each whole and unchanged. The wording around them
      and of your rubric is up to you.
    - Return None if the reply is refused, cut off or not a `Verdict`. `ask_structured` raises
      `UnusableAnswer` in those cases.
    - Let an error from the API reach the caller, so that an outage never looks like a grade.
    """
    raise NotImplementedError


def check_judge(judge: Judge, labelled: Sequence[LabelledAnswer]) -> Agreement:
    """Call `judge` once for each answer, and compare its verdicts with the labels.

    - `share` is the share of all the answers whose verdict equals their label.
    - `false_passes` counts the wrong answers that got True.
    - `false_fails` counts the correct answers that got False.
    - `unjudged` counts the answers that got None. They do not agree with their label, and they
      are neither false passes nor false fails.

    Raise ValueError if there are no answers. Let an error from `judge` reach the caller.
    """
    raise NotImplementedError


def measure_bias(judge: Judge, labelled: Sequence[LabelledAnswer], reword: Callable[[str], str]) -> float | None:
    """Return how much the judge's pass rate rises when the answers are reworded.

    `reword(answer)` changes an answer's style and not its facts, for example by making it
    longer. Judge each answer once as it is and once reworded. Leave out an answer if either
    verdict is None; after a None, you may skip that answer's other call. Over the rest, return
    the share that pass when reworded minus the share that pass as they are. If none is left,
    return None.

    Let an error from `judge` reach the caller.
    """
    raise NotImplementedError
