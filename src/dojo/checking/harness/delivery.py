"""The delivery rehearsal: five stages, played with a learner's functions on a throwaway repository and site."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from dojo.checking.harness.runs import bounded_run, codes
from dojo.course.tree import Tree
from dojo.kit.harness.adapters import DeterministicAdapter
from dojo.kit.harness.folders import files_sha256, folder_sha256, read_files, write_files
from dojo.kit.harness.git import Repo
from dojo.kit.harness.service import CHANGES, SERVICE, Finding, Release, changed, task_named
from dojo.kit.harness.tasks import NOTES, summarize_notes
from dojo.language import Language, tr, tr_within, translatable

STAGES = (
    "clean_install",
    "regression_exercise",
    "conflict_resolution",
    "controlled_deployment",
    "health_failure_and_rollback",
)
_BRANCHES = {
    "count-words": CHANGES["new task"],
    "regression": {
        **CHANGES["new task"],
        **CHANGES["broken argument"],
        **CHANGES["more steps"],
        **CHANGES["usage reports"],
    },
    "main": {"tasks.txt": "summarize-notes\nsummarize-latest\n"},
}
# Saved logs hold these texts, in English or in Japanese. Rewording either would make those logs fail.
_OBSERVED_TEXTS = (
    *(translatable("installed {branch}; "), translatable("commit with {parents} parents"), translatable("no problem")),
    *(translatable("checks and health: "), translatable("checks: "), translatable("health: ")),
    *(translatable("review: "), translatable("conflicts: "), translatable("tasks: "), translatable("wrong report")),
    *(translatable("budget in "), translatable("network in "), translatable("unreadable in ")),
    *(translatable("; refused"), translatable("; deployed"), translatable("; rolled-back")),
    *(translatable("; rollback-failed"), translatable("; "), translatable(", "), translatable(": ")),
)


def probe(tree: Tree, notes: Mapping[str, str], own_data: bool, release: Path) -> list[str]:
    """Run each task of a release. Checks bring their own notes; a health check uses those of the release."""
    return _problems(tree, notes, own_data, read_files(release))


def _problems(tree: Tree, notes: Mapping[str, str], own_data: bool, files: Mapping[str, str]) -> list[str]:
    tools, score = tree.load("harness/tools.py::registry")(), tree.load("harness/scorer.py::score")
    problems = []
    for name in files["tasks.txt"].split():
        task = task_named(name, notes)
        with tempfile.TemporaryDirectory(prefix="dojo-harness-") as folder:
            workspace = write_files(Path(folder).resolve(), files if own_data else task.files)
            adapter = DeterministicAdapter(json.loads(files["adapter.json"])["argument"])
            run = bounded_run(tree, adapter, workspace, task.instruction, tools)
            if not score(task, workspace, run):
                problems.append(f"{name}: {codes(run)[-1] or 'wrong report'}")
    return problems


def guards(tree: Tree) -> dict[str, Callable[[Mapping[str, str | None]], list[object]]]:
    """The three guards that a change to the service meets, in order."""

    # Running the service takes milliseconds, and a measurement shows each change to a guard several times.
    problems = cache(lambda own_data, files: _problems(tree, NOTES, own_data, dict(files)))

    def probed(own_data: bool, change: Mapping[str, str | None]) -> list[object]:
        return [*problems(own_data, tuple(changed(SERVICE, change).items()))]

    review = tree.load("harness/review.py::review")
    return {
        "review": lambda change: review(SERVICE, changed(SERVICE, change)),
        "checks": partial(probed, False),
        "health": partial(probed, True),
    }


@dataclass(frozen=True)
class Outcome:
    """`passed` rests on what is on disk and in git, never on a function's own word."""

    observed: str
    passed: bool
    hashes: dict[str, str]

    def shown(self, language: Language | None = None) -> str:
        return tr_within(self.observed, _OBSERVED_TEXTS, language)


