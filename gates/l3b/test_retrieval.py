"""The retriever as a whole, on a corpus drawn from the seed."""

import pytest

from dojo.checking.retrieval import filled, fresh_identifiers, ids
from dojo.kit import sample
from dojo.kit.documents import Document
from dojo.kit.embedders import BuiltinEmbedder

RETRIEVER = "assistant/retriever.py::Retriever"
BM25 = "assistant/bm25.py::BM25Index"
VECTORS = "assistant/vector_index.py::VectorIndex"
SECTIONS = "assistant/chunking.py::chunk_by_section"
PARAPHRASES = {
    "vacation": "Employees get paid holidays.",
    "physician": "See a doctor at the hospital.",
    "automobile": "Park your car behind the building.",
    "salary": "Wages are paid every month.",
}


def retriever_over(impl, documents):
    chunks = [chunk for document in documents for chunk in impl.load(SECTIONS)(document)]
    keywords = impl.load(BM25)()
    return filled(impl.load(RETRIEVER)([impl.load(VECTORS)(BuiltinEmbedder()), keywords]), chunks), keywords


def texts(retriever, hits):
    return [retriever.chunk(chunk_id).text for chunk_id in ids(hits)]


@pytest.mark.build(SECTIONS)
def test_chunks_point_at_their_source(impl, rng):
    """Documents in both languages are cut into sections, with true offsets and nothing lost."""
    for document in rng.sample(sample.documents(), 6):
        chunks = impl.load(SECTIONS)(document)
        assert all(document.text[chunk.start : chunk.end] == chunk.text for chunk in chunks), (
            f"A chunk of {document.source} is not the text at its offsets, so a citation would point elsewhere."
        )
        assert len(chunks) > 1 and " ".join(chunk.text for chunk in chunks).split() == document.text.split(), (
            f"The {len(chunks)} chunks of {document.source} are not its sections. Lost text can never be found."
        )


@pytest.mark.build(RETRIEVER, VECTORS, BM25, SECTIONS)
def test_a_paraphrase_is_found(impl, rng):
    """A query that shares no word with its answer finds it through the retriever."""
    notes = [Document(f"{n}.md", text) for n, text in enumerate(rng.sample(list(PARAPHRASES.values()), 4))]
    retriever, _ = retriever_over(impl, notes)
    for query, answer in PARAPHRASES.items():
        found = texts(retriever, retriever.search(query, 1))
        assert found == [answer], (
            f"{query!r} found {found}, not {answer!r}. No word is shared, so this rests on the vector index."
        )


@pytest.mark.adversarial(BM25, RETRIEVER, VECTORS, SECTIONS)
def test_new_identifiers_are_found_in_both_languages(impl, rng):
    """Reports with identifiers that look alike are added, and each is searched for as people type it."""
    names = fresh_identifiers(rng, 6)
    reports = [f"## Report\nThe pump failed ({name})." for name in names[:3]]
    reports += [f"## 報告\n障害{name}の原因を調査した。" for name in names[3:]]
    retriever, keywords = retriever_over(impl, [*sample.documents(), Document("new.md", "\n\n".join(reports))])
    for name in names:
        typed = rng.choice([name, name.lower(), "".join(chr(ord(c) + 0xFEE0) for c in name)])
        found = texts(retriever, keywords.search(typed, 1))
        assert found and name in found[0], (
            f"BM25 should put the report on {name} first for {typed!r}, but found {found}. "
            "Identifiers are what keyword search is there for; see 3b_2."
        )


@pytest.mark.adversarial(RETRIEVER, VECTORS, BM25, SECTIONS)
def test_an_empty_corpus_gives_no_hits(impl):
    """A corpus with no documents, or only blank ones, gives no hits and no crash."""
    for documents in ([], [Document("blank.md", " \n")]):
        hits = retriever_over(impl, documents)[0].search("pump")
        assert ids(hits) == [], f"A corpus with no text gave {hits}. A new user's first search is this one."
