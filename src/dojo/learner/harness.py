"""What `dojo harness` does. Each function says whether all went well."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dojo.checking.harness import drill, ledger, log
from dojo.checking.harness.delivery import STAGES, Outcome, rehearse
from dojo.course.catalog import find_course
from dojo.course.implementation import Implementation, choose_folder
from dojo.course.stubs import starter
from dojo.course.tree import Tree, is_tree_frame
from dojo.errors import DojoError
from dojo.files import read_text, write_json, write_text
from dojo.kit.harness.folders import sha256
from dojo.kit.harness.tasks import summarize_notes
from dojo.language import current_language, tr, tr_in, tr_within, translatable
from dojo.running.time_limit import TimeLimit, TimeLimitExceeded

_SECONDS = 10
# Statuses, verdicts, endings and the names of hashes, as the evidence has them.
_WORDS = (
    *(translatable("reproduced"), translatable("corrected-in-budget"), translatable("terminated-safe")),
    *(translatable("UNBOUNDED"), translatable("finished"), translatable("max_steps"), translatable("max_retries")),
    *(translatable("before"), translatable("candidate"), translatable("after")),
    *(translatable("committed"), translatable("installed"), translatable("merged")),
)


def _named(word: object) -> str:
    """The English stays in sight, since the evidence and the lessons use it."""
    shown = tr_in(current_language(), str(word))
    return shown if shown == str(word) else f"{shown} ({word})"


@contextmanager
def _learners_code(impl: str | None, evidence: str) -> Iterator[Tree]:
    """As in a run of the module that owns the file `evidence`, only other modules' untouched files are borrowed."""
    course = find_course()
    module = course.owner_of(evidence).id
    others = frozenset(file for unit in course.units.values() if unit.id != module for file in unit.files)
    try:
        with Tree(Implementation(course, choose_folder(course, impl, Path.cwd()), others)) as tree, TimeLimit(_SECONDS):
            yield tree
    except DojoError:
        raise
    except (Exception, TimeLimitExceeded) as error:
        own = [(frame, line) for frame, line in traceback.walk_tb(error.__traceback__) if is_tree_frame(frame)]
        where = f"{course.shown(Path(own[-1][0].f_code.co_filename))}:{own[-1][1]}: " if own else ""
        what = tr("not written yet") if isinstance(error, NotImplementedError) else f"{type(error).__name__}: {error}"
        raise DojoError(
            tr(
                "{where}{what}. Nothing was recorded. For more, run: pytest exercises/{module}",
                where=where,
                what=what,
                module=module,
            )
        ) from None


def _run_command(tree: Tree, name: str) -> tuple[int, str]:
    command, course = ledger.COMMANDS[name], tree.implementation.course
    exit_code, text = command.run(tree)
    artifact = course.root / ledger.ARTIFACTS / command.artifact
    write_text(artifact, text)
    print(tr("{command}: {status}", command=name, status=_named(command.status(str(exit_code), sha256(text)))))
    print(f"  {sha256(text)}  {course.shown(artifact)}")
    return exit_code, text


def _show_stage(stage: str, outcome: Outcome) -> None:
    print(tr("{stage}: passed", stage=stage) if outcome.passed else tr("{stage}: failed", stage=stage))
    print(f"  {outcome.shown()}")
    for name, digest in outcome.hashes.items():
        print(f"  {digest}  {_named(name)}")


def _update(implementation: Implementation, file: str, change: Callable[[str], str]) -> None:
    course, path = implementation.course, implementation.folder / file
    write_text(path, change(read_text(path) if path.exists() else starter(course, file, course.lang)))
    print(tr("Recorded in {file}. The last column is yours to write.", file=course.shown(path)))


def run_one(name: str, impl: str | None) -> bool:
    if name in ledger.COMMANDS:
        with _learners_code(impl, ledger.FILE) as tree:
            exit_code, text = _run_command(tree, name)
        print(f"\n{tr_within(text, ledger.SENTENCES)}", end="")
        return exit_code == 0
    if name not in STAGES:
        raise DojoError(
            tr(
                "There is no command {name!r}. Choose from: {value}.",
                name=name,
                value=", ".join([*ledger.COMMANDS, *STAGES]),
            )
        )
    with _learners_code(impl, log.FILE) as tree:
        stage, outcome = next(found for found in rehearse(tree) if found[0] == name or not found[1].passed)
    _show_stage(stage, outcome)
    return outcome.passed


def record_ledger(impl: str | None) -> bool:
    with _learners_code(impl, ledger.FILE) as tree:
        results = {name: _run_command(tree, name) for name in ledger.COMMANDS}
    _update(tree.implementation, ledger.FILE, lambda text: ledger.updated_ledger(text, results))
    return not any(exit_code for exit_code, _ in results.values())


def record_drill(impl: str | None) -> bool:
    with _learners_code(impl, ledger.FILE) as tree:
        record = drill.run_drill(tree, summarize_notes(), judges=tree)
        course, path = tree.implementation.course, tree.implementation.folder / drill.FILE
        write_json(path, record)
    for name, fault in record["faults"].items():
        shown = fault | {key: _named(fault[key]) for key in ("verdict", "termination")}
        print(tr("{name}: {verdict} ({termination}, steps {steps}, retries {retries})", name=name, **shown))
    print(tr("recovery: verified") if record["recovery"]["verified"] else tr("recovery: failed"))
    print(tr("Recorded in {file}.", file=course.shown(path)))
    return record["recovery"]["verified"] and all(
        fault["verdict"] != "UNBOUNDED" for fault in record["faults"].values()
    )


def record_delivery(impl: str | None) -> bool:
    with _learners_code(impl, log.FILE) as tree:
        outcomes = dict(rehearse(tree))
    for stage, outcome in outcomes.items():
        _show_stage(stage, outcome)
    _update(tree.implementation, log.FILE, lambda text: log.updated_log(text, outcomes))
    return all(outcome.passed for outcome in outcomes.values())
