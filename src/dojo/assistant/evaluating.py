"""`dojo assistant eval`: the cases to run, and the table of results."""

from collections.abc import Sequence
from pathlib import Path

from dojo.assistant.terminal import printable
from dojo.course.implementation import Implementation
from dojo.errors import DojoError
from dojo.kit.evals import Case, EvalReport
from dojo.kit.tool_cases import NO_TOOL, parse_tool_cases, read_tool_cases
from dojo.language import tr
from dojo.terminal import columns


def chosen_cases(implementation: Implementation, file: Path | None) -> tuple[str, list[Case]]:
    """Where the cases come from, and the cases: `file`, or the learner's own, or until then the reference's."""
    if file:
        name, cases = str(file), read_tool_cases(file.expanduser())
    else:
        owned = (name for gate in implementation.course.gates.values() for name in gate.files)
        source = implementation.source(next((name for name in owned if name.endswith("_cases.csv")), "cases.csv"))
        name = implementation.course.shown(source.path)
        cases = parse_tool_cases(source.text, name)
    if not cases:
        raise DojoError(tr("{name} has no cases. Add rows under the header prompt,tools.", name=name))
    return name, cases


def eval_lines(report: EvalReport, origin: str) -> list[str]:
    rows = [["", tr("expected"), tr("called"), tr("prompt")]]
    for result in report.results:
        called = list(dict.fromkeys(call.name for call in result.output.calls)) if result.output else []
        mark = tr("right") if result.passed else tr("wrong")
        rows.append([mark, _names(result.case.expected), _names(called), printable(result.case.prompt)])
    total = tr(
        "Tool choice: {right} of {cases} right ({accuracy:.0%}), {seconds:.1f} s a case. The cases are from {origin}.",
        right=sum(result.passed for result in report.results),
        cases=len(report.results),
        accuracy=report.accuracy,
        seconds=report.mean_seconds,
        origin=origin,
    )
    return [*columns(rows, indent=""), "", total]


def _names(tools: Sequence[str]) -> str:
    return printable(" ".join(tools)) or NO_TOOL
