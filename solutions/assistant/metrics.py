"""Figures that say how well the assistant searches and answers, and how far to trust them.

A ranking is a list of chunk ids, best first. A question's relevant chunks are those that are
needed to answer it. No function here rounds its result or changes its arguments.
"""

import random
from collections.abc import Sequence, Set
from statistics import fmean, quantiles
from typing import Literal

from dojo.kit.graders import contains
from dojo.kit.short_answers import declines

Diagnosis = Literal["right", "lucky", "search_failure", "answer_failure"]


def recall_at_k(ranking: Sequence[str], relevant: Set[str], k: int) -> float:
    """Return the share of `relevant` that is among the first `k` ids of `ranking`.

    The ranking may be shorter than `k`, or empty. If it repeats an id, each repeat takes up a
    place, but the chunk is found only once. Raise ValueError if `relevant` is empty or `k` is
    below 1.

    >>> recall_at_k(["a", "b", "c"], {"b", "z"}, 2)
    0.5
    """
    # region solution
    if not relevant or k < 1:
        raise ValueError("Recall needs a relevant chunk, and a k of at least 1.")
    found = set(ranking[:k]).intersection(relevant)
    return len(found) / len(relevant)
    # endregion


def mean_reciprocal_rank(rankings: Sequence[Sequence[str]], relevant: Sequence[Set[str]], k: int) -> float:
    """Return MRR@k over several questions. Each has one entry in both lists.

    A question scores 1 / rank for its first relevant id, where the first place has rank 1. It
    scores 0 if none of its first `k` ids is relevant. Return the mean over all the questions.
    Raise ValueError if there are none, if the lists differ in length, or if `k` is below 1.

    >>> mean_reciprocal_rank([["a", "b"], ["c"]], [{"b"}, {"z"}], 3)
    0.25
    """
    # region solution
    if not rankings or k < 1:
        raise ValueError("MRR needs a question, and a k of at least 1.")
    scores = []
    for ranking, wanted in zip(rankings, relevant, strict=True):
        ranks = [rank for rank, found in enumerate(ranking[:k], start=1) if found in wanted]
        # A miss stays in the mean. Without it, finding less could raise the figure.
        scores.append(1 / ranks[0] if ranks else 0)
    return fmean(scores)
    # endregion


def is_correct(answer: str, expected: str | None) -> bool:
    """Grade an answer by code.

    `declines(answer)` says whether the answer is the assistant's way of saying "I don't know".

    - If `expected` is None, the documents hold no answer. Then only declining is correct.
    - Otherwise the answer must hold `expected`, as `contains(answer, expected)` decides: in
      whole words and numbers, whatever their letter case and width. An answer that declines is
      wrong, even if it mentions `expected` too.
    """
    # region solution
    if expected is None:
        return declines(answer)
    return contains(answer, expected) and not declines(answer)
    # endregion


def diagnose(correct: bool, sent: Sequence[str], relevant: Set[str]) -> Diagnosis:
    """Say which half of the assistant deserves the credit or the blame for one answer.

    `sent` has the ids of the chunks that the model was given. The search did its job if every
    relevant chunk was sent. An unanswerable question has none, so its search cannot fail.

    - "right": the search did its job, and the answer is correct.
    - "answer_failure": the search did its job, and the answer is wrong.
    - "lucky": the search did not, but the answer is correct anyway.
    - "search_failure": the search did not, and the answer is wrong.
    """
    # region solution
    if all(needed in sent for needed in relevant):
        return "right" if correct else "answer_failure"
    return "lucky" if correct else "search_failure"
    # endregion


def bootstrap_interval(
    before: Sequence[float], after: Sequence[float], rng: random.Random, resamples: int = 1000
) -> tuple[float, float]:
    """Return `(low, high)`, a 95% interval for the mean gain from `before` to `after`.

    The lists hold two systems' scores for the same questions, in the same order. A question's
    gain is its score in `after` minus its score in `before`.

    Do this `resamples` times: draw as many questions as there are, with replacement, and take
    their mean gain. Return the 2.5th and 97.5th percentiles of those means. Any usual way of
    taking a percentile will do. You may assume that `resamples` is at least 20.

    Take all randomness from `rng`, so that the same seed gives the same interval. Seeding
    another generator from `rng`, such as numpy's, counts. Raise ValueError if the lists are empty
    or differ in length.
    """
    # region solution
    if not before:
        raise ValueError("An interval needs at least one question.")
    # Subtracting first keeps each question's two scores together, so its difficulty cancels out.
    gains = [new - old for old, new in zip(before, after, strict=True)]
    means = [fmean(rng.choices(gains, k=len(gains))) for _ in range(resamples)]
    # Forty equal parts have their first cut at 2.5% and their last at 97.5%.
    cuts = quantiles(means, n=40, method="inclusive")
    return cuts[0], cuts[-1]
    # endregion
