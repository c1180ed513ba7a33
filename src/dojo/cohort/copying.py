"""Noticing answers that came from the reference or from a classmate. A flag changes no score.

What the starter already holds is left out of every comparison.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from dojo.cohort.fingerprints import Runs, code_runs, file_runs, names_used, prose_runs, row_runs, winnowed
from dojo.course.catalog import Course, Unit
from dojo.course.checks import quiz_file
from dojo.course.memo import parse_memo
from dojo.course.stubs import starter
from dojo.course.syntax import definitions
from dojo.errors import DojoError
from dojo.files import read_text
from dojo.language import LANGUAGES, tr

# About eight lines. Anyone might write a shorter function just as the reference does.
_LEAST_CODE = 90
_LEAST_ANSWER = 40
_LONGEST_FILE = 200_000
# Every pair is compared, so the time grows with the square of this.
MOST_COMPARED = 5_000


@dataclass(frozen=True)
class _Rule:
    """A file is a copy if it has at least `least` fingerprints of its own, and `share` of them are in the other."""

    least: int
    share: float


_CODE, _PROSE, _ROWS, _QUIZ = _Rule(150, 0.85), _Rule(100, 0.6), _Rule(5, 0.6), _Rule(1, 0.5)


@dataclass(frozen=True)
class _Passage:
    name: str | None
    runs: frozenset[int]


@dataclass(frozen=True)
class Match:
    """A learner's `file` is much like the same file of `other`, which is None for the reference."""

    file: str
    other: str | None
    share: float


class Originals:
    """The reference and the starters of the files that are compared."""

    def __init__(self, course: Course, units: Sequence[Unit]) -> None:
        self._course = course
        self._elsewhere = {file for unit in course.units.values() if unit not in units for file in unit.files}
        self.rules = {file: rule for unit in units for file in unit.files if (rule := _rule_for(unit, file))}
        self._given: dict[str, set[int]] = {}
        self._passages: dict[str, list[_Passage]] = {}
        for file in self.rules:
            self._given[file] = {key for lang in LANGUAGES for key in self._runs(file, starter(course, file, lang))}
            self._passages[file] = [
                part for path in course.reference_files(file) for part in self._passages_of(file, read_text(path))
            ]

    def _runs(self, file: str, text: str) -> Runs:
        rule = self.rules[file]
        if rule is _QUIZ:
            # Each sitting draws its own seed, so two sheets share one only if one is a copy.
            seeds = re.finditer(r"(?im)^\s*seed\s*[=:]\s*(\d{1,18})", text)
            return {int(seed[1]): (text.count("\n", 0, seed.end()) + 1,) * 2 for seed in seeds}
        return file_runs(text) if rule is _CODE else prose_runs(text) if rule is _PROSE else row_runs(text)

    def own_runs(self, file: str, text: str) -> Runs:
        return {key: lines for key, lines in self._runs(file, text).items() if key not in self._given[file]}

    def fingerprints(self, folder: Path) -> dict[str, frozenset[int]]:
        """What `classmates_matches` compares, for the answers in `folder`."""
        found = {}
        for file, rule in self.rules.items():
            runs = self.own_runs(file, answer_text(folder / file))
            if len(runs) >= rule.least:
                found[file] = frozenset(winnowed(runs) if rule in (_CODE, _PROSE) else runs)
        return found

    def _passages_of(self, file: str, text: str) -> Iterator[_Passage]:
        """The parts of the reference that are long enough to be recognised. One with no name is the whole file."""
        rule, owner = self.rules[file], self._course.owner_of(file)
        parts: list[tuple[str | None, Runs, int]] = []
        if rule is _PROSE and owner.memo:
            answers = parse_memo(text, owner.memo).answers.items()
            parts = [(tr("answer {n}", n=number), prose_runs(answer), _LEAST_ANSWER) for number, answer in answers]
        elif rule is _CODE:
            module = ast.parse(text)
            functions = [(name, node) for name, node in definitions(module) if not isinstance(node, ast.ClassDef)]
            parts = [(name, code_runs(node, names_used(module)), _LEAST_CODE) for name, node in functions]
            parts.append((None, file_runs(text), rule.least))
        else:
            parts = [(None, self._runs(file, text), rule.least)]
        for name, runs, least in parts:
            if len(own := runs.keys() - self._given[file]) >= least:
                yield _Passage(name, frozenset(own))

    def copied_parts(self, folder: Path) -> dict[str, str]:
        """By file of the reference, the names of its parts that the answers in `folder` hold."""
        # A copy may have been moved to a file of the learner's own.
        paths = (path for path in folder.rglob("*.py") if path.relative_to(folder).as_posix() not in self._elsewhere)
        code = {key for path in paths for key in file_runs(answer_text(path))}
        found = {}
        for file, rule in self.rules.items():
            runs = code if rule is _CODE else self._runs(file, answer_text(folder / file)).keys()
            names = [part.name for part in self._passages[file] if len(part.runs & runs) >= rule.share * len(part.runs)]
            if names:
                found[file] = tr("the whole file") if None in names else ", ".join(map(str, names))
        return found


def reference_flags(parts: Mapping[str, str]) -> list[str]:
    copies = "; ".join(f"{file} ({names})" for file, names in parts.items())
    return [tr("Copied from the reference: {copies}", copies=copies)] if copies else []


def classmates_matches(
    fingerprints: Mapping[str, Mapping[str, frozenset[int]]], rules: Mapping[str, _Rule]
) -> dict[str, list[Match]]:
    """For each learner, the classmate who is nearest on each file, where that is near enough to be a copy.

    Of several who are equally near, it is the one who is nearest on the most files.
    """
    nearest: dict[str, list[tuple[str, float, list[str]]]] = {name: [] for name in fingerprints}
    for file, rule in rules.items():
        prints = {name: files[file] for name, files in fingerprints.items() if file in files}
        # Each set becomes the bits of one integer, so that comparing a pair is a single `&`.
        counts = Counter(key for keys in prints.values() for key in keys)
        bits = {key: 1 << place for place, key in enumerate(key for key, count in counts.items() if count > 1)}
        masks = {name: sum(bits.get(key, 0) for key in keys) for name, keys in prints.items()}
        for name, mask in masks.items():
            needed = rule.share * len(prints[name])
            if mask.bit_count() >= needed:
                shared = {who: (mask & theirs).bit_count() for who, theirs in masks.items() if who != name}
                if (most := max(shared.values())) >= needed:
                    others = [who for who in shared if shared[who] == most]
                    nearest[name].append((file, most / len(prints[name]), others))
    matches = {}
    for name, found in nearest.items():
        files = Counter(chain.from_iterable(others for _, _, others in found))
        matches[name] = [Match(file, max(others, key=files.__getitem__), share) for file, share, others in found]
    return matches


def answer_text(path: Path) -> str:
    try:
        return read_text(path, _LONGEST_FILE)
    except DojoError:
        return ""


def _rule_for(unit: Unit, file: str) -> _Rule | None:
    """None for evidence that a command writes, which is the same for everyone who did the work."""
    if unit.memo and file == unit.memo.file:
        return _PROSE
    return _QUIZ if file == quiz_file(unit.id) else {".py": _CODE, ".csv": _ROWS}.get(Path(file).suffix)
