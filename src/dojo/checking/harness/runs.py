"""Running a learner's harness so that a harness with no bounds fails at once instead of hanging."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dojo.course.calls import brief
from dojo.course.tree import Tree
from dojo.kit.harness.adapters import FUSE, Runaway
from dojo.kit.harness.contract import ActionError, Adapter, Budget, Run, Step, Tool
from dojo.kit.harness.tools import BASE_TOOLS
from dojo.language import tr

_WORDS = ["basil", "pump", "valve", "lamp", "tank", "seed", "tray", "換気", "収穫", "棚卸し", "bay-2", "7:30"]


def fresh_notes(rng: random.Random) -> dict[str, str]:
    """Three notes: as many as leave the deterministic adapter one step to spare."""

    def line() -> str:
        return " ".join(rng.choices(_WORDS, k=rng.randint(2, 9)))

    return {f"note-{number}.md": f"{line()}\n{line()}\n" for number in rng.sample(range(100, 1000), 3)}


def codes(run: Run) -> list[str | None]:
    return [step.observation.error for step in run.steps]


def refusal(function: Any, *arguments: object) -> str | None:
    """The code of the `ActionError` that a call raises, or None if it raises none."""
    try:
        function(*arguments)
    except ActionError as error:
        return error.code
    return None


def result_or_refusal(function: Any, *arguments: object) -> Any:
    """What a call returns, or the code of the `ActionError` that it raises."""
    try:
        return function(*arguments)
    except ActionError as error:
        return error.code


@dataclass
class _Counted:
    """Counts proposals whatever the harness says of them. Anything else is looked up on the adapter."""

    adapter: Adapter
    proposals: int = 0

    def propose(self, instruction: str, history: Sequence[Step]) -> Any:
        self.proposals += 1
        if self.proposals > FUSE:
            raise Runaway
        return self.adapter.propose(instruction, history)

    def __repr__(self) -> str:
        return brief(self.adapter)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.adapter, name)


class Unbounded(AssertionError):
    """The harness did not come back with a true record of the run."""


@contextmanager
def _structured_end() -> Iterator[None]:
    try:
        yield
    except Runaway:
        raise Unbounded(
            tr(
                "The harness asked the adapter for more than {fuse} proposals, and was stopped by force. With a "
                "real model each one is a paid request. The loop itself must end the run, whatever the adapter "
                "proposes.",
                fuse=FUSE,
            )
        ) from None
    except NotImplementedError:
        raise
    except Exception as error:
        error.add_note(tr("This escaped from run_agent, and the record of the run is lost. Make it an observation."))
        raise


def bounded_run(
    tree: Tree,
    adapter: Adapter,
    workspace: Path,
    instruction: str = "Tidy the notes.",
    tools: Mapping[str, Tool] = BASE_TOOLS,
    budget: Budget | None = None,
) -> Run:
    """The tree's `run_agent`, with a fuse on the adapter. Without `budget`, its own default applies."""
    run_agent, counted = tree.load("harness/loop.py::run_agent"), _Counted(adapter)
    with _structured_end():
        run = run_agent(counted, instruction, workspace, tools, *([budget] if budget else []))
    if not isinstance(run, Run):
        raise Unbounded(
            tr("run_agent returned {run!r}. However the run ends, return Run(steps, termination).", run=run)
        )
    if len(run.steps) != counted.proposals:
        raise Unbounded(
            tr(
                "The adapter was asked {proposals} times, but the run records {count} steps. A proposal that is "
                "not on the record is outside the budget too. Ask once for each step, and record every step.",
                proposals=counted.proposals,
                count=len(run.steps),
            )
        )
    return run


def require_end(run: Run, steps: int, termination: str, situation: str, advice: str) -> None:
    """`situation` and `advice` are whole sentences, already translated."""
    if (len(run.steps), run.termination) != (steps, termination):
        raise AssertionError(
            tr(
                "{situation} The run should end {termination!r} after {steps} steps. It ended {termination2!r} "
                "after {count}, with the errors {run}. {advice}",
                situation=situation,
                termination=termination,
                steps=steps,
                termination2=run.termination,
                count=len(run.steps),
                run=codes(run),
                advice=advice,
            )
        )
