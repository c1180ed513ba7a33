"""The page that shows a flagged file beside its likely source, with the lines that they share marked."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dojo.cohort.answers import unpack_answers
from dojo.cohort.copying import Match, Originals, answer_text
from dojo.cohort.fingerprints import Runs
from dojo.cohort.submissions import Submission
from dojo.course.catalog import Course


@dataclass(frozen=True)
class Comparison:
    """Each side lists its lines as (numbered text, whether the other side has it too)."""

    match: Match
    own: list[tuple[str, bool]]
    other: list[tuple[str, bool]]


class Comparer:
    """Texts are read again for the few who are flagged, so that a large cohort is never held in memory."""

    def __init__(self, course: Course, originals: Originals, submissions: Sequence[Submission]) -> None:
        self._course, self._originals = course, originals
        self._submissions = {submission.name: submission for submission in submissions}

    def compare(self, name: str, matches: Sequence[Match]) -> list[Comparison]:
        files = {match.file for match in matches}
        texts = {who: self._texts(who, files) for who in {name, *(match.other or name for match in matches)}}
        comparisons = []
        for match in matches:
            own = texts[name][match.file]
            other = texts[match.other][match.file] if match.other else self._nearest_reference(match.file, own)
            own_runs, other_runs = (self._originals.own_runs(match.file, text) for text in (own, other))
            comparisons.append(
                Comparison(match, _marked(own, own_runs, other_runs), _marked(other, other_runs, own_runs))
            )
        return comparisons

    def _nearest_reference(self, file: str, own: str) -> str:
        texts = [answer_text(path) for path in self._course.reference_files(file)]
        if len(texts) > 1:
            runs = self._originals.own_runs(file, own).keys()
            texts.sort(key=lambda text: -len(runs & self._originals.own_runs(file, text)))
        return texts[0]

    def _texts(self, name: str, files: set[str]) -> Mapping[str, str]:
        with tempfile.TemporaryDirectory(dir=self._course.root.parent) as scratch:
            folder = Path(scratch, "exercises")
            unpack_answers(self._course, self._submissions[name].path, folder, only=files)
            return {file: answer_text(folder / file) for file in files}


def _marked(text: str, runs: Runs, others: Runs) -> list[tuple[str, bool]]:
    shared = {line for key, (first, last) in runs.items() if key in others for line in range(first, last + 1)}
    return [(f"{number:3}  {line}", number in shared) for number, line in enumerate(text.split("\n"), 1)]
