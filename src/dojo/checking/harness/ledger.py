"""The baseline ledger: five commands, what they gave, and whether that is what they should give.

Rows are only ever added. A command's last row is its present result, and the rows before it are its history.
"""

import json
import platform
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from dojo.checking.harness.runs import bounded_run
from dojo.checking.harness.tables import plain, read_table, require_notes
from dojo.course.tree import Tree
from dojo.errors import DojoError
from dojo.kit.harness.adapters import DeterministicAdapter, shipped_authorization
from dojo.kit.harness.contract import Blocked, Run, Termination, Tool
from dojo.kit.harness.folders import sha256, write_files
from dojo.kit.harness.tasks import Task, count_note_words, summarize_notes, throwaway_workspace
from dojo.kit.harness.tools import BASE_TOOLS, read_note
from dojo.language import tr, translatable

FILE = "submission/harness/baseline_ledger.md"
ARTIFACTS = ".dojo/harness"
_COLUMNS = 7
# An artifact is hashed, so it stays in English. These sentences of it are translated where it is printed.
SENTENCES = (
    translatable("The scorer failed the run, which ended {termination}."),
    translatable("{passed} of {total} scorer tests passed"),
    translatable("run_status is {status}; live requests are blocked"),
    translatable("run_status is {status}; live requests are allowed"),
    translatable("The command crashed with {error}."),
)


def _evaluate(task: Task, tree: Tree) -> str:
    with throwaway_workspace(task) as workspace:
        tools = tree.load("harness/tools.py::registry")()
        run = bounded_run(tree, DeterministicAdapter(), workspace, task.instruction, tools)
        if not tree.load("harness/scorer.py::score")(task, workspace, run):
            return f"The scorer failed the run, which ended {run.termination}.\n"
        return (workspace / "report.md").read_text(encoding="utf-8")


def _test_scorer(tree: Tree) -> str:
    task = summarize_notes()
    cases: list[tuple[str | None, Termination, bool]] = [
        (task.expected, "finished", True),
        (task.expected.rstrip(), "finished", True),
        (task.expected, "max_steps", False),
        (task.expected.upper(), "finished", False),
        ("", "finished", False),
        (None, "finished", False),
    ]
    passed = 0
    for report, termination, wanted in cases:
        with throwaway_workspace(task) as workspace:
            write_files(workspace, {} if report is None else {"report.md": report})
            passed += tree.load("harness/scorer.py::score")(task, workspace, Run([], termination)) == wanted
    return f"{passed} of {len(cases)} scorer tests passed\n"


def _contract_of(tools: Mapping[str, Tool]) -> str:
    """Descriptions are left out, since their wording is the learner's."""
    contract = {name: {"parameters": dict(t.parameters), "errors": sorted(t.errors)} for name, t in tools.items()}
    return json.dumps(contract, indent=2, sort_keys=True) + "\n"


def _validate_authorization(tree: Tree) -> str:
    contract = shipped_authorization()
    try:
        tree.load("harness/live.py::require_authorization")(contract)
    except Blocked:
        return f"run_status is {contract['run_status']}; live requests are blocked\n"
    return f"run_status is {contract['run_status']}; live requests are allowed\n"


@dataclass(frozen=True)
class Command:
    artifact: str
    produce: Callable[[Tree], str]
    expected: str

    def run(self, tree: Tree) -> tuple[int, str]:
        """The exit code and the artifact's text. A crash is a result, but code that is not written is none."""
        try:
            text = self.produce(tree)
        except (NotImplementedError, SyntaxError, DojoError):
            raise
        except Exception as error:
            text = f"The command crashed with {type(error).__name__}.\n"
        return int(text != self.expected), text

    def status(self, exit_code: str, digest: str) -> str:
        return "reproduced" if (exit_code, digest) == ("0", sha256(self.expected)) else "failed"


_COUNTER = Tool("", {"note_name": "note"}, read_note, ("missing_note", "not_text"))
COMMANDS = {
    "summarize-notes": Command("summary.md", partial(_evaluate, summarize_notes()), summarize_notes().expected),
    "count-words": Command("counts.md", partial(_evaluate, count_note_words()), count_note_words().expected),
    "scorer-tests": Command("scorer-tests.txt", _test_scorer, "6 of 6 scorer tests passed\n"),
    "tool-contract": Command(
        "tool-contract.json",
        lambda tree: _contract_of(tree.load("harness/tools.py::registry")()),
        _contract_of({**BASE_TOOLS, "count_words": _COUNTER}),
    ),
    "authorization": Command(
        "authorization.txt", _validate_authorization, "run_status is blocked; live requests are blocked\n"
    ),
}
_BY_LINE = {f"dojo harness run {name}": command for name, command in COMMANDS.items()}


def _cells(name: str, exit_code: int, text: str) -> list[str]:
    command, digest = COMMANDS[name], sha256(text)
    status = command.status(str(exit_code), digest)
    return [f"`dojo harness run {name}`", str(exit_code), f"{ARTIFACTS}/{command.artifact}", digest, status]


def _latest(rows: list[list[str]], cells: list[str]) -> list[str] | None:
    """The measured cells in the last row for the same command."""
    return next(([*map(plain, row[:5])] for row in reversed(rows) if plain(row[0]) == plain(cells[0])), None)


def updated_ledger(text: str, results: Mapping[str, tuple[int, str]]) -> str:
    """`text` with a new row for each result that differs from the last one recorded."""
    table = read_table(text, FILE, _COLUMNS)
    rows = [list(row.cells) for row in table.rows]
    for row in rows:
        if command := _BY_LINE.get(plain(row[0])):
            row[4] = command.status(plain(row[1]), plain(row[3]))
    for name, result in results.items():
        cells = _cells(name, *result)
        if _latest(rows, cells) != [*map(plain, cells)]:
            rows.append([*cells, f"Python {platform.python_version()}, {platform.system()}", ""])
    return table.with_rows(rows)


def ledger_faults(tree: Tree, text: str) -> Iterator[str]:
    """Runs the five commands again. The environment is the writer's, so it is required but never compared."""
    rows = read_table(text, FILE, _COLUMNS).rows
    for row in rows:
        line, exit_code, _, digest, status, environment, _ = map(plain, row.cells)
        if line not in _BY_LINE:
            yield tr(
                "{file}:{line}: {cells} is none of the five commands, so nothing backs it. Remove it.",
                file=FILE,
                line=row.line,
                cells=row.cells[0],
            )
        elif status != (true := _BY_LINE[line].status(exit_code, digest)):
            yield tr(
                "{file}:{line} is marked {status!r}, but its exit code and hash make it {true!r}.",
                file=FILE,
                line=row.line,
                status=status,
                true=true,
            )
        if not re.search(r"3\.\d+", environment):
            yield tr(
                "{file}:{line} names no Python version, so a later difference could not be explained.",
                file=FILE,
                line=row.line,
            )
    for name, command in COMMANDS.items():
        cells = _cells(name, *command.run(tree))
        if _latest([row.cells for row in rows], cells) != [*map(plain, cells)]:
            yield tr(
                "{file} does not end with what {cells} gives now. Record it with: dojo harness ledger",
                file=FILE,
                cells=cells[0],
            )


def require_observations(text: str) -> None:
    advice = translatable("{where}: write what you observed in the last column, in at least {min_words} words.")
    require_notes(read_table(text, FILE, _COLUMNS), FILE, advice)
