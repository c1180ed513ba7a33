"""Rules about thinking: its settings, and the blocks that are sent back."""

from collections import defaultdict

from dojo.kit.models import MIN_THINKING_BUDGET
from dojo.language import tr, translatable
from dojo.sim.errors import ApiError
from dojo.sim.request import Request
from dojo.sim.signatures import THINKING_TYPES, Prefix, Signed, read_signature, text_digest

_REPLAY = translatable("Replay each reply whole and unchanged, for example with `reply.to_param()`.")


def check_settings(request: Request) -> None:
    model, kind, effort = request.model, request.thinking["type"], request.effort
    if kind not in model.thinking_types:
        problem = "adaptive thinking is not supported on this model"
        if kind != "adaptive":
            problem = f'"thinking.type.{kind}" is not supported for this model.'
        raise ApiError(
            problem,
            tr(
                "For `thinking.type`, {id} takes only: {thinking_types}.",
                id=model.id,
                thinking_types=", ".join(model.thinking_types),
            ),
        )
    if effort and effort not in model.efforts:
        raise ApiError(
            f"output_config.effort: This model does not support effort level '{effort}'.",
            tr("{id} takes {efforts}.", id=model.id, efforts=", ".join(model.efforts))
            if model.efforts
            else tr("{id} takes no effort setting.", id=model.id),
        )
    if not request.thinks and effort in model.efforts_needing_thinking:
        raise ApiError(
            f"output_config.effort: '{effort}' is not supported when thinking is off",
            tr("Turn thinking on, or use the effort high or lower."),
        )
    if kind != "enabled":
        return
    budget = request.thinking["budget_tokens"]
    if budget < MIN_THINKING_BUDGET:
        raise ApiError(
            f"thinking.enabled.budget_tokens: Input should be greater than or equal to {MIN_THINKING_BUDGET}",
            tr(
                "The smallest thinking budget is {min_thinking_budget} tokens.", min_thinking_budget=MIN_THINKING_BUDGET
            ),
        )
    if budget >= request.fields.get("max_tokens", budget + 1) and "interleaved-thinking" not in request.betas:
        raise ApiError(
            "`max_tokens` must be greater than `thinking.budget_tokens`.",
            tr("Thinking is spent out of `max_tokens`, so that must cover the budget and the answer."),
        )


def check_replay(request: Request) -> None:
    blocks = request.find(*THINKING_TYPES)
    if not blocks:
        return
    latest_turn = [turn for turn in request.turns if turn.role == "assistant"][-1]
    latest = {placed.path for placed in latest_turn.content}
    signed: dict[str, Signed] = {}
    for path, _, block, _ in blocks:
        record = read_signature(block)
        if record and record.text != text_digest(block) and path in latest:
            raise _modified(path)
        if record is None or record.text != text_digest(block):
            key = "signature" if block["type"] == "thinking" else "data"
            raise ApiError(
                f"{path}: Invalid `{key}` in `{block['type']}` block",
                tr("This block was altered. {replay}", replay=tr(_REPLAY)),
            )
        signed[path] = record
    by_reply = defaultdict(list)
    for path in signed:
        if path in latest:
            by_reply[signed[path].reply].append(path)
    for paths in by_reply.values():
        if [signed[path].position for path in paths] != list(range(signed[paths[0]].total)):
            raise _modified(paths[0])
    for turn in request.turns:
        if turn.content and turn.content[-1].block["type"] == "thinking":
            raise ApiError(
                f"{turn.path}: The final block in an assistant message cannot be `thinking`.",
                tr(
                    "This reply has nothing after its thinking: it was cut off, or its other blocks were "
                    "dropped. Keep such a reply out of the history."
                ),
            )
    if request.model.prefix_check:
        _check_prefix(request, signed)


def _modified(path: str) -> ApiError:
    return ApiError(
        f"{path}: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified. "
        "These blocks must remain as they were in the original response.",
        tr("A thinking block was edited, moved or left out; redacted ones count too. {replay}", replay=tr(_REPLAY)),
    )


def _check_prefix(request: Request, signed: dict[str, Signed]) -> None:
    prefix = Prefix(request)
    for path, role, block, _ in request.content:
        record = signed.get(path)
        # Another model's block is dropped unread, so nothing binds it.
        if record and record.model == request.model.id and (cause := _difference(record, prefix)):
            raise ApiError(
                f"{path}: Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
                tr(
                    "On {id} a thinking block is valid only after exactly what came before it. {cause}",
                    id=request.model.id,
                    cause=cause,
                ),
            )
        prefix.add(role, block)


def _difference(record: Signed, prefix: Prefix) -> str | None:
    if record.tools != prefix.tools:
        return tr('`tools` has changed since. Keep it the same; to stop calls, send tool_choice {{"type": "none"}}.')
    if record.system != prefix.system:
        return tr("`system` has changed since. Keep it the same, and put what changes in the newest user message.")
    if record.messages != prefix.messages:
        return tr("An earlier message was changed or removed. Only append to the history, or drop all thinking blocks.")
    if record.previous and prefix.last_thinking and record.previous != prefix.last_thinking:
        return tr(
            "A thinking block before this one is missing. Leave out the oldest, the newest or all, but none between."
        )
    return None
