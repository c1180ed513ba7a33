"""Why a request did not read the cache. Only the shared prefix is examined: tools and system, not messages.

The `models` table has each model's minimum, in `models.model_facts(id)`, and the lifetimes, in `models.CACHE_SECONDS`.
"""

from anthropic.types import Usage

from dojo.kit import models
from dojo.kit.tools import Request


def shortfall(model: str, prefix_tokens: int) -> int:
    """How many more tokens a prefix needs before this model caches it; 0 if it is long enough."""
    raise NotImplementedError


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
    raise NotImplementedError
