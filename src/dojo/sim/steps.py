"""The queue of scripted steps."""

from collections import deque
from collections.abc import Sequence

from dojo.sim.request import Request
from dojo.sim.script import Fault, Forever, Read, Reply, Step


class Steps:
    def __init__(self) -> None:
        self.waiting: deque[Step] = deque()

    def add(self, step: Step) -> None:
        if isinstance(step, Fault):
            self.waiting.extend([step] * step.times)
        else:
            # Converting now reports a slip in the check at the line that made it.
            self.waiting.append(step if isinstance(step, Forever) or callable(step) else _as_reply(step))

    def next(self, request: Request) -> Reply | Fault:
        """The answer to a request for a message."""
        step: Step | None = self._head()
        if step is None or (isinstance(step, Fault) and step.path != Fault.path):
            return Reply(Read())
        self._drop_head()
        while callable(step) or isinstance(step, Forever):
            step = step.step if isinstance(step, Forever) else step(request)
        return step if isinstance(step, Fault) else _as_reply(Read() if step is None else step)

    def fault_for(self, path: str) -> Fault | None:
        """The fault that waits for another endpoint, if it is next."""
        step = self._head()
        if isinstance(step, Fault) and step.path != Fault.path and path.startswith(step.path):
            self._drop_head()
            return step
        return None

    def _head(self) -> Step | None:
        step = self.waiting[0] if self.waiting else None
        return step.step if isinstance(step, Forever) else step

    def _drop_head(self) -> None:
        if not isinstance(self.waiting[0], Forever):
            self.waiting.popleft()


def _as_reply(step: Step) -> Reply:
    if isinstance(step, Reply):
        return step
    parts = step if isinstance(step, Sequence) and not isinstance(step, str) else [step]
    return Reply(*parts)
