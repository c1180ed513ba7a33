"""Asking about a data file, which Claude works on with code in its container."""

from collections.abc import Sequence

from anthropic import Anthropic, NotFoundError
from anthropic.types import Message

from dojo.kit.chat import chat
from dojo.kit.models import CODE_EXECUTION_NAME, CODE_EXECUTION_TYPE
from dojo.kit.replies import Run

CODE_TOOL = {"type": CODE_EXECUTION_TYPE, "name": CODE_EXECUTION_NAME}
MAX_REQUESTS = 5


def read_runs(replies: Sequence[Message]) -> list[Run]:
    """A `Run` for each `bash_code_execution_tool_result` in `replies`, in order, failures included.

    `command` is in the input of the `server_tool_use` block with that id, which after a pause is in an earlier
    reply. It is empty if there is no such input. A result gives `stdout`, `stderr` and `return_code`; an error
    object gives only `error`, its `error_code`. Other tools, and calls without a result, are left out.
    """
    raise NotImplementedError


class Analyst:
    """A conversation about one file."""

    def __init__(self, client: Anthropic, name: str, data: bytes, *, model: str | None = None) -> None:
        """`data` is uploaded once, under `name`, now or at the first question. `model` is as for `chat`."""
        raise NotImplementedError

    def ask(self, question: str) -> list[Message]:
        """Ask, with `CODE_TOOL` on offer, and return every reply that the question took.

        - Until a reply has named a container, each question has a `container_upload` block beside it.
          From then on, every request passes that container's id.
        - A reply that stops with `pause_turn` is sent back as it is, up to `MAX_REQUESTS` replies in all.
        - Later questions carry the earlier ones and their replies. A question is forgotten if it raised, or if its
          last reply is empty or did not stop with `end_turn`, since that could make the history invalid.
        - If a request that names a container raises `NotFoundError`, take the container to have expired. Ask once
          more, as if this were the first question. Any other error is raised. (404 is the simulator's choice: the
          real API's error for an expired container is not documented.)
        """
        raise NotImplementedError

    def close(self) -> None:
        """Delete the upload, which would otherwise stay stored. Closing again does nothing."""
        raise NotImplementedError
