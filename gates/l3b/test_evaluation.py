"""Evaluation: the learner's own queries, semantic against hybrid search, and answers with and without caching."""

import re
from functools import partial

import pytest

from dojo.checking.caching import breakpoints, long_text
from dojo.checking.retrieval import compare_systems
from dojo.course.memo import FOR_THE_MEMO
from dojo.kit import sample
from dojo.kit.embedders import BuiltinEmbedder
from dojo.kit.words import folded
from dojo.language import tr

from .measuring import QUESTIONS, memo_figures, own_chunks, own_queries, sample_engine
from .own_data import require_related
from .scenario import Assistant

QUERIES = "submission/l3b_queries.csv"
WIRING = "assistant/{track}.py"
DISPLAY = "assistant/display.py"
CHUNK = "assistant/ingestion.py::chunk_document"
INGEST = "assistant/ingestion.py::ingest"
SEARCH = "3b_2/step4_measure.py::compare"
USAGE = "assistant/usage_eval.py::compare_caching"
CACHING = "assistant/caching.py"
ENOUGH = 5


@pytest.mark.measure(QUERIES)
def test_your_queries_cover_both_kinds(impl):
    """There are five or more queries of each kind that are the learner's own, with different answers."""
    queries = own_queries(impl)
    numbers = {n for document in sample.documents() for n in re.findall(r"(?:INC|SYS)-(\d+)", document.text)}
    for query in queries:
        names_one = bool(numbers & set(re.findall(r"\d+", folded(query.text))))
        assert names_one == (query.kind == "identifier"), tr(
            "{queries}: {text!r} is marked {kind}, but a query is an identifier query exactly when it names an "
            "incident of the corpus, such as INC-4471 or SYS-6152. "
            "Mixed kinds would hide what each index is good at.",
            queries=QUERIES,
            text=query.text,
            kind=query.kind,
        )
        assert query.kind == "identifier" or folded(query.answer) not in folded(query.text), tr(
            "{queries}: {text!r} holds its own answer, so it tests words and not meaning. Ask it another way.",
            queries=QUERIES,
            text=query.text,
        )
    shipped = {folded(query.text) for query in sample.queries()}
    for kind in ("meaning", "identifier"):
        answers = {query.answer for query in queries if query.kind == kind and folded(query.text) not in shipped}
        assert len(answers) >= ENOUGH, tr(
            "{queries} has {count} {kind} queries that count, and needs {enough}. Those with the same answer "
            "count once, and the course's sample queries do not count. With fewer, one query decides the result.",
            queries=QUERIES,
            count=len(answers),
            kind=kind,
            enough=ENOUGH,
        )
    require_related(queries)


@pytest.mark.measure(QUERIES, SEARCH, CHUNK)
def test_your_search_comparison_is_true(impl, rng, save_table):
    """The comparison of 3b_2 runs on the learner's chunks and queries, then on others, and a rerun confirms it."""
    corpus, own = own_chunks(impl), own_queries(impl)
    english = [chunk for chunk in corpus if chunk.source.startswith("en/")]
    for chunks, queries, k in ((english, rng.sample(sample.queries("en"), 7), rng.choice([1, 2, 5])), (corpus, own, 3)):
        reported = impl.load(SEARCH)(chunks, queries, BuiltinEmbedder(), k)
        rerun = compare_systems(impl, chunks, queries, k)
        for system, row in rerun.items():
            assert reported.get(system) == pytest.approx(row), tr(
                "On {count} queries with k = {k}, compare gives {system} for {system2}, but your indexes reach "
                "{row}. The choice of search would rest on a wrong figure. Run pytest exercises/3b_2.",
                count=len(queries),
                k=k,
                system=reported.get(system),
                system2=system,
                row=row,
            )
    rows = [{"system": system, **row} for system, row in rerun.items()]
    save_table(tr("Top-3 accuracy on your queries, with the builtin embedder"), rows, simulated=False)


@pytest.mark.measure(USAGE, WIRING, DISPLAY, INGEST, CHUNK, CACHING)
@pytest.mark.live("citations", "caching")
def test_your_usage_figures_are_true(impl, track, client, api, clock, model, rng, save_table):
    """Five questions are answered without caching and with it, and the figures are those of the requests sent."""
    questions, asked = rng.sample(QUESTIONS, 5), []
    wired = partial(Assistant(impl, track, client).ask_documents, engine=sample_engine(impl), guide=long_text(model))

    def ask(client, question, caching):
        before, started = len(api.answered), clock()
        answer = wired(client, question, caching=caching)
        asked.append((question, caching, api.answered[before:], clock() - started))
        return answer

    compare_caching, began = impl.load(USAGE), clock()
    table = compare_caching(client, questions, ask, clock=clock)
    # A real clock also runs between the questions. The virtual one does not.
    between = abs(clock() - began - sum(call[3] for call in asked))
    assert [call[:2] for call in asked] == [(question, on) for on in (False, True) for question in questions], tr(
        "ask was called {count} times, or in another order. Put all {count2} questions with caching=False, and "
        "then all with caching=True, so that both rows measure the same work.",
        count=len(asked),
        count2=len(questions),
    )
    for name, calls in {"plain": asked[: len(questions)], "cached": asked[len(questions) :]}.items():
        exchanges = [exchange for call in calls for exchange in call[2]]
        assert exchanges and all(bool(breakpoints(e.request)) == (name == "cached") for e in exchanges), tr(
            "The {name} row was not measured on {name} requests. ask_documents should mark them only with caching.",
            name=name,
        )
        fields = {
            "input_tokens": "input_tokens",
            "cache_write_tokens": "cache_creation_input_tokens",
            "cache_read_tokens": "cache_read_input_tokens",
        }
        true = {figure: sum(e.usage.get(field) or 0 for e in exchanges) for figure, field in fields.items()}
        true["cost"] = pytest.approx(sum(exchange.cost for exchange in exchanges))
        true["mean_seconds"] = pytest.approx(sum(call[3] for call in calls) / len(calls), abs=between + 1e-6)
        for figure, value in true.items():
            reported = table.get(name, {}).get(figure)
            assert reported == value, tr(
                "The {name} row has {figure} = {reported}, but its {count} requests come to {value}. The saving "
                "would be misjudged. Give ask the client that run_eval hands you, and run_eval the clock.",
                name=name,
                figure=figure,
                reported=reported,
                count=len(exchanges),
                value=value,
            )
    rows = [{"run": name, **table[name]} for name in ("plain", "cached")]
    save_table(tr("Five answers on the {track} track", track=track), rows, simulated=api.simulated)


@pytest.mark.measure(QUERIES, WIRING, DISPLAY, INGEST, CHUNK, CACHING)
def test_ten_answers_share_one_prefix(impl, track, monkeypatch, save_table):
    """On the memo's fixed run, every answer after the first begins with a cache read."""
    figures = memo_figures(impl, track, monkeypatch)
    save_table(tr(FOR_THE_MEMO), [{"figure": name, "value": value} for name, value in figures.items()], simulated=True)
    assert figures["cache_hits"] == len(QUESTIONS) - 1, tr(
        "{cache_hits} of {count} answers began with a cache read, where all but the first should. Either the "
        "guide is not before a breakpoint, or something there changes between questions.",
        cache_hits=figures["cache_hits"],
        count=len(QUESTIONS),
    )
