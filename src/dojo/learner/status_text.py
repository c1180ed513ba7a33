"""What `dojo status` prints."""

from dojo.course.checks import STAGES
from dojo.grading.report import points_line
from dojo.language import localized, tr
from dojo.learner.status import GateStanding, Standing, Tally, UnitStanding
from dojo.terminal import columns


def status_lines(standing: Standing) -> list[str]:
    header = ["", *(tr(stage) for stage in STAGES), ""]
    lines = [*columns([header, *(_module_row(module) for module in standing.modules)], indent=""), ""]
    lines += columns(
        [[f"{gate.unit.id}  {localized(gate.unit.title)}", gate_state(gate)] for gate in standing.gates], ""
    )
    if any(module.stale for module in standing.modules) or any(map(_is_stale, standing.gates)):
        lines += ["", "* " + tr("The files have changed since this result. Run the checks again.")]
    for gate in standing.gates:
        if gate.borrowed:
            lines += ["", borrowed_note(gate), *(f"  {file}" for file in gate.borrowed)]
    for note in due_notes(standing):
        lines += ["", note]
    return [*lines, "", next_command(standing)]


def _module_row(module: UnitStanding) -> list[str]:
    cells = [_fraction(module.tally(stage)) for stage in STAGES]
    return [f"{module.unit.id:4}  {localized(module.unit.title)}", *cells, module_state(module)]


def _fraction(tally: Tally) -> str:
    return f"{tally.passed}/{tally.total}" + "*" * tally.stale


def module_state(module: UnitStanding) -> str:
    if module.tally().done:
        return tr("done")
    if failing := sum(result.outcome == "failed" for result in module.results):
        return tr("{n} failing", n=failing)
    return "" if module.started else tr("not run")


def _is_stale(gate: GateStanding) -> bool:
    return gate.verdict.stale if gate.verdict else bool(gate.stale)


def gate_state(gate: GateStanding) -> str:
    """The last run, and an earlier pass that it does not show."""
    states = [_last_run(gate)] if gate.verdict or gate.started else []
    if (earned := gate.last_pass) and not (gate.verdict and gate.verdict.report["verdict"] == earned.verdict):
        verdict = tr(earned.verdict)
        states.append(tr("{verdict} on {date}", verdict=verdict, date=earned.date))
    return "; ".join(states) or tr("not taken")


def _last_run(gate: GateStanding) -> str:
    if gate.verdict:
        report = gate.verdict.report
        state = f"{tr(report['verdict'])}  {points_line(report)}" + "*" * _is_stale(gate)
        pending = ", ".join(tr(step) for step in report["pending"])
        return f"{state}  ({tr('Pending')}: {pending})" if report["verdict"] == "provisional" else state
    return tr("{fraction} of its own checks passed", fraction=_fraction(gate.tally()))


def borrowed_note(gate: GateStanding) -> str:
    return tr("Your modules borrowed these files. Gate {gate} will not, so write them first:", gate=gate.unit.id)


def due_notes(standing: Standing) -> list[str]:
    return [gate.last_pass.due for gate in standing.gates if gate.last_pass and gate.last_pass.due]


def next_command(standing: Standing) -> str:
    """The module in hand, else the gate whose modules are done, else the first module that is not."""
    unfinished = [module.unit.id for module in standing.modules if not module.tally().done]
    if standing.last_unit in unfinished:
        return _next(f"pytest exercises/{standing.last_unit}")
    for gate in standing.gates:
        cleared = gate.last_pass or (gate.verdict and gate.verdict.report["verdict"] != "failed")
        if not cleared and not set(gate.unit.modules) & set(unfinished):
            return _next(f"pytest gates --gate={gate.unit.id}")
    if unfinished:
        return _next(f"pytest exercises/{unfinished[0]}")
    for gate in standing.gates:
        verdicts = {gate.last_pass and gate.last_pass.verdict, gate.verdict and gate.verdict.report["verdict"]}
        if "passed" not in verdicts:
            return tr(
                "Gate {gate} is still provisional. To see what is left: pytest gates --gate={gate}", gate=gate.unit.id
            )
    return tr("All done.")


def _next(command: str) -> str:
    return tr("Next: {location}", location=command)
