"""Stage 3: write four tests that wrong code cannot get past.

Each attack builds a small input and uses `assert`. It is run on the reference, where it must pass, and on
copies with a mistake planted, where it must fail. The imports below give whichever copy is under attack.

There are `chunk_by_size`, `chunk_by_sentence`, `chunk_by_section` and `VectorIndex(BuiltinEmbedder())`.
`Document("a.md", "some text")` makes a document, and `Chunk("a.md", "some text")` a chunk with the id `a.md#1`.
"""

from dojo.kit.documents import Chunk, Document
from dojo.kit.embedders import BuiltinEmbedder

from ..assistant.chunking import chunk_by_section, chunk_by_sentence, chunk_by_size
from ..assistant.vector_index import VectorIndex


def attack_double_meaning() -> None:
    """Two sections that use one word in two senses, where only the headings say which is which.

    It must fail on a `chunk_by_section` that cuts after each heading instead of before it.
    """
    # region solution
    document = Document("bugs.md", "## Insects\nTrap the bug.\n\n## Software\nTrace the bug.")
    index, texts = VectorIndex(BuiltinEmbedder()), {}
    for chunk in chunk_by_section(document):
        index.add_document(chunk)
        texts[chunk.id] = chunk.text
    assert texts[index.search("a bug in a computer program")[0].id] == "## Software\nTrace the bug."
    # endregion


def attack_split_answer() -> None:
    """An answer that lies across a cut, and that only the overlap keeps in one piece.

    It must fail on a `chunk_by_size` whose windows do not overlap.
    """
    # region solution
    document = Document("leave.md", "Staff receive 24 days of leave.")
    assert not any("24 days" in chunk.text for chunk in chunk_by_size(document, size=16, overlap=0))
    assert any("24 days" in chunk.text for chunk in chunk_by_size(document, size=16, overlap=6))
    # endregion


def attack_no_answer() -> None:
    """A question that no chunk answers. It gets a hit all the same, and only the score shows how poor that is.

    It must fail on a `VectorIndex` that ranks rightly, but gives the cosine distance as the score.
    """
    # region solution
    index = VectorIndex(BuiltinEmbedder())
    index.add_document(Chunk("pump.md", "The pump has a filter."))
    [unanswered], [answered] = index.search("opera tickets"), index.search("Does the pump have a filter?")
    assert unanswered.score < answered.score
    # endregion


def attack_japanese_sentences() -> None:
    """Japanese as it is really written, with no spaces.

    It must fail on a `chunk_by_sentence` that needs white space after every kind of full stop.
    """
    # region solution
    chunks = chunk_by_sentence(Document("weather.md", "晴れです。雨です。"), sentences=1)
    assert [chunk.text for chunk in chunks] == ["晴れです。", "雨です。"]
    # endregion
