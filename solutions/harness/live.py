"""The live adapter, in which Claude proposes the actions. It sends no request without written authorisation."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dojo.kit.harness.adapters import proposal
from dojo.kit.harness.contract import Blocked, Observation, Step, Tool

if TYPE_CHECKING:
    from anthropic import Anthropic


def require_authorization(contract: Mapping[str, Any]) -> None:
    """Raise `Blocked` unless the contract meets all of these conditions.

    - "run_status" is exactly "authorized".
    - "approved_by" is a str that is not blank.
    - "max_requests" and "max_tokens" are each an int of 1 or more. `True` does not count as an int here.

    Also raise `Blocked` if a key is missing or its value has another type.
    """
    # region solution
    # Accept the one good value, so that a typing mistake blocks the run too.
    if contract.get("run_status") != "authorized":
        raise Blocked('run_status is not "authorized".')

    approver = contract.get("approved_by")
    if not isinstance(approver, str) or not approver.strip():
        raise Blocked("approved_by names nobody.")

    for cap in ("max_requests", "max_tokens"):
        limit = contract.get(cap)
        # isinstance would accept True, because bool is a subclass of int.
        if type(limit) is not int or limit < 1:
            raise Blocked(f"{cap} must be a whole number of 1 or more.")
    # endregion


class LiveAdapter:
    """An adapter that asks Claude for each action of one run. It never runs a tool itself."""

    def __init__(self, client: "Anthropic", model: str, tools: Mapping[str, Tool], contract: Mapping[str, Any]) -> None:
        """Raise `Blocked` unless `contract` authorises requests.

        Do not change `contract`, and let later changes to it have no effect. Adapters share nothing with each other.
        """
        # region solution
        require_authorization(contract)
        self._client = client
        self._model = model
        # Copy the caps now, so that editing the contract later cannot raise them.
        self._requests_left = contract["max_requests"]
        self._max_tokens = contract["max_tokens"]

        self._tools: list[Any] = []
        for name, tool in tools.items():
            self._tools.append({"name": name, "description": tool.description, "input_schema": tool.input_schema})

        # The conversation so far, and the ids of the tool calls in Claude's last reply.
        self._messages: list[Any] = []
        self._unanswered: list[str] = []
        # endregion

    def propose(self, instruction: str, history: Sequence[Step]) -> dict[str, Any]:
        """Make one `client.messages.create` call, and return the reply as `{"tool": ..., "arguments": ...}`.

        The request must:

        - go to `model`, offer every tool with its description and `input_schema`, and not force Claude to use one.
        - ask for no more tokens than the contract's "max_tokens".
        - show Claude the instruction and each of its earlier proposals (the tool and the arguments), together with
          the value or the error code that the proposal led to. Shorten none of these.
        - be one that the API accepts, whatever Claude replied before. It refuses a message that is empty or only
          white space, and an assistant message that ends in a thinking block.

        Count every call, including those that fail. Once the contract's "max_requests" calls have been made, raise
        `Blocked` instead of making another.

        What to return depends on the reply's stop reason:

        - For "tool_use", propose the first `tool_use` block as it is, and drop any others. Remember that the API needs
          a `tool_result` for every `tool_use` block that you send back to it. Do not answer a dropped call with the
          first call's result.
        - For "end_turn", propose the tool "finish", with the reply's text as its "message" argument.
        - For any other, such as "max_tokens", raise an exception. The harness may then call `propose` again.
        """
        # region solution
        if self._requests_left == 0:
            raise Blocked("The authorised number of requests is used up.")
        # Count the request before sending it, so that one that fails is counted too.
        self._requests_left -= 1

        # Open with the instruction, or answer Claude's last reply.
        # After a failed request the user's turn is already there, and is sent again.
        if not self._messages:
            self._messages.append({"role": "user", "content": instruction})
        elif self._messages[-1]["role"] == "assistant":
            answer = self._answer(history[-1].observation)
            self._messages.append({"role": "user", "content": answer})

        reply = self._client.messages.create(
            model=self._model, max_tokens=self._max_tokens, tools=self._tools, messages=self._messages
        )
        if reply.stop_reason not in ("tool_use", "end_turn"):
            raise RuntimeError(f"The reply stopped with {reply.stop_reason}, so it holds no complete action.")

        # Only the first call is proposed, but the next request must answer all of them.
        calls = []
        if reply.stop_reason == "tool_use":
            calls = [block for block in reply.content if block.type == "tool_use"]
        self._unanswered = [call.id for call in calls]
        if calls:
            # Keep the reply whole, because its thinking must go back exactly as it came.
            self._messages.append({"role": "assistant", "content": reply.content})
            return {"tool": calls[0].name, "arguments": calls[0].input}

        # A reply without a tool call means that Claude thinks the task is done.
        text = "".join(block.text for block in reply.content if block.type == "text")
        # The harness may refuse this finish and ask again, so keep a turn that the API will take back.
        self._messages.append({"role": "assistant", "content": text if text.strip() else "(Finished with no text.)"})
        return proposal("finish", message=text)
        # endregion

    # region solution
    def _answer(self, observation: Observation) -> str | list[dict[str, Any]]:
        """The content of the user's turn that tells Claude what its last proposal led to."""
        failed = observation.error is not None
        if failed:
            text = f"{observation.error}: {observation.message}"
        else:
            text = json.dumps(observation.value, ensure_ascii=False)

        # A "finish" that was made from plain text has no call to answer.
        if not self._unanswered:
            return text

        first, *dropped = self._unanswered
        results = [{"type": "tool_result", "tool_use_id": first, "content": text, "is_error": failed}]
        not_run = "Not run: one action per step."
        for call_id in dropped:
            results.append({"type": "tool_result", "tool_use_id": call_id, "content": not_run, "is_error": True})
        return results

    # endregion
