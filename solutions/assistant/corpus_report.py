"""A report on a set of documents: how many there are, and a plot of their lengths."""

import csv
import io
from collections.abc import Sequence
from contextlib import ExitStack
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
    # region solution
    table = io.StringIO()
    # The csv module quotes a source that holds a comma, a quote or a line break.
    writer = csv.writer(table)
    writer.writerow(["source", "words"])
    for document in documents:
        writer.writerow([document.source, count_words(document.text)])
    return table.getvalue().encode()
    # endregion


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
    # region solution
    if not documents:
        raise DojoError("There are no documents to report on.")
    table = word_counts_csv(documents)
    # An ExitStack makes every call that it was given, even if the block or an earlier call raises.
    with ExitStack() as cleanup:
        analyst = Analyst(client, "word_counts.csv", table, model=model)
        cleanup.callback(analyst.close)
        replies = analyst.ask(REPORT_QUESTION)
        # Even an unfinished reply may have outputs. Until they are saved, the API has the only copy.
        files = save_outputs(client, replies, folder)
        for file_id in output_file_ids(replies):
            cleanup.callback(client.files.delete, file_id)

    last = replies[-1]
    if last.stop_reason != "end_turn":
        raise DojoError(f"The report is unfinished: the reply stopped with {last.stop_reason}.")
    if not any(run.succeeded for run in read_runs(replies)):
        raise DojoError("No code ran to its end in the container, so there are no figures to report. Try again.")
    return CorpusReport(len(documents), text_from_message(last), files)
    # endregion
