"""A report on a set of documents: how many there are, and a plot of their lengths."""

from collections.abc import Sequence
from pathlib import Path

from anthropic import Anthropic

from dojo.errors import DojoError
from dojo.kit.chat import text_from_message
from dojo.kit.documents import Document
from dojo.kit.replies import CorpusReport
from dojo.kit.words import count_words

from .analyst import Analyst, read_runs
from .downloads import output_file_ids, save_outputs

REPORT_QUESTION = (
    "The CSV has a row for each document. Use code to count the documents and summarise the words column. "
    "Draw one plot of the word counts, and save it as a PNG directly in $OUTPUT_DIR."
)


def word_counts_csv(documents: Sequence[Document]) -> bytes:
    """Return a CSV, as UTF-8 bytes, with the number of words in each document.

    The header is `source,words`, and then there is one row for each document, in order. Count
    with `count_words`, which also works for Japanese. A source may contain commas, quotes or
    line breaks.
    """
    raise NotImplementedError


def corpus_report(
    client: Anthropic, documents: Sequence[Document], folder: Path, *, model: str | None = None
) -> CorpusReport:
    """Have Claude analyse the lengths of `documents`, and return a `CorpusReport`.

    1. If there are no documents, raise `DojoError("the reason")` before you send anything. The user
       is shown its text.
    2. Give the `word_counts_csv` to an `Analyst` that uses `model`, and ask it
       `REPORT_QUESTION`. Never send the documents' text. Delete the upload whatever happens.
    3. Save the output files in `folder` with `save_outputs`. Delete the `output_file_ids` from
       the API once they are saved, and not before. Do this even if step 4 is going to raise, or
       they would stay stored.
    4. Raise `DojoError` if the last reply did not stop with `end_turn`, or if none of
       `read_runs` succeeded. Figures that no code computed are only a guess.

    If one deletion fails, the upload's included, still save the outputs and try the other
    deletions. You choose whether its error then reaches the caller. If a download fails, the
    outputs that were not saved must stay stored. You choose whether to delete the saved ones.

    The report holds the number of documents, the `text_from_message` of the last reply, and the
    list of saved paths, which may be empty.
    """
    raise NotImplementedError
