"""Stage 5: the memo is complete, and its figures are true."""

from contextlib import suppress
from statistics import fmean

import pytest

from dojo.kit import ferries
from dojo.kit.short_answers import short_answer
from dojo.language import current_language

from . import measuring
from .inputs import PADDING, corpus, labelled_answers, staged_verdicts

MEMO = "3b_7/step5_explain.md"


@pytest.mark.explain(MEMO)
def test_every_question_is_answered(memo):
    """Each question of the memo has an answer."""
    memo.require_answers()


@pytest.mark.explain(MEMO)
@pytest.mark.time_limit(30)
def test_the_figures_are_your_own(impl, reference, sim, memo):
    """The figures are those of an offline run with the learner's own BM25, in either language."""
    own, other = ("ja", "en") if current_language() == "ja" else ("en", "ja")
    likely = figures(impl, reference, sim.client(), own)
    # A language costs sixty requests, so the other is worked out only when it is needed.
    with suppress(AssertionError):
        memo.require_figures(likely)
        return
    memo.require_figures(likely, figures(impl, reference, sim.client(), other))


def figures(impl, reference, client, lang):
    chunks, context_of = corpus(reference, lang)
    searches, questions = measuring.searches(impl, chunks, context_of), ferries.questions(lang)
    texts, verdicts = measuring.contextual_texts(chunks, context_of), staged_verdicts(lang)

    def answer(question, sent):
        return short_answer(client, question, [texts[found] for found in sent])

    results = {}
    for name, index in searches.items():
        results[f"recall_{name}"] = fmean(measuring.search_scores(index, chunks, questions, 3)[0])
    counts = measuring.diagnoses(searches["reranked"], chunks, questions, answer, 3)
    answers = [item.answer for item in labelled_answers(lang)]
    return results | {
        "search_failures": counts["search_failure"],
        "answer_failures": counts["answer_failure"],
        "judge_bias": measuring.bias([verdicts[a] for a in answers], [verdicts[a + PADDING[lang]] for a in answers]),
    }
