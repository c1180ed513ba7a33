"""Asking about a data file, which Claude works on with code in its container."""

from collections.abc import Sequence
from typing import Any

from anthropic import Anthropic, NotFoundError
from anthropic.types import Message, MessageParam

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
    # region solution
    blocks = [block for reply in replies for block in reply.content]
    commands = {block.id: str(block.input.get("command", "")) for block in blocks if block.type == "server_tool_use"}
    runs = []
    for block in blocks:
        if block.type != "bash_code_execution_tool_result":
            continue
        command, result = commands.get(block.tool_use_id, ""), block.content
        if result.type == "bash_code_execution_result":
            runs.append(Run(command, result.stdout, result.stderr, result.return_code))
        else:
            runs.append(Run(command, error=result.error_code))
    return runs
    # endregion


class Analyst:
    """A conversation about one file."""

    def __init__(self, client: Anthropic, name: str, data: bytes, *, model: str | None = None) -> None:
        """`data` is uploaded once, under `name`, now or at the first question. `model` is as for `chat`."""
        # region solution
        self._client, self._model = client, model
        self._file_id: str | None = client.files.upload(file=(name, data)).id
        self._history: list[MessageParam] = []
        self._container: str | None = None
        # endregion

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
        # region solution
        try:
            return self._converse(question)
        except NotFoundError:
            if self._container is None:
                raise
            # The history tells of files that went with the container.
            self._container, self._history = None, []
            return self._converse(question)
        # endregion

    def close(self) -> None:
        """Delete the upload, which would otherwise stay stored. Closing again does nothing."""
        # region solution
        if self._file_id:
            self._client.files.delete(self._file_id)
            self._file_id = None
        # endregion

    # region solution
    def _converse(self, question: str) -> list[Message]:
        content: list[Any] = [{"type": "text", "text": question}]
        if not (self._container and self._history):
            content.append({"type": "container_upload", "file_id": self._file_id})
        messages: list[MessageParam] = [*self._history, {"role": "user", "content": content}]
        replies = []
        for _ in range(MAX_REQUESTS):
            reply = chat(self._client, messages, model=self._model, tools=[CODE_TOOL], container=self._container)
            replies.append(reply)
            messages.append(reply.to_param())
            if reply.container:
                self._container = reply.container.id
            if reply.stop_reason != "pause_turn":
                break
        if reply.stop_reason == "end_turn" and reply.content:
            self._history = messages
        return replies

    # endregion
