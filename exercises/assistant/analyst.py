"""Asking questions about a data file, which Claude answers by running code in a container."""

from collections.abc import Sequence

from anthropic import Anthropic, NotFoundError
from anthropic.types import Message

from dojo.kit.chat import chat
from dojo.kit.models import CODE_EXECUTION_NAME, CODE_EXECUTION_TYPE
from dojo.kit.replies import Run

from .downloads import output_file_ids

CODE_TOOL = {"type": CODE_EXECUTION_TYPE, "name": CODE_EXECUTION_NAME}
MAX_REQUESTS = 5


def read_runs(replies: Sequence[Message]) -> list[Run]:
    """Return a `Run` for each command that has a result in `replies`, in order, including those
    that failed.

    A result is a block of the type `bash_code_execution_tool_result`. Leave out other tools,
    and calls that have no result. Fill in each `Run` like this:

    - `command` comes from the input of the `server_tool_use` block whose id is the result's
      `tool_use_id`. After a pause, that block is in an earlier reply. Use an empty string if
      there is no such input.
    - If the command ran, the block's content has its `stdout`, `stderr` and `return_code`.
    - If the tool itself failed, the content is an error object. Leave those three alone, and
      set `error` to its `error_code`.
    """
    raise NotImplementedError


class Analyst:
    """A conversation about one file."""

    def __init__(self, client: Anthropic, name: str, data: bytes, *, model: str | None = None) -> None:
        """Start a conversation about a file whose bytes are `data`.

        Upload it once under `name`, either now or at the first question. `model` is passed to
        `chat`, where None means the default model.
        """
        raise NotImplementedError

    def ask(self, question: str) -> list[Message]:
        """Ask `question` with `CODE_TOOL` on offer, and return every reply that it took.

        The container:

        - Until a reply has named a container, send a `container_upload` block for the file with
          each question. From then on, pass that container's id with every request.
          `reply.container` is None in a reply that names none. Keep the id even if you forget the
          question whose reply named it.
        - If a request that names a container raises `NotFoundError`, assume that the container
          has expired. Forget the container and the history, and ask once more, as if this were
          the first question. The count towards `MAX_REQUESTS` may start again. (This 404 is the
          simulator's choice. The real API's error for an expired container is not documented.)
        - Let any other error reach the caller.
        - If a request fails or Ctrl-C interrupts it after a pause, the caller never sees the
          paused replies. So delete their `output_file_ids` from the API, or those files would
          stay stored. If one deletion fails, go on with the others. The caller gets the error
          of the request, not that of the deletion.
        - Never delete an output of a reply that you return. It is the caller's only copy.

        The history:

        - A reply that stops with `pause_turn` is not finished. Send it back as the last message
          so that Claude goes on, until there are `MAX_REQUESTS` replies in all. After a second
          pause, send both replies, each as an assistant message of its own.
        - Send earlier questions and their replies with each later question.
        - Whenever you send a reply back, leave out text blocks that are empty or only white
          space, because the API refuses them. Keep the other blocks unchanged. A paused reply
          with no blocks left is not sent back, but still counts towards `MAX_REQUESTS`.
        - Forget a question that would make the history invalid. That is one that raised an
          error, or whose last reply did not stop with `end_turn`, has no blocks left, or is
          left ending in thinking (a `thinking` or `redacted_thinking` block).

        After `close`, raise ValueError and send nothing.
        """
        raise NotImplementedError

    def close(self) -> None:
        """Delete the uploaded file, which would otherwise stay stored. A second call does
        nothing. If the deletion fails, let the error reach the caller, and try again at the next call.
        """
        raise NotImplementedError
