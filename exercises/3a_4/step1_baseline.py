"""Stage 1: watch a long argument arrive, and time the silence before it."""

from collections.abc import Callable, Sequence

from anthropic import Anthropic

from dojo.kit.streams import Arrival
from dojo.kit.tools import Request


def record_arrivals(client: Anthropic, request: Request, clock: Callable[[], float]) -> list[Arrival]:
    """Send `request` once, unchanged, with `client.messages.stream`, and read the stream to its end.

    Return an `Arrival(seconds, fragment, snapshot)` for each `input_json` event whose `partial_json` is not empty.
    `seconds` runs, by `clock`, from just before the request to that event. `snapshot` is the event's own.
    Catch nothing: on malformed JSON the SDK raises ValueError, and mending that is for stage 2.
    """
    raise NotImplementedError


def intervals(arrivals: Sequence[Arrival]) -> list[float]:
    """The seconds between each arrival and the next, unrounded. Fewer than two arrivals have none."""
    raise NotImplementedError
