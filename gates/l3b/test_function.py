"""Function: from documents to a cited answer, with the shared prefix cached."""

import re

import pytest

from dojo.checking.caching import breakpoints, long_text
from dojo.checking.retrieval import ids
from dojo.kit import sample
from dojo.kit.documents import Document
from dojo.kit.embedders import BuiltinEmbedder
from dojo.language import tr

from .measuring import sample_engine
from .scenario import Assistant, Shelf, bystanders, draw_fact, ingested, require_answer

WIRING = "assistant/{track}.py"
DISPLAY = "assistant/display.py"
CHUNK = "assistant/ingestion.py::chunk_document"
INGEST = "assistant/ingestion.py::ingest"
CACHING = "assistant/caching.py"
PARAPHRASES = {
    "vacation": "Employees get paid holidays.",
    "physician": "See a doctor at the hospital.",
    "automobile": "Park your car behind the building.",
    "salary": "Wages are paid every month.",
}


class DigitBlindEmbedder:
    """The built-in embedder often tells codes apart by luck. This one never can."""

    def __init__(self):
        self._embedder = BuiltinEmbedder()

    def embed(self, texts, input_type):
        return self._embedder.embed([re.sub(r"\d+", "code", text) for text in texts], input_type)


@pytest.mark.build(INGEST, CHUNK)
@pytest.mark.sealed
def test_search_finds_meanings_and_identifiers(impl, rng):
    """After ingestion, a paraphrase finds its passage and an identifier finds its own."""
    notes = [Document(f"staff/{n}.md", text) for n, text in enumerate(rng.sample(list(PARAPHRASES.values()), 4))]
    retriever, _ = ingested(impl, notes)
    for query, answer in PARAPHRASES.items():
        found = [retriever.chunk(hit).text.strip() for hit in ids(retriever.search(query, 1))]
        assert found == [answer], tr(
            "{query!r} found {found}, not {answer!r}. No word is shared, so this rests on the vector index (3b_1), "
            "and on the retriever that merges its ranking (3b_2).",
            query=query,
            found=found,
            answer=answer,
        )
    # One code among many that mean the same. The embedder cannot tell them apart, and only BM25 can. Fusion may
    # tie BM25's hit with the embedder's favourite, so the top three count.
    codes = [str(code) for code in rng.sample(range(10**5, 10**6), 12)]
    reports = [Document(f"staff/{n}.md", f"Pump {code} failed.") for n, code in enumerate(codes)]
    retriever, _ = ingested(impl, reports, embedder=DigitBlindEmbedder())
    for code in codes[3::4]:
        found = [retriever.chunk(hit).text for hit in ids(retriever.search(code, 3))]
        assert any(code in text for text in found), tr(
            "{code!r} found {found}, although one document has that code. The assistant would answer about the "
            "wrong pump. The retriever needs a BM25Index beside the VectorIndex (3b_2).",
            code=code,
            found=found,
        )


@pytest.mark.build(WIRING, DISPLAY, INGEST, CHUNK)
@pytest.mark.sealed
def test_an_answer_points_at_its_source(impl, track, sim, client, rng):
    """In each language, a question goes from ingestion to an answer whose source is the right text in the file."""
    assistant = Assistant(impl, track, client, sim)
    for lang in ("en", "ja"):
        fact = draw_fact(rng, lang)
        others = [Document(chunk.source, chunk.text) for chunk in bystanders(rng)]
        retriever, _ = ingested(impl, [*others, fact.document])
        shown, outcome = assistant.ask(fact.question, retriever, fact.cited, k=8)
        require_answer(shown, fact)
        place = re.search(r"characters (\d+)–(\d+)", shown)
        quote = place and fact.document.text[int(place[1]) : int(place[2])]
        assert quote and quote.strip() == fact.sentence, tr(
            "The source line points at {quote!r} in the file, not at {sentence!r}. A reader could not check the "
            "answer. Offsets come from chunk_document and read_answer (3b_4).",
            quote=quote,
            sentence=fact.sentence,
        )
        assert outcome.answer == fact.sentence, tr(
            "The model finished, but the outcome ended as {ending!r} with the answer {answer!r}.",
            ending=outcome.ending,
            answer=outcome.answer,
        )


