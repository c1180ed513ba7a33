"""`dojo review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from dojo.course.catalog import Course, Unit
    from dojo.grading.review.rounds import Awaiting


def review(
    target: Annotated[str | None, typer.Argument(help="A gate, or a cohort's folder of submissions.")] = None,
    gate: Annotated[str | None, typer.Option(help="The gate, for a cohort.")] = None,
    reviews: Annotated[Path | None, typer.Option(help="A cohort's folder of review files (default: reviews).")] = None,
    live: Annotated[bool, typer.Option("--live", help="Have Claude review, on the real API. It is billed.")] = False,
    max_usd: Annotated[float | None, typer.Option(help="The most that --live may spend (default: 1).")] = None,
) -> None:
    """Show the reviews of a design memo, and with --live have Claude write those that are due."""
    from dojo.course.catalog import bundled_course, find_course
    from dojo.errors import DojoError
    from dojo.grading.gate import choose_gate, read_gate

    def is_reviewed(unit: "Unit") -> bool:
        return any(item.reviewed for item in read_gate(unit).items.values())

    folder = Path(target).expanduser() if target else None
    try:
        course = find_course()
    except DojoError:
        if not (folder and folder.is_dir()):
            raise
        course = bundled_course()
    if folder and (str(target).lower() in course.gates or folder.resolve().parent == course.root / "gates"):
        gate, folder = folder.name, None
    if folder and not folder.is_dir():
        raise DojoError(f"{target} is neither a folder of submissions nor a gate ({', '.join(course.gates)}).")
    unit = choose_gate(
        course, gate, is_reviewed, f"dojo review {folder} --gate={{gate}}" if folder else "dojo review {gate}"
    )
    if not is_reviewed(unit):
        raise DojoError(f"Gate {unit.id} has nothing to review.")
    if folder:
        finished = _cohort(course, unit, folder, reviews or Path("reviews"), live, max_usd)
    elif reviews:
        raise DojoError("--reviews is for a cohort. Name the folder of submissions too.")
    else:
        finished = _own(course, unit, live, max_usd)
    raise typer.Exit(0 if finished else 1)


def _own(course: "Course", unit: "Unit", live: bool, max_usd: float | None) -> bool:
    from dojo.course.implementation import Implementation
    from dojo.grading.attempt import Attempt
    from dojo.grading.review.decisions import own_review_file
    from dojo.grading.review.rounds import awaiting_review, standing
    from dojo.language import say

    attempt = Attempt(Implementation(course, course.exercises), unit)
    path = own_review_file(attempt)
    finished = _work_through(course, awaiting_review(attempt, path, cohort=False), live, max_usd)
    print("", *standing(attempt, path), sep="\n")
    if path.exists():
        advice = "A person can review in {file}. To dispute a review, write a rebuttal there."
        print("", say(course.lang, advice, file=course.shown(path)), sep="\n")
    return finished


def _cohort(course: "Course", unit: "Unit", folder: Path, reviews: Path, live: bool, max_usd: float | None) -> bool:
    import tempfile

    from dojo.cohort.answers import unpack_answers
    from dojo.cohort.submissions import find_submissions
    from dojo.course.implementation import Implementation
    from dojo.errors import DojoError
    from dojo.grading.attempt import Attempt
    from dojo.grading.review.decisions import review_file
    from dojo.grading.review.rounds import awaiting_review
    from dojo.language import say

    if reviews.resolve() == folder.resolve():
        raise DojoError(f"{folder} is both the folder of submissions and --reviews. Give each its own folder.")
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
                problems.append(
                    say(course.lang, "{where} was not reviewed. {why}", where=repr(submission.name), why=error)
                )
    finished = _work_through(course, queue, live, max_usd)
    advice = "The review files are in {folder}. Read them, then pass --reviews={folder} to dojo grade."
    print(*problems, say(course.lang, advice, folder=reviews), sep="\n")
    return finished and not problems


def _work_through(course: "Course", queue: "list[Awaiting]", live: bool, max_usd: float | None) -> bool:
    """Returns False if Claude was asked and left any without a review that counts."""
    from dojo.grading.estimates import review_cost
    from dojo.grading.review.rounds import review_all
    from dojo.language import say

    lang = course.lang
    price = review_cost([awaiting.prose for awaiting in queue], lang) if queue else ""
    print(say(lang, "Reviews due: {n}", n=len(queue)) + (f" ({price})" if price else ""), flush=True)
    if not queue:
        return True
    if not live:
        print(say(lang, "Nothing was sent. Add --live to send the answers to Claude for review."))
        return True
    result = review_all(queue, lang, max_usd)
    done = say(lang, "{n} of {total} now have a review from Anthropic's own API.", n=result.done, total=len(queue))
    print(*result.problems, done, say(lang, "Spent: USD {usd:.4f}.", usd=result.usd), sep="\n")
    return result.done == len(queue)


def register(app: typer.Typer) -> None:
    app.command()(review)
