"""Stage 4: measure what caching saves. An honest figure may be zero, or less.

`Prices` has `input`, `output`, `cache_write_5m`, `cache_write_1h` and `cache_read`, in US dollars for a million
tokens. A model's are `model_facts(id).prices`. `with_caching` is yours.
"""

from collections.abc import Callable, Sequence

from anthropic import Anthropic
from anthropic.types import Usage

from dojo.kit.models import Prices, model_facts
from dojo.kit.tools import Request

from ..assistant.caching import with_caching


def price(usage: Usage, prices: Prices) -> float:
    """US dollars for one reply, not rounded. A count of None means 0.

    Of the tokens written, `usage.cache_creation.ephemeral_1h_input_tokens` have the one-hour price and the rest have
    the five-minute price. If `cache_creation` is None, they all have the five-minute price.
    """
    raise NotImplementedError


def compare(client: Anthropic, requests: Sequence[Request], clock: Callable[[], float]) -> dict[str, float]:
    """Send each of the unmarked `requests` twice: as it is, and through `with_caching` at its defaults.

    Return these, not rounded. Raise ValueError if there are no requests.

    - `plain_cost`, `cached_cost`: the total `price` of each set, at the prices of each request's model
    - `plain_seconds`, `cached_seconds`: the mean time that a request took, by `clock()`
    - `saved_share`: the saving as a share of `plain_cost`, so 0.25 for a quarter; negative for a loss
    """
    raise NotImplementedError
