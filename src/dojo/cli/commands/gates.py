"""The commands for the parts of a gate that pytest does not run: the quiz, the review and the evidence."""

from pathlib import Path
from typing import Annotated

import typer

from dojo.cli.options import Impl, Live, MaxUsd
from dojo.course.catalog import Unit, find_course, graders_course
from dojo.errors import DojoError
from dojo.language import tr

app = typer.Typer()


@app.command()
def quiz(
    gate: Annotated[str | None, typer.Argument(help="The gate. By default, the workspace's own.")] = None,
    whole: Annotated[bool, typer.Option("--whole", help="Ask every topic, as a cohort's grading needs.")] = False,
    write: Annotated[bool, typer.Option("--write", help="Put the questions in the file, and ask none.")] = False,
    delayed: Annotated[bool, typer.Option("--delayed", help="The check that comes a week after a pass.")] = False,
    drill: Annotated[bool, typer.Option("--drill", help="Practise on ungraded questions, with explanations.")] = False,
) -> None:
    """Take a gate's quiz, resume it, or retake the topics that were wrong."""
    from dojo.grading.quiz.bank import has_quiz, read_quiz
    from dojo.grading.quiz.drill import read_drill
    from dojo.grading.rules import choose_gate
    from dojo.learner.quiz import take_delayed_check, take_drill, take_quiz

    if drill and (whole or write or delayed):
        raise DojoError(tr("--drill saves nothing, so it cannot be used with --whole, --write or --delayed."))
    course = find_course()
    bank = read_quiz(course, choose_gate(course, gate, has_quiz, "dojo quiz {gate}"))
    if drill:
        take_drill(read_drill(bank.gate))
    elif delayed:
        take_delayed_check(bank, write_only=write)
    else:
        take_quiz(bank, whole=whole, write_only=write)


@app.command()
def review(
    target: Annotated[str | None, typer.Argument(help="A gate, or a cohort's folder of submissions.")] = None,
    gate: Annotated[str | None, typer.Option(help="The gate, for a cohort.")] = None,
    reviews: Annotated[Path | None, typer.Option(help="A cohort's folder of review files (default: reviews).")] = None,
    live: Live = False,
    max_usd: MaxUsd = None,
) -> None:
    """Show the reviews of a design memo, and with --live have Claude write those that are due."""
    from dojo.grading.rules import choose_gate, read_gate
    from dojo.learner.review import review_cohort, review_own

    def is_reviewed(unit: Unit) -> bool:
        return any(item.reviewed for item in read_gate(unit).items.values())

    folder = Path(target).expanduser() if target else None
    is_cohort = folder and folder.is_dir() and not (folder / "gate.toml").exists()
    course = graders_course(folder) if is_cohort else find_course()
    if folder and (str(target).lower() in course.gates or folder.resolve().parent == course.root / "gates"):
        gate, folder = folder.name, None
    if folder and not folder.is_dir():
        raise DojoError(
            tr(
                "{target} is neither a folder of submissions nor a gate ({gates}).",
                target=target,
                gates=", ".join(course.gates),
            )
        )
    unit = choose_gate(
        course, gate, is_reviewed, f"dojo review {folder} --gate={{gate}}" if folder else "dojo review {gate}"
    )
    if not is_reviewed(unit):
        raise DojoError(tr("Gate {id} has nothing to review.", id=unit.id))
    if folder:
        finished = review_cohort(course, unit, folder, (reviews or Path("reviews")).expanduser(), live, max_usd)
    elif reviews:
        raise DojoError(tr("--reviews is for a cohort. Name the folder of submissions too."))
    else:
        finished = review_own(course, unit, live, max_usd)
    raise typer.Exit(0 if finished else 1)


harness = typer.Typer(help="Run your harness, and record the evidence for its gate.", no_args_is_help=True)
app.add_typer(harness, name="harness")


@harness.command()
def run(
    name: Annotated[str, typer.Argument(help="A command of the ledger, or a delivery stage.")], impl: Impl = None
) -> None:
    """Run one command of the ledger or one delivery stage. Exits with 1 if it fails."""
    from dojo.learner.harness import run_one

    raise typer.Exit(0 if run_one(name, impl) else 1)


@harness.command()
def ledger(impl: Impl = None) -> None:
    """Run the five baseline commands, and add new results to baseline_ledger.md."""
    from dojo.learner.harness import record_ledger

    raise typer.Exit(0 if record_ledger(impl) else 1)


@harness.command()
def drill(impl: Impl = None) -> None:
    """Inject the three faults, recover, and write fault_drill.json."""
    from dojo.learner.harness import record_drill

    raise typer.Exit(0 if record_drill(impl) else 1)


@harness.command()
def deliver(impl: Impl = None) -> None:
    """Rehearse the five delivery stages, and record them in delivery_log.md."""
    from dojo.learner.harness import record_delivery

    raise typer.Exit(0 if record_delivery(impl) else 1)
