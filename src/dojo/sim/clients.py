"""The SDK's clients, with the waits between their retries taken out. The simulator adds those to its own clock."""

from typing import Any

import anthropic


class Client(anthropic.Anthropic):
    def _calculate_retry_timeout(self, *_: Any, **__: Any) -> float:
        return 0


class AsyncClient(anthropic.AsyncAnthropic):
    def _calculate_retry_timeout(self, *_: Any, **__: Any) -> float:
        return 0
