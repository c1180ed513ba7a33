"""Opaque strings: ids, signatures and encrypted content.

A sealed value carries all that is needed to check it, so a history from one simulator, or from a cassette, can be sent
to another. The checksum detects accidents; it keeps no secret.
"""

import base64
import hashlib
import json
from typing import Any

_CHECK_LENGTH = 16


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:22]


def seal(kind: str, value: object) -> str:
    payload = base64.b64encode(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()).decode()
    return digest(kind, payload)[:_CHECK_LENGTH] + payload


def unseal(kind: str, sealed: object) -> Any:
    """None unless `sealed` is exactly what `seal` returned."""
    if not isinstance(sealed, str):
        return None
    check, payload = sealed[:_CHECK_LENGTH], sealed[_CHECK_LENGTH:]
    return json.loads(base64.b64decode(payload)) if digest(kind, payload)[:_CHECK_LENGTH] == check else None


class Ids:
    """Ids that look random and are the same on every run."""

    def __init__(self) -> None:
        self._count = 0

    def new(self, prefix: str, context: str = "") -> str:
        self._count += 1
        return f"{prefix}_01{digest(prefix, context, str(self._count))}"
