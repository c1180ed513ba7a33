"""The end of a module run: the five stages, any measurements, and the next thing to do."""

import shlex
from collections.abc import Sequence

from dojo.course.catalog import Course, Unit
from dojo.course.checks import STAGES
from dojo.course.labels import labels_of
from dojo.language import localized, tr
from dojo.running.results import Result, Table, next_to_fix
from dojo.terminal import columns, paragraph, wrapped


def module_summary(
    course: Course, modules: Sequence[Unit], results: Sequence[Result], options: Sequence[str] = ()
) -> list[str]:
    lines = []
    for module in modules:
        own = [result for result in results if result.module == module.id]
        for table in (table for result in own for table in result.tables):
            lines += [*measurements(table, module), ""]
        lines += [f"{module.id}  {localized(module.title)}", *stage_rows(own), ""]
    if borrowed := sorted({file for result in results for file in result.borrowed}):
        lines += [tr("Borrowed from solutions/: {files}", files=", ".join(borrowed)), ""]
    if result := next_to_fix(results):
        return lines + next_step(result, options)
    if not results:
        return [*lines, tr("There are no checks here. To restore the course's files, run: dojo update")]
    if not all(result.passed for result in results):
        return [*lines, tr("Nothing failed, but some checks were not run.")]
    return [*lines, *comparison(modules[-1]), _what_follows(course, modules[-1])]


def comparison(module: Unit) -> list[str]:
    """For a module that is done: where the model answers are, and what to learn from them."""
    if not module.compare:
        return []
    built = [file for file in module.files if not file.startswith(f"{module.id}/")]
    files = ", ".join(f"solutions/{file}" for file in [f"{module.id}/", *built])
    heading = tr("Now compare your work with {files}", files=files)
    return [*paragraph(heading, rest="  "), *wrapped(localized(module.compare).strip()), ""]


def stage_rows(results: Sequence[Result]) -> list[str]:
    rows = []
    for number, stage in enumerate(STAGES, 1):
        outcomes = [result.outcome for result in results if result.stage == stage]
        unfinished = set(outcomes) - {"passed"}
        states = {"": tr("done"), "not_run": tr("not run")}
        states["todo"] = tr("in progress") if "passed" in outcomes else tr("to do")
        state = states.get("".join(unfinished), "") if outcomes else ""
        # A 0 for a stage that `-k` left out would look like lost work.
        passed = "-" if set(outcomes) == {"not_run"} else outcomes.count("passed")
        rows.append([f"{number} {tr(stage)}", f"{passed}/{len(outcomes)}", state])
    return columns(rows)


def measurements(table: Table, unit: Unit) -> list[str]:
    title = f"{table['title']} ({tr('simulated')})" if table["simulated"] else table["title"]
    labels = labels_of(unit)
    cells = [[" ".join(labels.cell(*item).splitlines()) for item in row.items()] for row in table["rows"]]
    headings = zip(*map(labels.heading, table["rows"][0]), strict=True) if cells else ()
    return [title, *columns([*filter(any, headings), *cells])]


def next_step(result: Result, options: Sequence[str] = ()) -> list[str]:
    """`options` are those that the command to rerun the check must repeat."""
    lines = [tr("Next: {location}", location=result.location or result.id), *wrapped(result.message or "")]
    if result.outcome == "failed":
        lines += [f"    {line}" for line in result.details]
        lines.append("  " + tr("Rerun it alone: {command}", command=rerun_command(result, options)))
    return [*lines, "  " + tr("Stuck? dojo hint {module}", module=result.module)]


def rerun_command(result: Result, options: Sequence[str] = ()) -> str:
    is_of_gate = result.id.startswith("gates/")
    selection = ["gates", f"--gate={result.module}", "-k", result.id.rpartition("::")[2]] if is_of_gate else [result.id]
    return shlex.join(["pytest", *selection, *options, *["--show-api"] * bool(result.traces)])


def transcripts(results: Sequence[Result]) -> list[str]:
    """The check to fix next comes last, so that it is still on the screen."""
    failing = next_to_fix(results)
    lines = []
    for result in sorted(results, key=lambda result: result is failing):
        if result.transcript:
            lines += [result.id, *(f"  {line}".rstrip() for line in result.transcript)]
    return lines or [tr("These checks sent no request."), ""]


def _what_follows(course: Course, module: Unit) -> str:
    gates = filter(None, [course.chosen_gate, *course.gates.values()])
    gate = next((gate for gate in gates if module.id in gate.modules), None)
    order = [unit.id for unit in course.modules_for(gate)]
    if following := order[order.index(module.id) + 1 :]:
        return tr("All done. Next: pytest exercises/{module}", module=following[0])
    if gate:
        return tr("All done. Next: pytest gates --gate={gate}", gate=gate.id)
    return tr("All done.")
