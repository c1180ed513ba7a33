"""The corpus report: how many documents there are, and a plot of their lengths."""

from collections.abc import Sequence
from pathlib import Path

from anthropic import Anthropic

from dojo.errors import DojoError
from dojo.kit.documents import Document
from dojo.kit.replies import CorpusReport
from dojo.kit.words import count_words

from .analyst import Analyst, read_runs
from .downloads import save_outputs

REPORT_QUESTION = (
    "The CSV has a row for each document. Use code to count the documents and summarise the words column. "
    "Draw one plot of the word counts, and save it as a PNG directly in $OUTPUT_DIR."
)


def word_counts_csv(documents: Sequence[Document]) -> bytes:
    """A CSV in UTF-8: the header `source,words`, then a row for each document, in order.

    Words are counted by `count_words`, which also suits Japanese. A source may hold commas, quotes or line breaks.
    """
    raise NotImplementedError


def corpus_report(
    client: Anthropic, documents: Sequence[Document], folder: Path, *, model: str | None = None
) -> CorpusReport:
    """Put `REPORT_QUESTION` to an `Analyst` about the `word_counts_csv`. The documents' text is never sent.

    The report has the number of documents, the text of the last reply, and the paths from `save_outputs`, of which
    there may be none. The upload is deleted whatever happens, and the remote outputs once they are saved.

    Raises `DojoError` if there are no documents, before any request. It also does if the last reply did not stop
    with `end_turn`, or none of `read_runs` succeeded: figures that no code computed are a guess.
    """
    raise NotImplementedError
