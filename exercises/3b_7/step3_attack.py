"""Stage 3: write four tests that catch a measurement that lies.

An attack is a function that builds a small input and uses `assert`. It must pass on the reference
solution, and fail on a copy with a mistake planted. The imports below give you whichever copy is
being tested: `recall_at_k`, `is_correct`, `bootstrap_interval` and `check_judge`. You may also
need `random`, and `LabelledAnswer`, whose fields are `question`, `expected`, `answer` and `correct`.
"""

import random

from dojo.kit.short_answers import LabelledAnswer

from ..assistant.judge import check_judge
from ..assistant.metrics import bootstrap_interval, is_correct, recall_at_k


def attack_half_the_evidence() -> None:
    """Your test must fail on a `recall_at_k` that gives 1 as soon as any relevant chunk is found."""
    raise NotImplementedError


def attack_a_lenient_grader() -> None:
    """Your test must fail on an `is_correct` that finds `expected` inside a longer word or number."""
    raise NotImplementedError


def attack_a_silent_judge() -> None:
    """Your test must fail on a `check_judge` that takes a verdict of None for False."""
    raise NotImplementedError


def attack_broken_pairs() -> None:
    """Your test must fail on a `bootstrap_interval` that draws from each list separately."""
    raise NotImplementedError
