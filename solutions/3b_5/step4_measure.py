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
    # region solution
    written_1h = usage.cache_creation.ephemeral_1h_input_tokens if usage.cache_creation else 0
    written_5m = (usage.cache_creation_input_tokens or 0) - written_1h
    # The counts do not overlap: input_tokens is only what was neither read nor written.
    return (
        usage.input_tokens * prices.input
        + written_5m * prices.cache_write_5m
        + written_1h * prices.cache_write_1h
        + (usage.cache_read_input_tokens or 0) * prices.cache_read
        + usage.output_tokens * prices.output
    ) / 1_000_000
    # endregion


def compare(client: Anthropic, requests: Sequence[Request], clock: Callable[[], float]) -> dict[str, float]:
    """Send each of the unmarked `requests` twice: as it is, and through `with_caching` at its defaults.

    Return these, not rounded. Raise ValueError if there are no requests.

    - `plain_cost`, `cached_cost`: the total `price` of each set, at the prices of each request's model
    - `plain_seconds`, `cached_seconds`: the mean time that a request took, by `clock()`
    - `saved_share`: the saving as a share of `plain_cost`, so 0.25 for a quarter; negative for a loss
    """
    # region solution
    if not requests:
        raise ValueError("A comparison needs at least one request.")
    figures = {}
    for name, batch in {"plain": requests, "cached": [with_caching(request) for request in requests]}.items():
        started = clock()
        figures[f"{name}_cost"] = sum(
            price(client.messages.create(**request).usage, model_facts(request["model"]).prices) for request in batch
        )
        figures[f"{name}_seconds"] = (clock() - started) / len(batch)
    return figures | {"saved_share": 1 - figures["cached_cost"] / figures["plain_cost"]}
    # endregion