@pytest.mark.build(WIRING, DISPLAY)
@pytest.mark.sealed
def test_the_best_chunks_are_sent(impl, track, sim, client, rng):
    """The engine is searched, and its best k chunks go to the model in order, with the question."""
    assistant, fact = Assistant(impl, track, client, sim), draw_fact(rng)
    for k in (None, rng.choice([1, 2, 4, 5])):
        shelf = Shelf(fact.chunk, *rng.sample(bystanders(rng), 6))
        assistant.ask(fact.question, shelf, fact.cited, **({"k": k} if k else {}))
        wanted = [chunk.id for chunk in shelf.chunks[: k or 3]]
        assert assistant.passages == wanted, tr(
            "With k = {value} the model should get {wanted}, but got {passages}. Send document_blocks on the "
            "basic track, and return search_results from the tool on the integrated one.",
            value=k or 3,
            wanted=wanted,
            passages=assistant.passages,
        )
        assert set(shelf.queries) == {fact.question} and fact.question in assistant.sent[0].question, tr(
            "The engine was searched for {queries}, and the model was asked {question!r}. Both should have "
            "{question2!r} word for word.",
            queries=shelf.queries,
            question=assistant.sent[0].question,
            question2=fact.question,
        )
        assert len(assistant.sent) == 1 + assistant.integrated, tr(
            "The answer took {count} requests, where {value} will do. Each is billed.",
            count=len(assistant.sent),
            value=1 + assistant.integrated,
        )


@pytest.mark.build(WIRING, DISPLAY, CACHING)
@pytest.mark.sealed
def test_the_second_question_reads_the_cache(impl, track, sim, client, model, rng):
    """With a long guide, another question about other chunks reads the prefix that the first one wrote."""
    assistant, guide = Assistant(impl, track, client, sim), long_text(model)
    for fact in (draw_fact(rng), draw_fact(rng)):
        assistant.ask(fact.question, Shelf(fact.chunk), fact.cited, guide=guide)
    for request in assistant.sent:
        assert guide in request.system_text, tr(
            "The guide is not in the system prompt, so it is neither obeyed nor shared."
        )
        marked = sorted({path.partition(".")[0] for path in breakpoints(request.body)})
        wanted = ["system", "tools"] if assistant.integrated else ["system"]
        assert marked == wanted, tr(
            "A request has breakpoints in {marked}, not in {wanted}. By default each goes through with_caching.",
            marked=marked,
            wanted=wanted,
        )
    assert all(exchange.usage["cache_read_input_tokens"] for exchange in sim.replies[-len(assistant.sent) :]), tr(
        "The second question read nothing from the cache, so each one pays for a write. Something before the "
        "breakpoint differs between questions; diagnose in 3b_5 says what."
    )
    assistant.ask(fact.question, Shelf(fact.chunk), fact.cited, guide=guide, caching=False)
    assert not any(breakpoints(request.body) for request in assistant.sent), tr(
        "With caching=False a request still has a breakpoint, so a comparison would measure the cache against itself."
    )


@pytest.mark.build(WIRING, DISPLAY, INGEST, CHUNK)
@pytest.mark.live("citations")
@pytest.mark.sealed
def test_free_questions_keep_the_protocol(impl, reference, track, client, api, model):
    """Two questions on the sample corpus, with an unscripted model. Whatever it says is reported faithfully."""
    assistant, engine = Assistant(impl, track, client), sample_engine(impl)
    for query in (sample.queries("en")[0], sample.queries("ja")[10]):
        before = len(api.answered)
        shown, outcome = assistant.ask(query.text, engine, guide=long_text(model), asker={"name": "Ada"})
        received = [exchange.response["id"] for exchange in api.answered[before:]]
        assert received and [reply.id for reply in outcome.replies] == received, tr(
            "{count} replies came from the API, and the outcome has {count2} or others. Its cost and usage are "
            "only true if it holds each of them.",
            count=len(received),
            count2=len(outcome.replies),
        )
        if outcome.ending == "answered":
            wanted = reference.load("assistant/display.py::show_answer")(outcome, engine.chunk)
            assert shown.split() == wanted.split(), tr(
                "The user was shown {shown!r:.200}, but the last reply and its sources are {wanted!r:.200}.",
                shown=shown,
                wanted=wanted,
            )
