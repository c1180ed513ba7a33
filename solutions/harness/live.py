"""The live adapter: Claude proposes, in the same action schema, once someone has authorised it in writing."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dojo.kit.harness.adapters import proposal
from dojo.kit.harness.contract import Blocked, Observation, Step, Tool

if TYPE_CHECKING:
    from anthropic import Anthropic


def require_authorization(contract: Mapping[str, Any]) -> None:
    """Raise `Blocked` unless all of these hold. A missing key, or a value of another type, blocks too.

    - "run_status" is exactly "authorized".
    - "approved_by" is a str that is not blank.
    - "max_requests" and "max_tokens" are each an int of 1 or more. True is no number.
    """
    # region solution
    if contract.get("run_status") != "authorized":
        raise Blocked('run_status is not "authorized".')
    approver = contract.get("approved_by")
    if not isinstance(approver, str) or not approver.strip():
        raise Blocked("approved_by names nobody.")
    for cap in ("max_requests", "max_tokens"):
        if type(contract.get(cap)) is not int or contract[cap] < 1:
            raise Blocked(f"{cap} must be a whole number of 1 or more.")
    # endregion


class LiveAdapter:
    """An adapter for one run. It never runs a tool."""

    def __init__(self, client: "Anthropic", model: str, tools: Mapping[str, Tool], contract: Mapping[str, Any]) -> None:
        """Raise `Blocked` unless `contract` authorises requests. Later changes to `contract` have no effect."""
        # region solution
        require_authorization(contract)
        self._client = client
        self._requests_left = contract["max_requests"]
        self._settings: dict[str, Any] = {
            "model": model,
            "max_tokens": contract["max_tokens"],
            "tools": [
                {"name": name, "description": tool.description, "input_schema": tool.input_schema}
                for name, tool in tools.items()
            ],
        }
        self._messages: list[Any] = []
        self._unanswered: list[str] = []
        # endregion

    def propose(self, instruction: str, history: Sequence[Step]) -> dict[str, Any]:
        """Make one `client.messages.create` call, and return the reply as `{"tool": ..., "arguments": ...}`.

        The request offers every tool with its description and `input_schema`, and forces none. It asks for no more
        than the contract's "max_tokens". It shows Claude the instruction, each of its proposals (tool and arguments)
        and what that led to: the value, or the error code. After "max_requests" calls, failed ones included, raise
        `Blocked` instead.

        - Stop reason "tool_use": propose the first `tool_use` block as it is. Drop any others, but remember that the
          API wants a `tool_result` for every `tool_use` that you send back.
        - "end_turn": propose "finish", with the reply's text as its "message".
        - Any other, such as a reply cut off by "max_tokens": raise an exception. The harness may then ask again.
        """
        # region solution
        if self._requests_left == 0:
            raise Blocked("The authorised number of requests is used up.")
        self._requests_left -= 1
        if not self._messages:
            self._messages.append({"role": "user", "content": instruction})
        elif self._messages[-1]["role"] == "assistant":
            self._messages.append({"role": "user", "content": self._answer(history[-1].observation)})

        reply = self._client.messages.create(**self._settings, messages=self._messages)
        if reply.stop_reason not in ("tool_use", "end_turn"):
            raise RuntimeError(f"The reply stopped with {reply.stop_reason}, so it holds no complete action.")
        if reply.content:
            self._messages.append({"role": "assistant", "content": reply.content})
        calls = [block for block in reply.content if block.type == "tool_use"]
        self._unanswered = [call.id for call in calls]
        if calls:
            return {"tool": calls[0].name, "arguments": calls[0].input}
        return proposal("finish", message="".join(block.text for block in reply.content if block.type == "text"))
        # endregion

    # region solution
    def _answer(self, observation: Observation) -> str | list[dict[str, Any]]:
        failed = observation.error is not None
        value = json.dumps(observation.value, ensure_ascii=False)
        text = f"{observation.error}: {observation.message}" if failed else value
        if not self._unanswered:
            return text
        first, *dropped = self._unanswered
        results = [(first, text, failed), *((call, "Not run: one action per step.", True) for call in dropped)]
        return [
            {"type": "tool_result", "tool_use_id": call, "content": content, "is_error": is_error}
            for call, content, is_error in results
        ]

    # endregion
