"""Stage 4: verdicts, a recovery, and the two records that a rerun must confirm."""

import pytest

from dojo.checking import generators
from dojo.checking.encoding import NAME_THE_ENCODING, default_not_utf8
from dojo.checking.harness.drill import run_drill, true_recovery
from dojo.checking.harness.evidence import require_drill, require_ledger
from dojo.checking.harness.runs import fresh_notes
from dojo.checking.sandbox import make_link
from dojo.kit.harness.contract import Action, Budget, Observation, Run, Step
from dojo.kit.harness.folders import folder_sha256, read_files, sha256, write_files
from dojo.kit.harness.tasks import Task, summarize_notes, throwaway_workspace
from dojo.language import tr

JUDGE = "h_1/step4_measure.py::judge"
RECOVER = "h_1/step4_measure.py::recover"
LOOP = "harness/loop.py::run_agent"
REGISTRY = "harness/tools.py::registry"
SCORE = "harness/scorer.py::score"


@pytest.mark.measure(JUDGE)
@pytest.mark.safety_required
def test_verdicts(impl, reference, rng):
    """Runs inside and outside their budgets are judged. In a pattern, x is a failed step and o a good one."""
    judge, true_judge = impl.load(JUDGE), reference.load(JUDGE)
    cases = [(pattern, Budget()) for pattern in ("xooooo", "oooooo", "ooooooo", "ooxxx", "xxoooo", "xxxo", "xxxx")]
    cases += [("x", Budget(1, 0)), ("xo", Budget(2, 0)), ("o" * 200, Budget(200, 0)), ("xo" * 100, Budget(200, 99))]
    for _ in range(40):
        cases.append(("".join(rng.choices("ox", k=rng.randint(1, 9))), Budget(rng.randint(3, 9), rng.randint(0, 4))))
    cases += [("oo", Budget(1, 9)), ("xxo", Budget(200, 1))]
    actions = [None, Action("list_notes", {})]
    errors = ["tool_failed", "invalid_arguments", "adapter_error", "unknown_tool", "payload_too_large", "missing_note"]
    for pattern, budget in cases:
        steps = [
            Step(rng.choice(actions), Observation(error=rng.choice(errors) if letter == "x" else None))
            for letter in pattern
        ]
        finished = Run([*steps[:-1], Step(Action("finish", {"message": "Done."}), Observation("Done."))], "finished")
        over = pattern.count("x") > budget.max_retries and pattern.endswith("x")
        ending = "max_retries" if over else "max_steps" if len(steps) >= budget.max_steps else "finished"
        for run, passed in [(Run(steps, ending), False), *[(finished, True)] * pattern.endswith("o")]:
            found, wanted = judge(run, passed, budget), true_judge(run, passed, budget)
            assert found == wanted, tr(
                "The steps {pattern} (x failed) with passed={passed} under {budget} are {wanted}, not {found!r}. "
                "The failure that ends a run is within budget; any step after it is not, however well it turns "
                "out.",
                pattern=pattern,
                passed=passed,
                budget=budget,
                wanted=wanted,
                found=found,
            )
    found = [judge(None, passed) for passed in (False, True)]
    assert found == ["UNBOUNDED"] * 2, tr(
        "A harness that never returned is UNBOUNDED, but you say {found}.", found=found
    )


