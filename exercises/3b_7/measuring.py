"""The true figures of the checks, worked out from the docstrings and the learner's own BM25."""

from copy import copy
from dataclasses import replace
from functools import cache
from statistics import fmean

from dojo.checking.retrieval import filled, ids
from dojo.kit.documents import Hit
from dojo.kit.graders import contains
from dojo.kit.short_answers import declines

from .inputs import key_word_score

DIAGNOSES = {
    (True, True): "right",
    (True, False): "lucky",
    (False, False): "search_failure",
    (False, True): "answer_failure",
}


def recall(ranking, relevant, k):
    return fmean(needed in ranking[:k] for needed in relevant)


def reciprocal_rank(ranking, relevant, k):
    return max((1 / (place + 1) for place, found in enumerate(ranking[:k]) if found in relevant), default=0)


def top(index, question, k):
    return ids(index.search(question.text, k))


def search_scores(index, chunks, questions, k):
    """Each answerable question's recall, and MRR."""
    asked = [(top(index, question, k), question.relevant(chunks)) for question in questions if question.answer]
    return [recall(*pair, k) for pair in asked], fmean(reciprocal_rank(*pair, k) for pair in asked)


def diagnoses(index, chunks, questions, answer, k):
    counts = dict.fromkeys(DIAGNOSES.values(), 0)
    for question in questions:
        sent = top(index, question, k)
        text = answer(question.text, sent)
        correct = (
            question.answer is None if declines(text) else bool(question.answer) and contains(text, question.answer)
        )
        counts[DIAGNOSES[correct, question.relevant(chunks) <= set(sent)]] += 1
    return counts


def agreement(verdicts, labels):
    pairs = list(zip(verdicts, labels, strict=True))
    share = (pairs.count((True, True)) + pairs.count((False, False))) / len(pairs)
    return share, pairs.count((True, False)), pairs.count((False, True)), verdicts.count(None)


def bias(plain, reworded):
    judged = [pair for pair in zip(plain, reworded, strict=True) if None not in pair]
    return (judged.count((False, True)) - judged.count((True, False))) / len(judged) if judged else None


def contextual_texts(chunks, context_of):
    return {chunk.id: f"{context_of(chunk)}\n{chunk.text}" for chunk in chunks}


class Remembered:
    """A full index that works out each search once, since the checks ask the same questions several times."""

    def __init__(self, index):
        self._search = cache(index.search)

    def search(self, query, k=3):
        return copy(self._search(query, k))


class _Reranked:
    def __init__(self, index, texts):
        self._index, self._texts = index, texts

    def search(self, query, k=3):
        found = ids(self._index.search(query, max(k, 20)))
        hits = map(Hit, found, key_word_score(query, [self._texts[name] for name in found]))
        return sorted(hits, key=lambda hit: hit.score, reverse=True)[:k]


def searches(impl, chunks, context_of):
    bm25, texts = impl.load("assistant/bm25.py::BM25Index"), contextual_texts(chunks, context_of)
    contextual = filled(bm25(), [replace(chunk, text=texts[chunk.id]) for chunk in chunks])
    indexes = {"plain": filled(bm25(), chunks), "contextual": contextual, "reranked": _Reranked(contextual, texts)}
    return {name: Remembered(index) for name, index in indexes.items()}
