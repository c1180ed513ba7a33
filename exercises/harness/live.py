"""The live adapter, in which Claude proposes the actions. It sends no request without written authorisation."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dojo.kit.harness.contract import Blocked, Step, Tool

if TYPE_CHECKING:
    from anthropic import Anthropic


def require_authorization(contract: Mapping[str, Any]) -> None:
    """Raise `Blocked` unless the contract meets all of these conditions.

    - "run_status" is exactly "authorized".
    - "approved_by" is a str that is not blank.
    - "max_requests" and "max_tokens" are each an int of 1 or more. `True` does not count as an int here.

    Also raise `Blocked` if a key is missing or its value has another type.
    """
    raise NotImplementedError


class LiveAdapter:
    """An adapter that asks Claude for each action of one run. It never runs a tool itself."""

    def __init__(self, client: "Anthropic", model: str, tools: Mapping[str, Tool], contract: Mapping[str, Any]) -> None:
        """Raise `Blocked` unless `contract` authorises requests.

        Do not change `contract`, and let later changes to it have no effect. Adapters share nothing with each other.
        """
        raise NotImplementedError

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
        raise NotImplementedError
