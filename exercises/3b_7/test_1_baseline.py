"""Stage 1: the learner's observations of a naive measurement agree with what it really does."""

import pytest

from dojo.checking.retrieval import filled
from dojo.kit import ferries
from dojo.language import current_language, tr

from .inputs import corpus, labelled_answers
from .measuring import search_scores


@pytest.mark.baseline("3b_7/step1_baseline.py::misgraded")
def test_where_a_substring_grader_goes_wrong(impl, rng, save_table):
    """Labelled answers in both languages are graded with `expected in answer`."""
    misgraded = impl.load("3b_7/step1_baseline.py::misgraded")
    every, own = labelled_answers("en") + labelled_answers("ja"), labelled_answers(current_language())
    for labelled in (rng.sample(every, 24), rng.sample(every, 9), [], own):
        passes = [item.answer for item in labelled if item.expected in item.answer and not item.correct]
        fails = [item.answer for item in labelled if item.expected not in item.answer and item.correct]
        reported = misgraded(labelled)
        assert list(reported) == [passes, fails], tr(
            "The false passes are {passes} and the false fails are {fails}, but you report {reported}. Use a plain "
            "`in`, with no clean-up, and keep the order that you were given.",
            passes=passes,
            fails=fails,
            reported=reported,
        )
    mistakes = dict.fromkeys(passes, tr("false pass")) | dict.fromkeys(fails, tr("false fail"))
    rows = [
        {"mistake": mistakes[item.answer], "expected": item.expected, "answer": item.answer}
        for item in own
        if item.answer in mistakes
    ]
    save_table(tr("Where `expected in answer` goes wrong"), rows, simulated=False)


@pytest.mark.baseline("3b_7/step1_baseline.py::accuracy_by_batch")
def test_how_far_a_small_eval_swings(impl, reference, rng, save_table):
    """One search is measured on several batches of questions."""
    accuracy_by_batch = impl.load("3b_7/step1_baseline.py::accuracy_by_batch")
    chunks, _ = corpus(reference, current_language())
    index = filled(reference.load("assistant/bm25.py::BM25Index")(), chunks)
    questions = ferries.questions(current_language())
    recalls, _ = search_scores(index, chunks, rng.sample(questions, len(questions)), 3)
    results = [recall == 1 for recall in recalls]
    for size in (1, 13, 100, rng.randint(2, 9), 10):
        actual = [results[end - size : end].count(True) / size for end in range(size, len(results) + 1, size)]
        reported = accuracy_by_batch(list(results), size)
        assert reported == pytest.approx(actual), tr(
            "{count} results in batches of {size} give {actual}, but you report {reported}. Keep every full "
            "batch, and leave out a shorter one at the end.",
            count=len(results),
            size=size,
            actual=actual,
            reported=reported,
        )
    rows = [{"batch": number, "accuracy": share} for number, share in enumerate(actual, 1)]
    save_table(tr("The same search, measured on ten questions at a time"), rows, simulated=False)
