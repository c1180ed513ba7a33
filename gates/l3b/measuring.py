"""The learner's eval data, and the figures that the memo quotes."""

from dojo.checking.caching import long_text
from dojo.checking.retrieval import compare_systems
from dojo.errors import DojoError
from dojo.kit import sample
from dojo.kit.models import DEFAULT_MODEL, cost
from dojo.kit.query_cases import parse_queries
from dojo.sim import Simulator

from .scenario import Assistant, ingested

QUESTIONS = [query.text for query in sample.queries("en")[5:15]]


def own_queries(impl):
    source = impl.implementation.source("submission/l3b_queries.csv")
    try:
        return parse_queries(source.text, impl.implementation.course.shown(source.path), sample.documents())
    except DojoError as error:
        raise AssertionError(str(error)) from None


def own_chunks(impl):
    chunk_document = impl.load("assistant/ingestion.py::chunk_document")
    return [chunk for document in sample.documents() for chunk in chunk_document(document)]


def sample_engine(impl):
    return ingested(impl, sample.documents(), ("en", "ja"))[0]


def memo_figures(impl, track, monkeypatch):
    """Offline and on one model, so that no option changes them. Nor does the track, so a memo outlives a move."""
    return {"chunks": len(own_chunks(impl)), **search_figures(impl), **cache_figures(impl, track, monkeypatch)}


def search_figures(impl):
    accuracy = compare_systems(impl, own_chunks(impl), own_queries(impl))
    kinds = [(system, kind) for system in ("semantic", "hybrid") for kind in ("meaning", "identifier")]
    return {f"{system}_{kind}": accuracy[system].get(kind, 0.0) for system, kind in kinds}


def cache_figures(impl, track, monkeypatch):
    monkeypatch.setenv("DOJO_MODEL", DEFAULT_MODEL)
    engine, guide = sample_engine(impl), long_text(DEFAULT_MODEL)
    return {"cache_hits": _cache_hits(impl, track, engine, guide), "saving": _saving(impl, engine, guide)}


def _cache_hits(impl, track, engine, guide):
    sim = Simulator()
    assistant, hits = Assistant(impl, track, sim.client(), sim), 0
    for question in QUESTIONS:
        assistant.ask(question, engine, "Done.", guide=guide)
        hits += bool(sim.replies[-len(assistant.sent)].usage["cache_read_input_tokens"])
    return hits


def _saving(impl, engine, guide):
    """One request for each question, from the parts that both tracks share."""
    build_request = impl.load("assistant/prefix.py::build_request")
    document_blocks = impl.load("assistant/grounding.py::document_blocks")
    with_caching = impl.load("assistant/caching.py::with_caching")
    sim = Simulator()
    client = sim.client()
    for question in QUESTIONS:
        sources = document_blocks([engine.chunk(hit.id) for hit in engine.search(question, 3)])
        client.messages.create(**with_caching(build_request(guide, question, sources=sources)))
    return 1 - sum(exchange.cost for exchange in sim.log) / sum(map(_cost_without_caching, sim.log))


def _cost_without_caching(exchange):
    """Markers change neither the prompt nor the reply, so there is no need to send the request again."""
    parts = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    prompt = sum(exchange.usage.get(part) or 0 for part in parts)
    return cost(exchange.request["model"], {"input_tokens": prompt, "output_tokens": exchange.usage["output_tokens"]})