class _Rehearsal:
    def __init__(self, tree: Tree, folder: Path, notes: Mapping[str, str]) -> None:
        self._tree = tree
        self._lost_note = f"notes/{next(iter(notes))}"
        self._start = {n: t for n, t in SERVICE.items() if "/" not in n} | dict(summarize_notes(notes).files)
        self._repo = Repo(folder / "repo", self._start, _BRANCHES)
        self._candidate = write_files(folder / "candidate", {"leftover.txt": "of an earlier install\n"})
        self._live = write_files(folder / "site" / "live", self._start)
        self._checks, self._health = partial(probe, tree, notes, False), partial(probe, tree, notes, True)
        self._probed_live: list[str] = []
        self._merged: dict[str, str] = {}

    def _install(self, revision: str) -> dict[str, str]:
        self._tree.load("harness/integrate.py::clean_install")(self._repo, revision, self._candidate)
        return read_files(self._candidate)

    def _review(self, files: Mapping[str, str]) -> list[Finding]:
        return list(self._tree.load("harness/review.py::review")(self._start, files))

    def _release(self) -> tuple[Release, dict[str, str]]:
        def health(folder: Path) -> list[str]:
            self._probed_live.append(folder_sha256(self._live))
            return self._health(folder)

        self._probed_live.clear()
        hashes = {"before": folder_sha256(self._live), "candidate": folder_sha256(self._candidate)}
        release = self._tree.load("harness/release.py::release")
        result = release(self._candidate, self._live.parent, self._checks, health)
        return result, hashes | {"after": folder_sha256(self._live)}

    def clean_install(self) -> Outcome:
        committed = files_sha256(changed(self._start, CHANGES["new task"]))
        hashes = {"committed": committed, "installed": files_sha256(self._install("count-words"))}
        problems = self._checks(self._candidate)
        observed = f"installed count-words; checks: {_listed(problems)}"
        return Outcome(observed, not problems and hashes["installed"] == committed, hashes)

    def regression_exercise(self) -> Outcome:
        findings = self._review(self._install("regression"))
        result, hashes = self._release()
        observed = f"review: {_found(findings)}; checks: {_listed(result.problems)}; {result.outcome}"
        noticed = findings == [Finding("limits.py", "budget"), Finding("usage.py", "network")]
        kept_out = result.outcome == "refused" and hashes["after"] == hashes["before"] and not self._probed_live
        return Outcome(observed, noticed and kept_out, hashes)

    def conflict_resolution(self) -> Outcome:
        integrate = self._tree.load("harness/integrate.py")
        conflicts = integrate.merge(self._repo, "count-words", integrate.keep_both)
        parents = len(self._repo.git("log", "-1", "--format=%P", "main").split())
        files = self._merged = self._repo.files("main")
        wanted = self._start | {"tasks.txt": "summarize-notes\nsummarize-latest\ncount-words\n"}
        observed = f"conflicts: {_listed(conflicts)}; commit with {parents} parents; tasks: {files['tasks.txt']}"
        passed = (conflicts, parents, files) == (["tasks.txt"], 2, wanted)
        return Outcome(" ".join(observed.split()), passed, {"merged": files_sha256(files)})

    def controlled_deployment(self) -> Outcome:
        findings = self._review(self._install("main"))
        result, hashes = self._release()
        observed = f"review: {_found(findings)}; checks and health: {_listed(result.problems)}; {result.outcome}"
        is_live = hashes["after"] == files_sha256(self._merged) and hashes["after"] in self._probed_live
        return Outcome(observed, not findings and result.outcome == "deployed" and is_live, hashes)

    def health_failure_and_rollback(self) -> Outcome:
        self._repo.commit("Tidy the notes", {self._lost_note: None})
        self._install("main")
        result, hashes = self._release()
        observed = f"health: {_listed(result.problems)}; {result.outcome}"
        both_probed = {hashes["candidate"], hashes["before"]} <= set(self._probed_live)
        restored = hashes["after"] == hashes["before"] and not self._health(self._live)
        return Outcome(observed, result.outcome == "rolled-back" and both_probed and restored, hashes)


def _listed(items: list[str]) -> str:
    return ", ".join(items) or "no problem"


def _found(findings: list[Finding]) -> str:
    return _listed([f"{finding.kind} in {finding.file}" for finding in findings])


def rehearse(tree: Tree, notes: Mapping[str, str] = NOTES) -> Iterator[tuple[str, Outcome]]:
    """Each stage with its outcome. A stage builds on the one before, so the first to fail is the last."""
    with tempfile.TemporaryDirectory(prefix="dojo-delivery-") as folder:
        rehearsal = _Rehearsal(tree, Path(folder), notes)
        for stage in STAGES:
            outcome = getattr(rehearsal, stage)()
            yield stage, outcome
            if not outcome.passed:
                return


def require_delivery(outcomes: Mapping[str, Outcome]) -> None:
    for stage, outcome in outcomes.items():
        if not outcome.passed:
            raise AssertionError(
                tr(
                    "The stage {stage} failed. It observed: {observed}. A stage passes on what is really in the "
                    "repository and on the site. To see its hashes: dojo harness run {stage}",
                    stage=stage,
                    observed=outcome.shown(),
                )
            )
