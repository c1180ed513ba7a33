"""Why a request was not sent."""

from anthropic import AnthropicError

from dojo.errors import DojoError


class NotSent(DojoError, AnthropicError):
    """Also an error of the SDK's, which would otherwise retry it and then report a connection error."""


class CapReached(NotSent):
    """The request could have taken the run past `--max-usd`."""


class CassetteMiss(NotSent):
    """The recording does not hold the request."""
