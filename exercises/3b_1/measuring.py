"""The true figures of stages 4 and 5, from the learner's own index and prompt."""

from statistics import fmean

from dojo.checking.retrieval import accuracy, filled, ids
from dojo.kit import sample
from dojo.kit.embedders import BuiltinEmbedder
from dojo.kit.models import DEFAULT_MODEL, model_facts
from dojo.sim.tokens import text_tokens

from .inputs import INDEX, PROMPT


def estimate_tokens(text):
    """The simulator's estimate. The model is fixed, so that a memo's figures hold on any machine."""
    return round(text_tokens(text, model_facts(DEFAULT_MODEL)))


def meaning_queries(lang):
    return [query for query in sample.queries(lang) if query.kind == "meaning"]


def recomputed(impl, chunks, queries, count_tokens, ks):
    """The accuracy and the mean prompt tokens for each k."""
    index, build_prompt = filled(impl.load(INDEX)(BuiltinEmbedder()), chunks), impl.load(PROMPT)
    texts = {chunk.id: chunk.text for chunk in chunks}

    def tokens(query, k):
        return count_tokens(build_prompt(query.text, [texts[i] for i in ids(index.search(query.text, k))]))

    return {k: (accuracy(index, chunks, queries, k), fmean(tokens(query, k) for query in queries)) for k in ks}
