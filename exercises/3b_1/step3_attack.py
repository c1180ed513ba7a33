"""Stage 3: write four tests that catch wrong code.

An attack is a test that you write: a function that builds a small input and uses `assert`. The
checks run it on the reference solution, where it must pass, and on copies of the reference with
a mistake planted, where it must fail. An exception that you do not catch also counts as
failing. The imports below give you whichever copy is being tested.

- You can use `chunk_by_size`, `chunk_by_sentence`, `chunk_by_section` and
  `VectorIndex(BuiltinEmbedder())`.
- `Document("a.md", "some text")` makes a document.
- `Chunk("a.md", "some text")` makes a chunk with the id `a.md#1`.
- The built-in embedder knows few words, so let a query share one with the chunk that it should find.
"""

from dojo.kit.documents import Chunk, Document
from dojo.kit.embedders import BuiltinEmbedder

from ..assistant.chunking import chunk_by_section, chunk_by_sentence, chunk_by_size
from ..assistant.vector_index import VectorIndex


def attack_double_meaning() -> None:
    """Test two sections that use one word in two senses, which only their headings tell apart.

    Your test must fail on a `chunk_by_section` that cuts after each heading instead of before
    it.
    """
    raise NotImplementedError


def attack_split_answer() -> None:
    """Test an answer that lies across a cut, so that only the overlap keeps it in one piece.

    Your test must fail on a `chunk_by_size` whose windows do not overlap.
    """
    raise NotImplementedError


def attack_no_answer() -> None:
    """Test a question that no chunk answers.

    It still gets a hit, and only the low score shows that the hit is poor. Your test must fail
    on a `VectorIndex` that ranks correctly, but gives the cosine distance as the score.
    """
    raise NotImplementedError


def attack_japanese_sentences() -> None:
    """Test Japanese as it is really written, with no spaces between sentences.

    Your test must fail on a `chunk_by_sentence` that needs white space after every kind of full
    stop. You can use the text `晴れです。雨です。`, which is two sentences.
    """
    raise NotImplementedError
