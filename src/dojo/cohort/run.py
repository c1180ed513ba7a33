"""A whole cohort: several submissions at a time, then the sheet and the overview."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import filelock

from dojo.cohort.cell_runner import CellRunner, Readable
from dojo.cohort.comparisons import Comparer
from dojo.cohort.copying import Match, classmates_matches
from dojo.cohort.grader import Grader
from dojo.cohort.homework import with_homework
from dojo.cohort.pages import COPIES
from dojo.cohort.roster import read_roster
from dojo.cohort.rows import Row
from dojo.cohort.settings import Settings
from dojo.cohort.sheets import write_import, write_sheet
from dojo.cohort.snapshot import take_snapshot
from dojo.cohort.submissions import Submission, find_submissions
from dojo.cohort.terms import Terms
from dojo.course.catalog import Course
from dojo.errors import DojoError
from dojo.language import cause_of, tr
from dojo.running.confinement.paths import exam_paths, readable_paths
from dojo.running.parallel import share_out
from dojo.running.workers import collect_garbage_rarely


@dataclass(frozen=True)
class Cohort:
    """`others` are the entries of the folder that are not submissions."""

    course: Course
    folder: Path
    out: Path
    reviews: Path | None
    submissions: Sequence[Submission]
    others: Sequence[Path]
    roster: Path | None = None

    @classmethod
    def find(
        cls, course: Course, folder: Path, out: Path, reviews: Path | None = None, roster: Path | None = None
    ) -> "Cohort":
        folder, out, reviews = folder.resolve(), out.resolve(), reviews and reviews.resolve()
        own = {tr("the course"): course.root, "--out": out, "--reviews": reviews}
        for role, path in own.items():
            if path == folder:
                raise DojoError(
                    tr(
                        "{folder} is both the folder of submissions and {role}. Give each its own folder.",
                        folder=folder,
                        role=role,
                    )
                )
        submissions, others = find_submissions(folder, [path for path in own.values() if path])
        for submission in submissions:
            for role, path in own.items():
                if path and path.is_relative_to(submission.path):
                    raise DojoError(
                        tr(
                            "{path}, {role}, lies inside the submission {name}. Move it out.",
                            path=path,
                            role=role,
                            name=submission.name,
                        )
                    )
        return cls(course, folder, out, reviews, submissions, [path for path in others if path != roster], roster)

    @property
    def private(self) -> list[Path]:
        """A submission may be a link to a folder elsewhere."""
        linked = (submission.path.resolve() for submission in self.submissions if submission.path.is_symlink())
        return [self.folder, self.out, *filter(None, [self.reviews, self.roster]), *linked]


def grade_cohort(cohort: Cohort, terms: Terms, jobs: int, on_row: Callable[[Row], None] = lambda _: None) -> list[Row]:
    """A row for each submission, in order. Each report is saved as it is made, so an interruption loses none."""
    with _sole_use(cohort.out), tempfile.TemporaryDirectory(prefix="dojo-grade-", ignore_cleanup_errors=True) as folder:
        roster = read_roster(cohort.roster) if cohort.roster else None
        if cohort.reviews:
            cohort.reviews.mkdir(parents=True, exist_ok=True)
        Settings(seed=terms.seed, reviews=cohort.reviews, roster=cohort.roster, lang=cohort.course.lang).save(
            cohort.out
        )
        workshop = Path(folder).resolve()
        course = take_snapshot(cohort.course, workshop / "course", cohort.private)
        course = with_homework(course, terms.modules) if terms.modules else course
        names = [submission.name for submission in cohort.submissions]
        grader = Grader(course, terms, cohort.out, cohort.reviews, names)
        private = [*cohort.private, cohort.course.root, workshop, Path.home()]
        paths = Readable([*readable_paths(private), str(course.root)], exam_paths(private)) if terms.confined else None

        collect_garbage_rarely()
        graded = {}
        with share_out(cohort.submissions, lambda: CellRunner(course, terms, paths), jobs, grader.grade) as finished:
            for submission, row in finished:
                graded[submission] = row
                on_row(row)
        rows = _with_copies_shown(cohort, course, grader, [graded[submission] for submission in cohort.submissions])
        grader.pages.write_overview(rows, roster.match(rows) if roster else None)
        write_sheet(cohort.out, course, terms, rows)
        if roster:
            write_import(cohort.out, course, terms, roster, rows)
    return rows


def _with_copies_shown(cohort: Cohort, course: Course, grader: Grader, rows: list[Row]) -> list[Row]:
    """A likeness between classmates depends on the whole cohort, so it is in no learner's own report."""
    likenesses = classmates_matches(grader.fingerprints, grader.originals.rules)
    comparer = Comparer(course, grader.originals, cohort.submissions)
    shutil.rmtree(cohort.out / COPIES, ignore_errors=True)
    flagged = []
    for submission, row in zip(cohort.submissions, rows, strict=True):
        from_reference = grader.copied.get(row.name, [])
        # Two who copied the reference are alike for that reason alone.
        alike = [match for match in likenesses.get(row.name, []) if match.file not in from_reference]
        if matches := [*alike, *(Match(file, None, 1.0) for file in from_reference)]:
            grader.pages.write_copies(submission, comparer.compare(row.name, matches))
        files = "; ".join(f"{match.file} ({match.other}, {match.share:.0%})" for match in alike)
        flag = [tr("Much like a classmate's: {files}", files=files)] if alike else []
        flagged.append(replace(row, flags=[*row.flags, *flag]))
    return flagged


@contextlib.contextmanager
def _sole_use(out: Path) -> Iterator[None]:
    lock = filelock.FileLock(out / ".lock", timeout=0)
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise DojoError(
            tr("Another dojo grade is writing to {out}. Wait for it, or choose another --out.", out=out)
        ) from None
    except OSError as error:
        raise DojoError(tr("{out} cannot be written: {strerror}.", out=out, strerror=cause_of(error))) from None
    try:
        yield
    finally:
        lock.release()
