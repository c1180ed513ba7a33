"""Asking questions about a data file, which Claude answers by running code in a container."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from anthropic import Anthropic, APIError, NotFoundError
from anthropic.types import Message, MessageParam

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
    # region solution
    # After a pause, a command and its result are in different replies, so read them as one.
    blocks = []
    for reply in replies:
        blocks += reply.content

    commands = {}
    for block in blocks:
        if block.type == "server_tool_use":
            commands[block.id] = str(block.input.get("command", ""))

    runs = []
    for block in blocks:
        if block.type != "bash_code_execution_tool_result":
            continue
        command = commands.get(block.tool_use_id, "")
        result = block.content
        if result.type == "bash_code_execution_result":
            runs.append(Run(command, result.stdout, result.stderr, result.return_code))
        else:
            runs.append(Run(command, error=result.error_code))
    return runs
    # endregion


class Analyst:
    """A conversation about one file."""

    def __init__(self, client: Anthropic, name: str, data: bytes, *, model: str | None = None) -> None:
        """Start a conversation about a file whose bytes are `data`.

        Upload it once under `name`, either now or at the first question. `model` is passed to
        `chat`, where None means the default model.
        """
        # region solution
        self._client, self._model = client, model
        self._file_id: str | None = client.files.upload(file=(name, data)).id
        self._history: list[MessageParam] = []
        self._container: str | None = None
        # endregion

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
        # region solution
        if self._file_id is None:
            raise ValueError("This analyst is closed, and its file is deleted. Make a new one.")
        try:
            return self._converse(question)
        except NotFoundError:
            if self._container is None:
                raise
            # The history refers to files that were lost with the container, so it goes too.
            self._container, self._history = None, []
            return self._converse(question)
        # endregion

    def close(self) -> None:
        """Delete the uploaded file, which would otherwise stay stored. A second call does
        nothing. If the deletion fails, let the error reach the caller, and try again at the next call.
        """
        # region solution
        if self._file_id:
            self._client.files.delete(self._file_id)
            self._file_id = None
        # endregion

    # region solution
    def _converse(self, question: str) -> list[Message]:
        content: list[Any] = [{"type": "text", "text": question}]
        # A question that was forgotten may have left a container, but no mention of the file.
        if not (self._container and self._history):
            content.append({"type": "container_upload", "file_id": self._file_id})
        # Work on a copy, so that a question that goes wrong leaves the history as it was.
        messages: list[MessageParam] = [*self._history, {"role": "user", "content": content}]

        replies: list[Message] = []
        for _ in range(MAX_REQUESTS):
            try:
                reply = chat(self._client, messages, model=self._model, tools=[CODE_TOOL], container=self._container)
            except BaseException:  # Ctrl-C too
                self._discard_outputs(replies)
                raise
            replies.append(reply)
            # The API can write blank text, but refuses to be sent any.
            blocks = [block for block in reply.content if block.type != "text" or block.text.strip()]
            if blocks:
                messages.append({"role": "assistant", "content": blocks})
            if reply.container:
                self._container = reply.container.id
            if reply.stop_reason != "pause_turn":
                break

        has_answer = bool(blocks) and blocks[-1].type not in ("thinking", "redacted_thinking")
        if reply.stop_reason == "end_turn" and has_answer:
            self._history = messages
        return replies

    def _discard_outputs(self, replies: Sequence[Message]) -> None:
        for file_id in output_file_ids(replies):
            # In an outage this may fail too, and the caller needs the first error.
            with suppress(APIError):
                self._client.files.delete(file_id)

    # endregion
