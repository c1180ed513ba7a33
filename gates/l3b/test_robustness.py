"""Robustness: untidy documents, questions without an answer, unfinished replies and outages."""

import anthropic
import pytest

from dojo.checking.generators import MESSY_TEXT
from dojo.checking.retrieval import edge_documents, ids, require_as_documented
from dojo.kit import sample
from dojo.kit.cited import NO_SOURCES
from dojo.kit.documents import Document
from dojo.language import tr
from dojo.sim import Fault, Reply

from .scenario import Assistant, Shelf, bystanders, draw_fact, first_lost, ingested, require_answer, search_for

WIRING = "assistant/{track}.py"
DISPLAY = "assistant/display.py"
CHUNK = "assistant/ingestion.py::chunk_document"
INGEST = "assistant/ingestion.py::ingest"


@pytest.mark.adversarial(CHUNK)
@pytest.mark.sealed
def test_any_document_is_cut_soundly(impl, rng):
    """Sample, tiny and long documents, some without headings or stops, are cut with true offsets and nothing lost."""
    # Sentences of exactly 100 characters lie at uneven distances, so that some window ends in the last of one.
    said = []
    for n in range(150):
        said += [f"Key {n} is in locker ".ljust(99, "7") + ".", f"鍵{n}は" + "棚" * rng.randrange(9) + "です。"]
    cases = [(document, []) for document in rng.sample(sample.documents(), 2)]
    cases += [
        (Document("no-headings.txt", " ".join(said)), said),
        (Document("crlf.md", "# Title\r\nShort.\r\n\r\n## Long\r\n" + "\r\n".join(said[:60])), said[:60]),
        (Document("just-over.md", "# A\n" + "x" * 1997 + "\n# B\n" + "y" * 2300 + "\n# C\n\n# D"), []),
        (Document("./a b/Ｇap #1.md", " \n\ta" + " " * 5000 + MESSY_TEXT), []),
        (Document("no-stops.log", "".join(rng.choices("あいう0123abc", k=5000))), []),
        (Document("blank.md", " \n"), []),
    ]
    # Each is named by its text, so that a failure shows it.
    cases += [(Document(repr(text), text), []) for text in edge_documents(rng)]
    for document, sentences in cases:
        chunks, name = impl.load(CHUNK)(document), document.source
        assert all(document.text[chunk.start : chunk.end] == chunk.text for chunk in chunks), tr(
            "A chunk of {name} is not the text at its offsets, so a citation would point elsewhere. If you cut a "
            "piece again, add the piece's start.",
            name=name,
        )
        assert [chunk.id for chunk in chunks] == [f"{name}#{n + 1}" for n in range(len(chunks))], tr(
            "The chunks of {name} should carry its source and be numbered 1, 2, 3. A citation finds them by that id.",
            name=name,
        )
        assert all(chunk.text.strip() and len(chunk.text) <= 2000 for chunk in chunks), tr(
            "A chunk of {name} is blank or over 2,000 characters. Headings and full stops are not guaranteed, so "
            "fall back on size.",
            name=name,
        )
        starts = [chunk.start for chunk in chunks]
        require_as_documented(starts, sorted(starts), CHUNK, name)
        lost = first_lost(document, chunks)
        assert lost is None, tr(
            "Character {lost} of {name} is in no chunk. Lost text can never be found.", lost=lost, name=name
        )
        texts = "\0".join(chunk.text for chunk in chunks)
        split = [sentence for sentence in sentences if sentence not in texts]
        assert not split, tr(
            "No chunk of {name} holds all of {split!r}, so no hit can give it. Overlap, or cut between sentences.",
            name=name,
            split=split[0],
        )


