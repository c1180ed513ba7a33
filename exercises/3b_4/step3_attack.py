"""Stage 3: write three tests that wrong code cannot get past.

Each attack builds a small input and uses `assert`. It is run on the reference, where it must pass, and on
copies with a mistake planted, where it must fail. The imports below give whichever copy is under attack.

`Simulator().script(["Plain text, ", Cited("a claim", "a quote")]).client()` is a client whose next reply has those
parts, and cites the sentence that holds the quote. Send it `document_blocks` with `chat`, and give the reply to
`read_answer` and `format_answer`. `Chunk("a.md", "some text", number=2, start=100)` lies 100 characters into its file.
"""

from dojo.kit.chat import chat
from dojo.kit.cited import NO_SOURCES, TextSource
from dojo.kit.documents import Chunk
from dojo.sim import Cited, Simulator

from ..assistant.citations import format_answer, read_answer
from ..assistant.grounding import document_blocks


def attack_later_chunk() -> None:
    """A citation of a chunk that is not at the start of its file. Its source is a `TextSource`.

    It must fail on a `read_answer` that reports offsets into the chunk as if they were offsets into the file.
    """
    raise NotImplementedError


def attack_two_sources() -> None:
    """One claim that rests on two sentences: `Cited` takes any number of quotes.

    It must fail on a `read_answer` that keeps only the first citation of a block.
    """
    raise NotImplementedError


def attack_no_answer() -> None:
    """The documents do not hold the answer, and the model answers all the same, with no citation.

    It must fail on a `format_answer` that leaves out `NO_SOURCES`.
    """
    raise NotImplementedError
