"""`dojo grade` and `dojo gradescope`, for graders."""

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dojo.cli.options import chosen_track
from dojo.course.catalog import graders_course
from dojo.errors import DojoError
from dojo.language import parse_language, tr, translatable
from dojo.terminal import columns

if TYPE_CHECKING:
    from dojo.cohort.rows import Row

app = typer.Typer()
Trust = Annotated[bool, typer.Option("--trust", help="Run the submissions unconfined.")]
Lang = Annotated[str | None, typer.Option(envvar="DOJO_LANG", help="The language of messages and feedback: en or ja.")]


_REFUSAL = translatable("""\
Submissions cannot be confined here: {obstacle}.
Unconfined, their code could read your files and use your network, so nothing was run.

On macOS or Windows, put the submissions in a checkout of dojo, and grade them from there in a Linux container:

  docker run --rm -v "${{PWD}}:/work" -w /work python:3.13 sh -c "pip install . && dojo grade submissions {what} --out=grades"

Or, if you trust every submission, add --trust.""")  # noqa: E501


def _speak(context: typer.Context, lang: str | None) -> None:
    """Until the command ends. It goes in the environment, since the processes that run the checks need it too."""
    from unittest.mock import patch

    if lang:
        context.with_resource(patch.dict(os.environ, DOJO_LANG=parse_language(lang, "--lang")))


