"""What this module's checks share: the promises of every chunker, random texts, and an embedder that keeps a log."""

from itertools import accumulate

import numpy as np

from dojo.kit.documents import Document
from dojo.kit.embedders import BuiltinEmbedder
from dojo.language import tr

SIZE = "assistant/chunking.py::chunk_by_size"
SENTENCE = "assistant/chunking.py::chunk_by_sentence"
SECTION = "assistant/chunking.py::chunk_by_section"
INDEX = "assistant/vector_index.py::VectorIndex"
PROMPT = "3b_1/step1_baseline.py::build_prompt"

STRATEGIES = {
    "size 150/20": (SIZE, 150, 20),
    "size 500/150": (SIZE, 500, 150),
    "3 sentences": (SENTENCE, 3),
    "section": (SECTION,),
}


def chunked(impl, strategy, documents):
    target, *settings = STRATEGIES[strategy]
    return [chunk for document in documents for chunk in impl.load(target)(document, *settings)]


def shown(text, settings):
    return ", ".join([f"{text!r:.200}", *map(str, settings)])


def cut(chunker, text, *settings):
    """The chunks of a text, once they are seen to keep the promises at the top of chunking.py."""
    chunks = chunker(Document("notes/a.md", text), *settings)
    given = shown(text, settings)
    assert isinstance(chunks, list) and all(hasattr(chunk, "start") for chunk in chunks), tr(
        "For {given}, you return {chunks!r:.200}. Return a list of Chunk(source, text, number, start).",
        given=given,
        chunks=chunks,
    )
    wanted = [f"notes/a.md#{number}" for number in range(1, len(chunks) + 1)]
    assert [chunk.id for chunk in chunks] == wanted, tr(
        "For {given}, the ids are {value}, not {wanted}. Sources are cited by them. Pass on the document's source, "
        "and number from 1 after leaving out blank chunks.",
        given=given,
        value=[chunk.id for chunk in chunks],
        wanted=wanted,
    )
    for chunk in chunks:
        assert chunk.text.strip(), tr(
            "For {given}, chunk {number} is blank. It would waste a hit, so leave it out.",
            given=given,
            number=chunk.number,
        )
        assert chunk.start >= 0 and text[chunk.start : chunk.end] == chunk.text, tr(
            "For {given}, the chunk {text!r} says that it starts at {start}, where the document has {text2!r}. A "
            "citation would point at the wrong words. Slice the original text instead of joining pieces, and "
            "move the start when you trim.",
            given=given,
            text=chunk.text,
            start=chunk.start,
            text2=text[chunk.start : chunk.end],
        )
    starts = [chunk.start for chunk in chunks]
    assert starts == sorted(set(starts)), tr(
        "For {given}, the chunks start at {starts}, but each must start after the one before. str.find gives the "
        "first occurrence of a repeated passage, so keep track of offsets as you go.",
        given=given,
        starts=starts,
    )
    ends = accumulate([0, *(chunk.end for chunk in chunks)], max)
    lost = "".join(text[end:start] for end, start in zip(ends, [*starts, len(text)], strict=True)).strip()
    assert not lost, tr(
        "For {given}, {lost!r:.200} is in no chunk, so no search can find it. Look at both ends of the text.",
        given=given,
        lost=lost,
    )
    return chunks


def expect(chunker, text, wanted, advice, *settings):
    found = [chunk.text for chunk in cut(chunker, text, *settings)]
    given = shown(text, settings)
    assert found == wanted, tr(
        "{given} should give {wanted}, but gave {found}. {advice}",
        given=given,
        wanted=wanted,
        found=found,
        advice=advice,
    )


class LoggingEmbedder:
    """Gives the vectors of a table, or else the builtin ones, and notes every text with its input type."""

    name = "logging"

    def __init__(self, table=None):
        self._table = table
        self.log = []

    def embed(self, texts, input_type):
        assert not isinstance(texts, str), tr("embed() takes a list of texts. For one text, pass [text].")
        assert len(texts), tr("embed() was called with no texts, which a hosted embedder refuses. Skip the call.")
        self.log += [(text, input_type) for text in texts]
        if self._table is None:
            return BuiltinEmbedder().embed(texts, input_type)
        unknown = [text for text in texts if text not in self._table]
        assert not unknown, tr(
            "You embedded {unknown!r:.200}. Embed the chunk's text, or the query, as it is.", unknown=unknown[0]
        )
        return np.array([self._table[text] for text in texts], dtype=np.float32)

    def texts(self, input_type):
        return [text for text, kind in self.log if kind == input_type]
