"""Stand-ins for `messages.create`, for checks that would otherwise spend their time on very many requests.

What they answer is in no log and no trace. So try each duty on the simulator first, and use these for its long runs.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import deepcopy
from itertools import count
from typing import Any

from anthropic.resources import Messages
from anthropic.types import Message

from dojo.checking.tools import Block, call, reply_of, text
from dojo.sim import Call, Reply, Simulator


@contextmanager
def _answering_with(create: Callable[..., Any]) -> Iterator[None]:
    """The class is changed, because the learner's code may work with a copy of the client."""
    real = Messages.create
    Messages.create = create  # type: ignore[method-assign]
    try:
        yield
    finally:
        Messages.create = real  # type: ignore[method-assign]


@contextmanager
def replies_in_turn(steps: Sequence[Any]) -> Iterator[list[Message]]:
    """Answer as `sim.script(*steps)` would, for texts and calls, and then with "Done.". Gives the replies so far."""
    waiting, ids = iter(steps), count()
    replies: list[Message] = []

    def block_of(part: Any) -> Block:
        return call(f"toolu_{next(ids)}", part.name, **part.input) if isinstance(part, Call) else text(part)

    def create(_: Messages, **request: Any) -> Message:
        step = next(waiting, "Done.")
        if not isinstance(step, Reply):
            step = Reply(*step) if isinstance(step, list) else Reply(step)
        usual_stop = "tool_use" if any(isinstance(part, Call) for part in step.parts) else "end_turn"
        replies.append(reply_of(*map(block_of, step.parts), stop=step.stop or usual_stop))
        return replies[-1]

    with _answering_with(create):
        yield replies


class ReplyMemory:
    """Sends a request to `sim` only once. Its script must choose each reply by the request alone."""

    def __init__(self, sim: Simulator) -> None:
        self._clock = sim.clock
        self._known: dict[str, tuple[Message, float]] = {}

    def in_use(self) -> AbstractContextManager[None]:
        """Within the block, a repeated request gets its earlier reply, and takes as many virtual seconds."""
        real: Callable[..., Any] = Messages.create

        def create(resource: Messages, **request: Any) -> Any:
            key = repr(request)
            if key in self._known:
                reply, seconds = self._known[key]
                self._clock.advance(seconds)
                return deepcopy(reply)
            started = self._clock()
            answer = real(resource, **request)
            if isinstance(answer, Message):
                self._known[key] = (deepcopy(answer), self._clock() - started)
            return answer

        return _answering_with(create)
