"""A corpus drawn from the seed, and the learner's assistant on either track."""

import json
from dataclasses import dataclass

from dojo.checking.retrieval import fresh_identifiers
from dojo.kit.documents import Chunk, Document, Hit
from dojo.kit.embedders import BuiltinEmbedder
from dojo.kit.outcome import Outcome
from dojo.language import tr
from dojo.sim import Call, Cited

_WORDING = {
    "en": ("Where is the key for {}?", "The key for {} is in locker {}.", "Lamps get dusted every Friday."),
    "ja": ("{}の鍵はどこですか？", "{}の鍵はロッカー{}にあります。", "照明は毎週金曜日に掃除します。"),
}


@dataclass(frozen=True)
class Fact:
    """A question that one sentence of `document` answers. `value` is the answer, which cannot be guessed."""

    identifier: str
    question: str
    sentence: str
    value: str
    document: Document

    @property
    def chunk(self):
        start = self.document.text.rindex("## ")
        return Chunk(self.document.source, self.document.text[start:].rstrip(), 2, start)

    @property
    def cited(self):
        return Cited(self.sentence, self.sentence)


def draw_fact(rng, lang=None):
    question, sentence, filler = _WORDING[lang or rng.choice(list(_WORDING))]
    (identifier,), value = fresh_identifiers(rng, 1), str(rng.randrange(10**6, 10**7))
    sentence = sentence.format(identifier, value)
    text = f"## A\n{' '.join([filler] * rng.randint(1, 3))}\n\n## B\n{filler}\n\n{sentence}\n"
    document = Document(f"staff/site-{rng.randrange(1000)}.md", text)
    return Fact(identifier, question.format(identifier), sentence, value, document)


def bystanders(rng):
    """Chunks that answer nothing."""
    return [Chunk(f"staff/crops-{n}.md", f"Tray {rng.randrange(10**7, 10**8)} holds basil.") for n in range(6)]


class Shelf:
    """An engine with one ranking for every query, so that a check of the wiring does not rest on the search."""

    def __init__(self, *chunks):
        self.chunks, self.queries = list(chunks), []

    def search(self, query, k=3):
        self.queries.append(query)
        return [Hit(chunk.id, 1 / rank) for rank, chunk in enumerate(self.chunks[:k], 1)]

    def chunk(self, chunk_id):
        return {chunk.id: chunk for chunk in self.chunks}[chunk_id]


def pair(returned, name, wanted):
    if not (isinstance(returned, tuple | list) and len(returned) == 2):
        raise AssertionError(
            tr(
                "{name} should return {wanted}, but returned {returned!r:.120}.",
                name=name,
                wanted=wanted,
                returned=returned,
            )
        )
    return returned


def ingested(impl, documents, trusted=("staff",), embedder=None):
    returned = impl.load("assistant/ingestion.py::ingest")(documents, list(trusted), embedder or BuiltinEmbedder())
    return pair(returned, "ingest", tr("the retriever and the records"))


class Assistant:
    """`sent` holds the requests of the last question."""

    def __init__(self, impl, track, client, sim=None):
        self.ask_documents = impl.load(f"assistant/{track}.py::ask_documents")
        self.integrated, self._client, self._sim, self.sent = track == "integrated", client, sim, []

    def ask(self, question, engine, *steps, **options):
        """The model takes `steps`, after a search for the question if that is its job. Then the reader takes over."""
        if self._sim:
            self._sim.clear_script()
            self._sim.script(*[search_for(question)] * self.integrated, *steps)
        before = len(self._sim.replies) if self._sim else 0
        returned = self.ask_documents(self._client, question, engine, **options)
        shown, outcome = pair(returned, "ask_documents", tr("the text to show and the Outcome"))
        if not isinstance(shown, str) or not isinstance(outcome, Outcome):
            raise AssertionError(
                tr("ask_documents should return a str and an Outcome, not {returned!r:.120}.", returned=returned)
            )
        if self._sim:
            self.sent = [exchange.prompt for exchange in self._sim.replies[before:]]
            if not self.sent:
                raise AssertionError(tr("ask_documents sent no request through its client, so Claude gave no answer."))
        return shown, outcome

    @property
    def sent_text(self):
        return json.dumps([request.body for request in self.sent], ensure_ascii=False)

    @property
    def passages(self):
        """The ids of the chunks in the last request, in the form that this track sends them in."""
        kind, field = ("search_result", "source") if self.integrated else ("document", "title")
        return [found.block.get(field) for found in self.sent[-1].find(kind)]


def search_for(query):
    return Call("search_documents", {"query": query})


def require_answer(shown, fact):
    """The user got what they asked for, and its source."""
    if fact.value not in shown and any(ending in shown for ending in ("cut_off", "turn_cap", "retry_cap")):
        raise AssertionError(
            tr(
                "The model had the answer, but the run ended early and the user was shown {shown!r:.200}. Leave "
                "room in max_tokens and the caps, and see that a finished reply ends as answered and a search "
                "does not fail.",
                shown=shown,
            )
        )
    if fact.value not in shown or fact.document.source not in shown:
        raise AssertionError(
            tr(
                "{source} says {sentence!r}, but the user was shown {shown!r:.200}. They need both the answer "
                "and its source. Check that the chunk is sent with citations on, and that show_answer is used.",
                source=fact.document.source,
                sentence=fact.sentence,
                shown=shown,
            )
        )


def first_lost(document, chunks):
    """The position of the first character, other than white space, that is in no chunk, or None."""
    covered = 0
    for start, end in [*sorted((chunk.start, chunk.end) for chunk in chunks), (len(document.text), 0)]:
        if gap := document.text[covered:start].lstrip():
            return start - len(gap)
        covered = max(covered, end)
    return None
