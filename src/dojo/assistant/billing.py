"""Reaching the API from a command, and saying what it cost."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from anthropic import APIError

from dojo.api.connection import Connection, open_client
from dojo.api.outages import outage
from dojo.errors import DojoError
from dojo.grading.estimates import live_notice
from dojo.kit.models import default_model
from dojo.language import tr


@contextmanager
def open_api(live: bool, max_usd: float | None) -> Iterator[Connection]:
    """A connection whose failures are a line of text, with what had been spent by then."""
    with open_client(live, max_usd) as api:
        announce(api)
        try:
            yield api
        except (APIError, DojoError) as error:
            cause = outage(api.exchanges) or str(error)
            raise DojoError(f"{cause}\n{cost_line(api)}" if api.answered else cause) from None


def announce(api: Connection) -> None:
    if api.access:
        print(live_notice(api.access), file=sys.stderr, flush=True)


def cost_line(api: Connection) -> str:
    def tokens(*kinds: str) -> str:
        return f"{sum(exchange.usage.get(kind, 0) for exchange in api.answered for kind in kinds):,}"

    sent = tokens("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    written = tokens("output_tokens")
    # The reply knows better than the settings, since a script may name a model of its own.
    model = ", ".join(dict.fromkeys(str(exchange.response.get("model")) for exchange in api.answered))
    if api.access and api.access.is_free and not api.simulated:
        return tr(
            "No price on {model}: {sent} input tokens, {written} output tokens.",
            model=model,
            sent=sent,
            written=written,
        )
    figures = tr(
        "${cost:.6f} on {model}: {sent} input tokens ({cached} from the cache), {written} output tokens.",
        cost=api.cost,
        model=model or default_model(),
        sent=sent,
        cached=tokens("cache_read_input_tokens"),
        written=written,
    )
    if not api.simulated:
        return tr("Cost: {figures}", figures=figures)
    notice = tr("This is simulated: a rule-based reader replied, and nothing was billed. For Claude, add --live.")
    if api.access:
        notice = tr(
            "This is simulated: ANTHROPIC_BASE_URL names a simulator, so nothing was billed. For Claude, unset it."
        )
    return f"{tr('Simulated cost: {figures}', figures=figures)}\n{notice}"
