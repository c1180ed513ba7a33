"""The live adapter: Claude proposes, in the same action schema, once someone has authorised it in writing."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dojo.kit.harness.contract import Blocked, Step, Tool

if TYPE_CHECKING:
    from anthropic import Anthropic


def require_authorization(contract: Mapping[str, Any]) -> None:
    """Raise `Blocked` unless all of these hold. A missing key, or a value of another type, blocks too.

    - "run_status" is exactly "authorized".
    - "approved_by" is a str that is not blank.
    - "max_requests" and "max_tokens" are each an int of 1 or more. True is no number.
    """
    raise NotImplementedError


class LiveAdapter:
    """An adapter for one run. It never runs a tool."""

    def __init__(self, client: "Anthropic", model: str, tools: Mapping[str, Tool], contract: Mapping[str, Any]) -> None:
        """Raise `Blocked` unless `contract` authorises requests. Later changes to `contract` have no effect."""
        raise NotImplementedError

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
        raise NotImplementedError
