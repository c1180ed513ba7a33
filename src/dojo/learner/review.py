"""What `dojo review` does. Each function says whether all went well."""

import tempfile
from pathlib import Path

from dojo.cohort.answers import unpack_answers
from dojo.cohort.submissions import find_submissions
from dojo.course.catalog import Course, Unit
from dojo.course.implementation import Implementation
from dojo.errors import DojoError
from dojo.grading.attempt import Attempt
from dojo.grading.estimates import review_cost
from dojo.grading.review.decisions import own_review_file, review_file
from dojo.grading.review.rounds import Awaiting, awaiting_review, review_all, review_lines
from dojo.language import tr


def review_own(course: Course, unit: Unit, live: bool, max_usd: float | None) -> bool:
    attempt = Attempt(Implementation(course, course.exercises), unit)
    path = own_review_file(attempt)
    finished = _work_through(awaiting_review(attempt, path, cohort=False), live, max_usd)
    print("", *review_lines(attempt, path), sep="\n")
    if path.exists():
        print(
            "",
            tr("A person can review in {file}. To dispute a review, write a rebuttal there.", file=course.shown(path)),
            sep="\n",
        )
    return finished


def review_cohort(course: Course, unit: Unit, folder: Path, reviews: Path, live: bool, max_usd: float | None) -> bool:
    if reviews.resolve() == folder.resolve():
        raise DojoError(
            tr("{folder} is both the folder of submissions and --reviews. Give each its own folder.", folder=folder)
        )
    queue, problems = [], []
    for submission in find_submissions(folder, [course.root, reviews.resolve()])[0]:
        with tempfile.TemporaryDirectory(prefix="dojo-") as scratch:
            work = Path(scratch, "exercises")
            try:
                if problem := unpack_answers(course, submission.path, work).problem:
                    raise DojoError(problem)
                attempt = Attempt(Implementation(course, work), unit)
                queue += awaiting_review(attempt, review_file(reviews, submission.stem, unit.id), cohort=True)
            except DojoError as error:
                problems.append(tr("{where} was not reviewed. {why}", where=repr(submission.name), why=error))
    finished = _work_through(queue, live, max_usd)
    print(
        *problems,
        tr("The review files are in {folder}. Read them, then pass --reviews={folder} to dojo grade.", folder=reviews),
        sep="\n",
    )
    return finished and not problems


def _work_through(queue: list[Awaiting], live: bool, max_usd: float | None) -> bool:
    """Returns False if Claude was asked and left any without a review that counts."""
    price = review_cost([awaiting.prose for awaiting in queue]) if queue else ""
    print(tr("Reviews due: {n}", n=len(queue)) + (f" ({price})" if price else ""), flush=True)
    if not queue:
        return True
    if not live:
        print(tr("Nothing was sent. Add --live to send the answers to Claude for review."))
        return True
    result = review_all(queue, max_usd)
    done = tr("{n} of {total} now have a review from Anthropic's own API.", n=result.done, total=len(queue))
    if result.simulated:
        done = tr(
            "Another server than Anthropic's API, such as dojo serve, wrote {n} of {total} reviews, so those do not "
            "count. For reviews that count, unset ANTHROPIC_BASE_URL.",
            n=result.simulated,
            total=len(queue),
        )
    print(*result.problems, done, tr("Spent: USD {usd:.4f}.", usd=result.usd), sep="\n")
    return result.done == len(queue)
