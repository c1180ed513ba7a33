"""`dojo assistant eval --answers`: grading the assistant's answers, and finding which half of it failed."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from anthropic import Anthropic

from dojo.assistant.answering import answer, harmless
from dojo.assistant.engine import SearchEngine, require_short
from dojo.errors import DojoError
from dojo.files import read_text
from dojo.kit.case_files import Row, parse_rows
from dojo.kit.documents import Chunk, Hit
from dojo.kit.graders import contains
from dojo.kit.query_cases import in_no_document, require_short_answer
from dojo.kit.short_answers import HOW_TO_DECLINE, declines
from dojo.kit.words import CJK, folded, straightened
from dojo.language import tr, translatable
from dojo.terminal import columns

RIGHT = translatable("right")
UNSUPPORTED = translatable("right without evidence")
SEARCH_FAILURE = translatable("search failure")
ANSWERING_FAILURE = translatable("answering failure")
UNCLEAR = translatable("wrong, cause unclear")
UNFINISHED = translatable("unfinished")
_LONGEST_SHOWN = 200
_UNANSWERABLE = ("none", "なし")


class Graded(NamedTuple):
    row: Row
    result: str
    reply: str


class _WatchedSearch:
    """The engine, noting every chunk that a search returns."""

    def __init__(self, engine: SearchEngine) -> None:
        self._engine = engine
        self.found: set[str] = set()

    def search(self, query: str, k: int = 3) -> list[Hit]:
        hits = self._engine.search(query, k)
        self.found.update(hit.id for hit in hits)
        return hits

    def chunk(self, chunk_id: str) -> Chunk:
        return self._engine.chunk(chunk_id)


def read_answers(file: Path) -> list[Row]:
    rows = parse_rows(read_text(file.expanduser()), str(file), ("question", "answer"))
    if not rows:
        raise DojoError(tr("{file} has no cases. Add rows under the header question,answer.", file=file))
    for row in rows:
        try:
            require_short(row["question"])
        except DojoError as error:
            raise row.error(str(error)) from None
        require_short_answer(row)
    return rows


def grade_answers(client: Anthropic, engine: SearchEngine, rows: Sequence[Row], form: str, k: int) -> list[Graded]:
    """Every answer is looked up in the documents first, so that a slip in the file costs nothing."""
    documents = [_comparable(document.text) for document in engine.documents]
    for row in rows:
        if _has_answer(row) and not any(_holds(text, row) for text in documents):
            advice = tr("If the documents do not answer this question, write none as its answer.")
            raise DojoError(f"{in_no_document(row)}\n{advice}")
    # Code can recognise only a fixed sentence. Every question gets the rule, so that it gives none of them away.
    guide = "" if all(map(_has_answer, rows)) else HOW_TO_DECLINE
    chunks = {chunk.id: _comparable(chunk.text) for chunk in engine.chunks}
    graded = []
    for row in rows:
        search = _WatchedSearch(engine)
        # The text for display quotes its sources, which would pass an answer that only cites the right passage.
        _, outcome = answer(client, engine, row["question"], form, k, search, notes=False, guide=guide)
        holders = {name for name, text in chunks.items() if _holds(text, row)}
        graded.append(Graded(row, _result(row, outcome.answer, holders, search.found), outcome.answer or ""))
    return graded


def _result(row: Row, reply: str | None, holders: set[str], found: set[str]) -> str:
    if reply is None:
        return UNFINISHED
    if not _has_answer(row):
        return RIGHT if declines(reply) else ANSWERING_FAILURE
    if _holds(_comparable(reply), row) and not declines(reply):
        return RIGHT if holders & found else UNSUPPORTED
    if not holders & found:
        return SEARCH_FAILURE
    # Words such as "12" may stand in several passages, of which only one answers the question.
    return ANSWERING_FAILURE if holders <= found else UNCLEAR


def _has_answer(row: Row) -> bool:
    return folded(row["answer"]) not in _UNANSWERABLE


def _holds(text: str, row: Row) -> bool:
    expected = _comparable(row["answer"])
    return bool(expected) and expected in text and contains(text, expected)


def _comparable(text: str) -> str:
    """Markdown emphasis and spaces beside Japanese are a matter of style, as in `**30** 分` and `30分`."""
    return re.sub(f" (?=[{CJK}])|(?<=[{CJK}]) ", "", straightened(folded(text.replace("**", ""))))


def answer_lines(graded: Sequence[Graded]) -> list[str]:
    def shown(text: str) -> str:
        line = harmless(" ".join(text.split()))
        return line if len(line) <= _LONGEST_SHOWN else f"{line[:_LONGEST_SHOWN]}…"

    rows = [["", tr("expected"), tr("question")]]
    for row, result, reply in graded:
        rows.append([tr(result), shown(row["answer"]), shown(row["question"])])
        if reply and result != RIGHT:
            rows.append(["", "", f"> {shown(reply)}"])
    counts = Counter(item.result for item in graded)
    right = counts[RIGHT] + counts[UNSUPPORTED]
    total = tr(
        "Answers: {right} of {cases} right ({accuracy:.0%}). Search failures: {search}. Answering failures: "
        "{answering}. Cause unclear: {unclear}. Unfinished: {unfinished}.",
        right=right,
        cases=len(graded),
        accuracy=right / len(graded),
        search=counts[SEARCH_FAILURE],
        answering=counts[ANSWERING_FAILURE],
        unclear=counts[UNCLEAR],
        unfinished=counts[UNFINISHED],
    )
    note = tr("An answer is right if it holds the expected words, so read the others: one may be a paraphrase.")
    return [*columns(rows, indent=""), "", total, note]