@app.command()
def grade(
    context: typer.Context,
    submissions: Annotated[Path, typer.Argument(help="A folder with one folder or zip for each learner.")],
    out: Annotated[Path, typer.Option(help="The folder for reports, grades.csv and overview.html.")],
    gate: Annotated[str | None, typer.Option(help="The gate to grade.")] = None,
    module: Annotated[list[str] | None, typer.Option(help="A module to grade as homework. Repeatable.")] = None,
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="A Canvas or Moodle gradebook export.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, max=256, help="How many at once. By default, one a core.")] = None,
    reviews: Annotated[Path | None, typer.Option(help="The folder of review files, to create and read.")] = None,
    track: Annotated[str | None, typer.Option(help="basic or integrated. By default, each learner's own.")] = None,
    seed: Annotated[int | None, typer.Option(help="By default, one is drawn for --out and kept.")] = None,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds for one submission.")] = 600,
    memory: Annotated[int, typer.Option(min=256, max=2**20, help="Megabytes for one submission.")] = 2048,
    trust: Trust = False,
    lang: Lang = None,
) -> None:
    """For graders: grade a cohort."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from dojo.cohort.homework import HOMEWORK
    from dojo.cohort.run import Cohort, grade_cohort
    from dojo.cohort.settings import last_language, settings_for
    from dojo.cohort.submissions import legible
    from dojo.cohort.terms import Terms
    from dojo.running.confinement import cell
    from dojo.running.workers import usable_cores

    # A shell leaves the ~ in --out=~/grades as it is.
    out, reviews, roster = out.expanduser(), reviews and reviews.expanduser(), roster and roster.expanduser()
    _speak(context, lang or last_language(out))
    course = graders_course(submissions)
    if bool(gate) == bool(module):
        raise DojoError(tr("Give either --gate or --module."))
    modules = tuple(dict.fromkeys(course.unit(name).id for typed in module or [] for name in typed.split(",")))
    if gates := [name for name in modules if name in course.gates]:
        raise DojoError(tr("{name} is a gate. Grade it with --gate.", name=gates[0]))
    settings = settings_for(out, seed, reviews, roster)
    gate_id = course.gate(gate).id if gate else HOMEWORK
    terms = Terms(gate_id, settings.seed, track and chosen_track(track), timeout, memory, not trust, modules)
    cohort = Cohort.find(course, submissions, out, settings.reviews, settings.roster)
    what = f"--module={','.join(modules)}" if modules else f"--gate={gate_id}"
    if not trust and (obstacle := cell.obstacle()):
        raise DojoError(tr(_REFUSAL, obstacle=obstacle, what=what))

    held = tr("UNCONFINED") if trust else tr("confined")
    print(
        tr(
            "Grading {what} with the course in {root}, seed {seed}, {held}.",
            what=what,
            root=course.root,
            seed=terms.seed,
            held=held,
        ),
        flush=True,
    )
    for path in cohort.others:
        print(tr("Skipped {name!r}, which is neither a folder nor a zip.", name=legible(path.name)))
    console = Console(stderr=True)
    parts = [*Progress.get_default_columns(), MofNCompleteColumn()]
    try:
        with Progress(*parts, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(tr("Grading"), total=len(cohort.submissions))
            rows = grade_cohort(cohort, terms, jobs or usable_cores(), lambda _: bar.advance(task))
    except KeyboardInterrupt:
        print(tr("Interrupted. The finished reports are kept; run the same command to go on."))
        raise typer.Exit(130) from None
    if reviews and not any(reviews.iterdir()):
        print(tr("Nothing in these submissions needs a review, so {folder} is empty.", folder=reviews))
    _conclude(rows, out, settings.roster)


def _conclude(rows: "list[Row]", out: Path, roster_file: Path | None) -> None:

    from dojo.cohort.pages import FEEDBACK, OVERVIEW
    from dojo.cohort.roster import read_roster
    from dojo.cohort.rows import NOT_GRADED
    from dojo.cohort.sheets import SHEET, import_file

    def tally(counts: Counter[str]) -> str:
        return tr(", ").join(
            tr("{number} {state}", number=number, state=tr(word)) for word, number in counts.most_common()
        )

    table = [
        [tr("Submissions"), tally(Counter(row.work for row in rows))],
        [tr("Verdicts"), tally(Counter(row.verdict for row in rows))],
        [tr("Flagged"), tr("{submissions}", submissions=sum(bool(row.flags) for row in rows))],
        [tr("Results"), f"{out / SHEET}, {out / OVERVIEW}, {out / FEEDBACK}"],
    ]
    print(*columns(table, indent=""), sep="\n")
    if roster_file:
        roster = read_roster(roster_file)
        matching = roster.match(rows)
        final = sum(bool(row and row.grade is not None) for _, row in matching.rows)
        print(tr("Grades that are final, written to {file}: {n}", file=out / import_file(roster), n=final))
        if matching.missing:
            print(tr("No submission from: {names}", names="; ".join(matching.missing)))
        if names := "; ".join(matching.unclear):
            print(
                tr(
                    "Keep one submission for each student, and name it by their id or email address. "
                    "These are not in the import: {names}",
                    names=names,
                )
            )
    ungraded = [row for row in rows if row.verdict == NOT_GRADED]
    for row in ungraded:
        print(tr("{name!r} was not graded: {reason}", name=row.name, reason=row.notes[0]))
    raise typer.Exit(1 if ungraded else 0)


@app.command()
def gradescope(
    context: typer.Context,
    gate: Annotated[str, typer.Option(help="The gate to grade.")],
    out: Annotated[Path, typer.Option(metavar="ZIP", help="The file to write, and to upload to Gradescope.")],
    trust: Trust = False,
    lang: Lang = None,
) -> None:
    """For graders: build an autograder for Gradescope."""
    from dojo.cohort.gradescope import build_autograder
    from dojo.grading.report import rounded
    from dojo.grading.rules import read_gate
    from dojo.grading.scoring import score_gate

    _speak(context, lang)
    course = graders_course()
    build_autograder(course, course.gate(gate).id, out.expanduser(), trust)
    rules = read_gate(course.gate(gate))
    most = rounded(score_gate(rules, set(rules.check_ids)).points)
    print(tr("Wrote {file}", file=out))
    print(tr("Set the autograder's points in Gradescope to {most}, which is the most that checks can give.", most=most))