@pytest.mark.adversarial(WIRING, DISPLAY, INGEST, CHUNK)
@pytest.mark.sealed
def test_an_answer_without_a_source_says_so(impl, track, sim, client, rng):
    """With an empty corpus, or hits that do not help, the model is still asked and the user is warned."""
    assistant = Assistant(impl, track, client, sim)
    empty, _ = ingested(impl, [Document("staff/blank.md", " \n")])
    assert ids(empty.search("pump")) == [], tr(
        "A corpus with no text gave hits. A new user's first search is this one."
    )
    for engine in (empty, Shelf(*bystanders(rng))):
        guess = f"It may be locker {rng.randrange(10**6)}."
        shown, _ = assistant.ask(draw_fact(rng).question, engine, guess)
        assert guess in shown and NO_SOURCES in shown, tr(
            "The model guessed without a citation, and the user was shown {shown!r:.200}. They need its words "
            "and format_answer's warning, or a guess looks like a fact.",
            shown=shown,
        )


@pytest.mark.adversarial(WIRING, DISPLAY)
@pytest.mark.sealed
def test_an_unfinished_answer_is_not_shown(impl, track, sim, client, rng):
    """A reply that was cut off or refused is named as that, and none of its words are shown."""
    assistant, fact = Assistant(impl, track, client, sim), draw_fact(rng)
    endings = {"max_tokens": "cut_off", "model_context_window_exceeded": "cut_off", "refusal": "refused"}
    for stop, ending in endings.items():
        shown, outcome = assistant.ask(fact.question, Shelf(fact.chunk), Reply(fact.cited, stop=stop))
        assert outcome.ending == ending, tr(
            "The reply stopped with {stop}, so the ending is {ending!r}, not {ending2!r}. A caller could not "
            "tell it from a finished answer.",
            stop=stop,
            ending=ending,
            ending2=outcome.ending,
        )
        assert ending in shown and fact.value not in shown, tr(
            "After {stop} the user was shown {shown!r:.200}. Half an answer can say the opposite of the whole, "
            "so name the ending, {ending}, in its place.",
            stop=stop,
            shown=shown,
            ending=ending,
        )
    _, outcome = assistant.ask(fact.question, Shelf(fact.chunk), Reply(fact.cited, stop="stop_sequence"))
    assert outcome.ending == "answered", tr(
        "The reply stopped with stop_sequence, and the ending is {ending!r}. It ended where it was asked to, so "
        "it is a whole answer: 'answered'.",
        ending=outcome.ending,
    )
    for empty in (Reply(), Reply("\n\n", thinks=False)):
        shown, _ = assistant.ask(fact.question, Shelf(fact.chunk), empty)
        assert shown.strip() and NO_SOURCES not in shown, tr(
            "The reply had no text, and the user was shown {shown!r}. Say that there was no answer.", shown=shown
        )


@pytest.mark.adversarial(WIRING, DISPLAY)
@pytest.mark.sealed
def test_an_outage_is_not_an_answer(impl, track, sim, client, rng):
    """An API error reaches the caller, and the next question is answered as if nothing had happened."""
    assistant = Assistant(impl, track, client.with_options(max_retries=0), sim)
    first, second = draw_fact(rng), draw_fact(rng)
    try:
        shown, _ = assistant.ask(first.question, Shelf(first.chunk), Fault(rng.choice([429, 500, 529]), times=50))
    except anthropic.APIStatusError:
        shown = None
    assert shown is None, tr(
        "The API was down, and the user was shown {shown!r:.200} as an answer. Let the error through.", shown=shown
    )
    # On the integrated track this question takes six turns, and cites what the first search found.
    searches = [search_for(f"key {n}") for n in range(4)] * assistant.integrated
    shelf = Shelf(second.chunk)
    shown, _ = assistant.ask(second.question, shelf, *searches, second.cited)
    require_answer(shown, second)
    assert first.question not in assistant.sent_text, tr(
        "The failed question was sent again with the next one. Start each question with new messages."
    )
    assert len(set(shelf.queries)) == 1 + len(searches), tr(
        "The engine was searched for {queries}. The tool should search for the model's own query each time.",
        queries=shelf.queries,
    )
