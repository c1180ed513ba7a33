"""The conversation loop. Later modules extend it through its arguments, so it knows no tool by name."""

from collections.abc import Sequence
from copy import deepcopy

from anthropic import Anthropic
from anthropic.types import Message, MessageParam

from dojo.kit.chat import DEFAULT_MAX_TOKENS, add_assistant_message
from dojo.kit.history import drop_open_server_calls
from dojo.kit.models import default_model
from dojo.kit.outcome import Outcome
from dojo.kit.tools import Confirm, Dispatch, Request, Send, Tool, ToolError, Transform, send_request

from .dispatch import run_tools
from .results import error_result, results_message, tool_calls


def run_conversation(
    client: Anthropic,
    messages: list[MessageParam],
    tools: Sequence[Tool],
    *,
    system: str | None = None,
    model: str | None = None,
    max_turns: int = 10,
    max_retries: int = 2,
    confirm: Confirm | None = None,
    dispatch: Dispatch | None = None,
    transforms: Sequence[Transform] = (),
    send: Send = send_request,
) -> Outcome:
    """Carry `messages` on until the model is done or a cap is reached. Return `Outcome(ending, messages, replies)`.

    `replies` is every reply received in this run, discarded ones too. A turn is one request.

    Requests. Each is a dict of `model` (or else `default_model()`), `max_tokens` (`DEFAULT_MAX_TOKENS`), `messages`,
    and, only if there are any, `system` and the definitions of the `tools`. It goes through `transforms` in order,
    and then to `send(client, request)`. A transform may edit what it is given, at any depth, and that must not reach
    the history, the tools or the next request.

    Stop reasons. Calls are run only on `tool_use`, by `run_tools` with `dispatch` and `confirm`.
      end_turn, stop_sequence     end as "answered"
      tool_use                    answer every call, in one message, and go on
      pause_turn                  go on, with the reply as the last message
      schema_enforcement_failed   discard the reply and go on
      refusal                     end as "refused"
      max_tokens, model_context_window_exceeded, None, anything new, or tool_use without a call: end as "cut_off"

    Caps. Raise ValueError, before any request, if `max_turns` is below 1 or `max_retries` below 0.
    - If reply number `max_turns` would need another turn, end as "turn_cap" and run none of its calls.
    - A turn fails if all its results are errors, or on schema_enforcement_failed. A call that succeeds sets the
      count back to 0. When more than `max_retries` turns have failed in a row, end as "retry_cap".

    History. `messages` grows in place. A reply that you keep, the answer included, keeps every block, thinking too,
    except blank text. You may leave out a reply whose calls did not all run, or that was cut off or refused.
    You may also leave out one that ends in thinking, since the API refuses it.
    However this function is left, the API must accept `messages` with one more user message after it:
    - Every `tool_use` has its result. No message is empty or ends in a thinking or redacted_thinking block.
    - No call to a server tool is left open. `drop_open_server_calls(messages)` sees to that.
    - Errors from `send` or a transform, and KeyboardInterrupt from anywhere, pass through. Finished turns stay.
    """
    # region solution
    if max_turns < 1 or max_retries < 0:
        raise ValueError(f"max_turns must be 1 or more and max_retries 0 or more, not {max_turns} and {max_retries}.")
    base: Request = {"model": model or default_model(), "max_tokens": DEFAULT_MAX_TOKENS, "messages": messages}
    if system:
        base["system"] = system
    if tools:
        base["tools"] = [tool.definition for tool in tools]

    replies: list[Message] = []
    failures = 0
    try:
        while len(replies) < max_turns:
            reply = send(client, _transformed(base, transforms))
            replies.append(reply)
            match reply.stop_reason:
                case "end_turn" | "stop_sequence":
                    _keep(messages, reply)
                    return Outcome("answered", messages, replies)
                case "tool_use" if tool_calls(reply):
                    # With no turn left, nobody would read the results.
                    if len(replies) == max_turns:
                        break
                    _keep(messages, reply)
                    results = run_tools(reply, tools, dispatch=dispatch, confirm=confirm)
                    messages[-1] = results_message(results)
                    failures = failures + 1 if all(result.get("is_error") for result in results) else 0
                case "pause_turn":
                    _keep(messages, reply)
                case "schema_enforcement_failed":
                    failures += 1
                case "refusal":
                    return Outcome("refused", messages, replies)
                case _:
                    return Outcome("cut_off", messages, replies)
            if failures > max_retries:
                return Outcome("retry_cap", messages, replies)
        return Outcome("turn_cap", messages, replies)
    finally:
        drop_open_server_calls(messages)
    # endregion


# region solution
def _transformed(base: Request, transforms: Sequence[Transform]) -> Request:
    request = deepcopy(base)
    for transform in transforms:
        request = transform(request)
    return request


def _keep(messages: list[MessageParam], reply: Message) -> None:
    """Store the reply, and with it an error result for each of its calls, for the real results to replace.

    So the history is whole at every moment, and after an interruption it still shows what may have happened.
    """
    blocks = [block for block in reply.content if block.type != "text" or block.text.strip()]
    calls = tool_calls(reply)
    if not calls and (not blocks or blocks[-1].type in ("thinking", "redacted_thinking")):
        return
    turn: list[MessageParam] = []
    add_assistant_message(turn, blocks)
    if calls:
        unfinished = ToolError("The run stopped before this call had a result. It may or may not have taken effect.")
        turn.append(results_message([error_result(call.id, unfinished) for call in calls]))
    messages += turn


# endregion
