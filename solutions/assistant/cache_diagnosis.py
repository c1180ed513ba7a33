"""Why a request did not read the cache. Only the shared prefix is examined: tools and system, not messages.

The `models` table has each model's minimum, in `models.model_facts(id)`, and the lifetimes, in `models.CACHE_SECONDS`.
"""

from typing import Any

from anthropic.types import Usage

from dojo.kit import models
from dojo.kit.tools import Request


def shortfall(model: str, prefix_tokens: int) -> int:
    """How many more tokens a prefix needs before this model caches it; 0 if it is long enough."""
    # region solution
    return max(0, models.model_facts(model).min_cache_tokens - prefix_tokens)
    # endregion


def diagnose(previous: Request | None, request: Request, usage: Usage, seconds_between: float = 0) -> str:
    """What the cache did for `request`, whose reply had `usage`. `previous` was sent `seconds_between` earlier.

    Each request has either no marker, or markers of one lifetime on its last tool and last system block, where it
    has those. A marker without `ttl` means 5m, and a count of None means 0. Return the first of these that holds:

    - `no_breakpoint`: `request` has no marker
    - `too_short`: nothing was read or written, so the prefix is under the minimum. This is no miss: no retry helps
    - `hit`: nothing was written
    - `cold`: there is no previous request, or it had no marker
    - `model_changed`, `tools_changed`, `system_changed`: that part differs in any way but its markers
    - `expired`: the lifetime of the previous request's markers, or more, has passed
    - `unexplained`: something else, such as citations being switched on

    Neither request is changed.
    """
    # region solution
    if not _marker(request):
        return "no_breakpoint"
    if not usage.cache_creation_input_tokens:
        return "hit" if usage.cache_read_input_tokens else "too_short"
    if previous is None or not (marker := _marker(previous)):
        return "cold"
    if previous["model"] != request["model"]:
        return "model_changed"
    # In the order of the prompt: the first change spoils all that follows it.
    for part in ("tools", "system"):
        if _unmarked(previous, part) != _unmarked(request, part):
            return f"{part}_changed"
    return "expired" if seconds_between >= models.CACHE_SECONDS[marker.get("ttl", "5m")] else "unexplained"
    # endregion


# region solution
def _marker(request: Request) -> dict[str, str] | None:
    blocks = [*(request.get("tools") or ()), *(request.get("system") or ())]
    return next(
        (block["cache_control"] for block in blocks if isinstance(block, dict) and "cache_control" in block), None
    )


def _unmarked(request: Request, part: str) -> list[dict[str, Any]]:
    return [{key: value for key, value in block.items() if key != "cache_control"} for block in request.get(part) or ()]


# endregion
