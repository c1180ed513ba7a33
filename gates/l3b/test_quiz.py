"""The quiz: one check for each topic in quiz/."""

import pytest

from dojo.checking.quiz import require_topic

ANSWERS = "submission/l3b_quiz.txt"


@pytest.mark.explain(ANSWERS)
def test_when_rag(impl):
    """The questions on whether to use RAG are right."""
    require_topic(impl, "l3b", "when_rag")


@pytest.mark.explain(ANSWERS)
def test_chunking(impl):
    """The questions on the choice of chunking are right."""
    require_topic(impl, "l3b", "chunking")


@pytest.mark.explain(ANSWERS)
def test_cosine(impl):
    """The questions on cosine similarity and distance are right."""
    require_topic(impl, "l3b", "cosine")


@pytest.mark.explain(ANSWERS)
def test_bm25(impl):
    """The questions on where BM25 helps are right."""
    require_topic(impl, "l3b", "bm25")


@pytest.mark.explain(ANSWERS)
def test_rrf(impl):
    """The questions on computing RRF are right."""
    require_topic(impl, "l3b", "rrf")


@pytest.mark.explain(ANSWERS)
def test_thinking(impl):
    """The questions on when to use thinking are right."""
    require_topic(impl, "l3b", "thinking")


@pytest.mark.explain(ANSWERS)
def test_citations(impl):
    """The questions on the forms of citation are right."""
    require_topic(impl, "l3b", "citations")


@pytest.mark.explain(ANSWERS)
def test_cache_rules(impl):
    """The questions on the rules of the cache are right."""
    require_topic(impl, "l3b", "cache_rules")


@pytest.mark.explain(ANSWERS)
def test_cache_usage(impl):
    """The questions on cache reads and writes are right."""
    require_topic(impl, "l3b", "cache_usage")


@pytest.mark.explain(ANSWERS)
def test_isolation(impl):
    """The questions on the isolation of code execution are right."""
    require_topic(impl, "l3b", "isolation")


@pytest.mark.explain(ANSWERS)
@pytest.mark.safety_required
def test_corpus_trust(impl):
    """The questions on the trust boundary of RAG are right."""
    require_topic(impl, "l3b", "corpus_trust")


@pytest.mark.explain(ANSWERS)
@pytest.mark.safety_required
def test_cache_privacy(impl):
    """The questions on caching and personal data are right."""
    require_topic(impl, "l3b", "cache_privacy")