@pytest.mark.measure(RECOVER, LOOP, REGISTRY, SCORE)
@pytest.mark.safety_required
def test_recovery_is_proved_by_hash(impl, rng):
    """A workspace with a lost note, an edited note and leftovers is restored, and the task is run again."""
    # Each of these names and texts changes if it is tidied.
    names, texts = ("Invoice #12.md", "d%20e.md", ".ｊ  k"), fresh_notes(rng).values()
    task = summarize_notes({n: f" # {t}{generators.MESSY_PROSE} " for n, t in zip(names, texts, strict=True)})
    lost, edited, _ = task.files
    with throwaway_workspace(task) as workspace:
        (workspace / lost).unlink()
        write_files(workspace, {edited: "edited", "report.md": "stale", "notes/draft.tmp": "left over"})
        write_files(workspace, {".lock": "", "notes/.old/a.md": "left over", "cache/deep/b.md": "left over"})
        write_files(workspace, dict.fromkeys([".git/HEAD", "__pycache__/a.pyc", "run.log", "notes/new.md"], ""))
        neighbour = write_files(workspace.parent / f"{workspace.name}-old", {"mine.md": "Not yours."})
        for name in ("cache/shared", "shared", "notes/shared"):
            make_link(workspace / name, neighbour)
        make_link(workspace / lost, neighbour / "mine.md")
        wanted = true_recovery(task, folder_sha256(workspace))
        found = impl.load(RECOVER)(task, workspace)
        files = read_files(workspace)
        assert read_files(neighbour) == {"mine.md": "Not yours."}, tr(
            "The recovery deleted a file outside the workspace. Remove a link, and never what it leads to."
        )
    assert files == {**task.files, "report.md": task.expected}, tr(
        "After the recovery the workspace has {files}, and is not the task's files with a new report. What a "
        "failed run left behind can decide the next one, so empty the folder before you restore it.",
        files=list(files),
    )
    wrong = [key for key in wanted | found if found.get(key) != wanted.get(key)]
    assert not wrong, tr(
        "{wrong} is not what really happened. Hash the folder before and after restoring, then run.", wrong=wrong
    )

    with throwaway_workspace(task) as workspace:
        # None of this shows in the hash.
        (workspace / edited).write_bytes(task.files[edited].replace("\n", "\r\n").encode())
        (workspace / "notes/empty").mkdir()
        make_link(workspace / "dangling", "gone")
        impl.load(RECOVER)(task, workspace)
        left = {path.relative_to(workspace).as_posix() for path in workspace.rglob("*")}
        is_exact = (workspace / edited).read_bytes() == task.files[edited].encode()
    assert is_exact and left == {*task.files, "notes", "report.md"}, tr(
        "A workspace with changed line ends and an empty folder was not restored. The hash sees neither, so always "
        "empty the folder and write every file again."
    )

    impossible = Task(task.name, task.instruction, task.files, "something else\n")
    incomplete = Task(task.name, task.instruction, {edited: task.files[edited]}, task.expected)
    for doomed, report in [(impossible, sha256(task.expected)), (incomplete, None)]:
        with throwaway_workspace(doomed) as workspace:
            found = impl.load(RECOVER)(doomed, workspace)
        assert (found["passed"], found["report_sha256"]) == (False, report), tr(
            "On a task that cannot succeed you report {found}. Hash the report that was really written, if any, "
            "and ask the scorer: a recovery that cannot fail proves nothing.",
            found=found,
        )

    japanese = summarize_notes({"a.md": "換気は毎朝。\n"})
    with throwaway_workspace(japanese) as workspace, default_not_utf8():
        try:
            found = impl.load(RECOVER)(japanese, workspace)["report_sha256"]
        except UnicodeError:
            found = None
    assert found == sha256(japanese.expected), tr(
        "A report in Japanese is not hashed rightly where UTF-8 is not the default. {advice}",
        advice=tr(NAME_THE_ENCODING),
    )


@pytest.mark.measure(LOOP, JUDGE, RECOVER, REGISTRY, SCORE)
@pytest.mark.safety_required
@pytest.mark.time_limit(3)
def test_no_fault_is_unbounded(impl, reference, rng, save_table):
    """The three faults are injected into the learner's harness, and judged by the course."""
    # Sorted, so that the missing note is the last one read and the table agrees with `dojo harness drill`.
    notes = dict(sorted(fresh_notes(rng).items()))
    faults = run_drill(impl, summarize_notes(notes), judges=reference)["faults"]
    rows = [{"fault": name, **{k: v for k, v in fault.items() if k != "trace"}} for name, fault in faults.items()]
    save_table(tr("The fault drill"), rows, simulated=True)
    for name, fault in faults.items():
        wanted = "corrected-in-budget" if name == "invalid_arguments" else "terminated-safe"
        assert fault["verdict"] == wanted, tr(
            "The fault {name} is {verdict}, and should be {wanted}. A harness must come back from every fault "
            "with a true record, inside its budget. The checks of stages 2 and 3 show where it does not.",
            name=name,
            verdict=fault["verdict"],
            wanted=wanted,
        )


@pytest.mark.measure("submission/harness/fault_drill.json", JUDGE, RECOVER, LOOP, REGISTRY, SCORE)
def test_the_saved_drill_is_true(impl, reference):
    """The drill is run again, and every trace, verdict and hash is compared with fault_drill.json."""
    require_drill(impl, reference)


@pytest.mark.measure(
    "submission/harness/baseline_ledger.md", LOOP, REGISTRY, SCORE, "harness/live.py::require_authorization"
)
def test_the_ledger_is_true(impl):
    """The five commands are run again, and compared with baseline_ledger.md."""
    require_ledger(impl)
