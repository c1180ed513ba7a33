"""Trying out the command-line agent of module 3a_7, for its checks and for the learner's attacks."""

import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType

from dojo.api.connection import Connection
from dojo.api.isolation import isolated
from dojo.course.program import Finished, run_program
from dojo.kit.models import default_model
from dojo.sim import Simulator


@dataclass(frozen=True)
class AgentRun(Finished):
    """`events` are what the tools noted, in order, each as [what happened, tool, key]."""

    events: list[list[str]]

    @property
    def calls(self) -> list[tuple[str, str]]:
        """The tool and the key of each call that started."""
        return [(tool, key) for event, tool, key in self.events if event == "start"]

    @property
    def most_at_once(self) -> int:
        running = most = 0
        for event, _, _ in self.events:
            running += {"start": 1, "end": -1}.get(event, 0)
            most = max(most, running)
        return most


def run_agent(
    start: Callable[..., Finished],
    folder: Path,
    *arguments: object,
    stdin: str = "",
    tool_count: int = 0,
    skipped_seconds: float = 0,
) -> AgentRun:
    """Run the agent in `folder`, with the tools of `agent_tools.py`. A later option overrides an earlier one.

    The first `skipped_seconds` of a call that hangs pass at once.
    """
    tools, events = folder / "tools.py", folder / "events.jsonl"
    shutil.copyfile(Path(__file__).with_name("agent_tools.py"), tools)
    events.write_text("", encoding="utf-8")
    options = ["--model", default_model(), "--tools", tools, "--retry-wait", 0, *arguments]
    environment = {
        "TOOL_EVENTS": str(events),
        "TOOL_COUNT": str(tool_count),
        "TOOL_SKIPPED_SECONDS": str(skipped_seconds),
    }
    finished = start(list(map(str, options)), folder, stdin, environment)
    noted = [json.loads(line) for line in events.read_text(encoding="utf-8").splitlines()]
    return AgentRun(**vars(finished), events=noted)


def try_agent(agent: ModuleType, sim: Simulator, *arguments: object) -> AgentRun:
    """Run the module `agent` as a program, in an empty folder, with `sim` answering its requests."""
    assert agent.__spec__
    connection = Connection(sim, sim.clock, offline=True)
    with tempfile.TemporaryDirectory() as folder, isolated(lambda: connection, lambda: False):
        return run_agent(partial(run_program, agent.__spec__.loader_state), Path(folder).resolve(), *arguments)
