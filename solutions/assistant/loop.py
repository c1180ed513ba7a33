"""The conversation loop: send a request, run the tools that the model calls, and repeat.

Later modules extend the loop through its arguments, so it knows no tool by name.
"""

from collections.abc import Sequence
from copy import deepcopy

from anthropic import Anthropic
from anthropic.types import Message, MessageParam, ToolResultBlockParam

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
    """Continue the conversation in `messages` until the model is done or a cap is reached.

    Return `Outcome(ending, messages, replies)`. `ending` is one of the strings below. `replies`
    lists every reply received in this run, even one that you discard. A turn is one request and
    its reply.

    Building a request:

    1. Make a dict of "model" (`model`, or else `default_model()`), "max_tokens"
       (`DEFAULT_MAX_TOKENS`) and "messages". Add "system" (the system prompt) and "tools" (the
       definitions of `tools`) only if they are not None or empty.
    2. Pass it through `transforms` in order. Each takes a request and returns a request. It may
       edit its input at any depth, and that must not change the history, the tools or the next
       request.
    3. Get the reply from `send(client, request)`.

    What to do for each `stop_reason`:

    - "end_turn" or "stop_sequence": end as "answered".
    - "tool_use": run the calls with `run_tools`, passing `dispatch` and `confirm`. Add all the
      results in one message, and continue. Never run calls for any other stop reason.
    - "pause_turn": continue, with the reply as the last message.
    - "schema_enforcement_failed": discard the reply, and continue.
    - "refusal": end as "refused".
    - Anything else: end as "cut_off". That covers "max_tokens", "model_context_window_exceeded",
      None, a reason that you do not know, and "tool_use" in a reply that has no call.

    The caps:

    - Raise ValueError before any request if `max_turns` is below 1 or `max_retries` is below 0.
    - If reply number `max_turns` would need another turn, end as "turn_cap" and run none of its
      calls.
    - A turn fails if all its results are errors, or if it stops with "schema_enforcement_failed".
      When more than `max_retries` turns have failed in a row, end as "retry_cap". A call that
      succeeds sets the count back to 0. A pause leaves the count as it is.
    - If one turn reaches both caps, end as "turn_cap".

    The history:

    - Add to the caller's `messages` list in place, including the final answer. A reply that you
      store keeps all its blocks, including thinking, except for blank text blocks. If it has a
      call and ends in thinking, store it without any of its thinking: the API accepts all of a
      reply's thinking or none, but not a part.
    - Once a call has run, the call and its result stay in `messages`, even if the next request
      fails or Ctrl-C interrupts a later call of the same reply. Otherwise the model would make
      the call again. Give an error result to each call that was left unfinished. An interrupted
      `run_tools` returns nothing, so either pass it a `dispatch` that notes each output, or give it
      one call at a time: `reply.model_copy(update={"content": [call]})` is a reply with one call.
    - You may leave out a reply if none of its calls finished, if it was cut off or refused, or if
      it has no call and ends in thinking. A call whose tool raised an `Exception` has finished.
    - A reply may hold `tool_use` blocks although its stop reason is not "tool_use". Either store it
      with an error result for each of them, or leave it out.
    - Errors from `send` or a transform, and KeyboardInterrupt from anywhere, reach the caller.

    However the function ends, the API must accept `messages` with one more user message added:

    - Every `tool_use` block has its result.
    - No message is empty, or ends in a `thinking` or `redacted_thinking` block.
    - No call to a tool that Anthropic runs, such as web search, is left without a result. Call
      `drop_open_server_calls(messages)` to remove those.

    Every request holds the whole history and all the tools, in order, however many there are. Do
    not shorten or rewrite a message, retry a failed request, or keep anything from one run for the
    next.
    """
    # region solution
    if max_turns < 1 or max_retries < 0:
        raise ValueError(f"max_turns must be 1 or more and max_retries 0 or more, not {max_turns} and {max_retries}.")

    # base holds the caller's own list, so each request sees the history as it has grown.
    base: Request = {"model": model or default_model(), "max_tokens": DEFAULT_MAX_TOKENS, "messages": messages}
    if system:
        base["system"] = system
    if tools:
        base["tools"] = [tool.definition for tool in tools]

    replies: list[Message] = []
    failures = 0  # failed turns in a row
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
                    results = _answer_calls(messages, reply, tools, dispatch, confirm)
                    all_failed = all(result.get("is_error") for result in results)
                    failures = failures + 1 if all_failed else 0
                case "pause_turn":
                    # Anthropic paused one of its own tools. Sending the reply back resumes it.
                    _keep(messages, reply)
                case "schema_enforcement_failed":
                    failures += 1
                case "refusal":
                    return Outcome("refused", messages, replies)
                case _:
                    return Outcome("cut_off", messages, replies)
            if failures > max_retries and len(replies) < max_turns:
                return Outcome("retry_cap", messages, replies)
        return Outcome("turn_cap", messages, replies)
    finally:
        # This also runs after an exception, so the caller can always ask another question.
        drop_open_server_calls(messages)
    # endregion


# region solution
def _transformed(base: Request, transforms: Sequence[Transform]) -> Request:
    """Apply the transforms to a deep copy, so that their edits last for one request only."""
    request = deepcopy(base)
    for transform in transforms:
        request = transform(request)
    return request


def _keep(messages: list[MessageParam], reply: Message) -> None:
    """Store the reply in a form that the API will accept back, with a result for each call.

    The results are placeholders for `_answer_calls` to replace. They keep the history valid
    at every moment, even if Ctrl-C arrives while a tool is running.
    """
    # The API refuses blank text, an empty message, and a message that ends in thinking.
    blocks = [block for block in reply.content if block.type != "text" or block.text.strip()]
    calls = tool_calls(reply)
    if not calls and (not blocks or blocks[-1].type in ("thinking", "redacted_thinking")):
        return
    if calls and blocks[-1].type.endswith("thinking"):
        # The calls must stay, and the API refuses a reply that has lost only a part of its thinking.
        blocks = [block for block in blocks if not block.type.endswith("thinking")]

    turn: list[MessageParam] = []
    add_assistant_message(turn, blocks)
    if calls:
        turn.append(results_message(_placeholders(reply)))
    messages += turn


def _placeholders(reply: Message) -> list[ToolResultBlockParam]:
    unfinished = ToolError("The run stopped before this call had a result. It may or may not have taken effect.")
    return [error_result(call.id, unfinished) for call in tool_calls(reply)]


def _answer_calls(
    messages: list[MessageParam],
    reply: Message,
    tools: Sequence[Tool],
    dispatch: Dispatch | None,
    confirm: Confirm | None,
) -> list[ToolResultBlockParam]:
    """Store the reply, run its calls, and store each result as soon as it is known."""
    _keep(messages, reply)
    results = _placeholders(reply)
    for position, call in enumerate(tool_calls(reply)):
        # run_tools gets one call at a time, so an interruption cannot lose a finished result.
        one_call = reply.model_copy(update={"content": [call]})
        results[position] = run_tools(one_call, tools, dispatch=dispatch, confirm=confirm)[0]
        messages[-1] = results_message(results)
    return results


# endregion
