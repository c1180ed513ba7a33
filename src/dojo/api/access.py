"""Permission to use the real API: a key, a host and a spending cap. Nothing here imports the SDK."""

import math
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from dojo.api.ledger import Ledger
from dojo.errors import DojoError

DEFAULT_MAX_USD = 1.0
REAL_HOST = "api.anthropic.com"
# What every client holds in place of the key and the host. Nothing can listen on port 0.
PLACEHOLDER_KEY = "dojo-placeholder"
NOWHERE = "http://127.0.0.1:0"
_LEDGER = "DOJO_LEDGER"
_NETWORK_SETTINGS = re.compile(r"(https?|all|no)_proxy|ssl_cert_(file|dir)", re.IGNORECASE)


@dataclass(frozen=True)
class Access:
    key: str = field(repr=False)
    base_url: str
    ledger: Ledger

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def is_real(self) -> bool:
        return self.base_url == f"https://{REAL_HOST}"

    def environment(self) -> dict[str, str]:
        """What a child process needs in order to run with `--live` under this same cap."""
        network = {name: value for name, value in os.environ.items() if _NETWORK_SETTINGS.fullmatch(name)}
        granted = {"ANTHROPIC_API_KEY": self.key, "ANTHROPIC_BASE_URL": self.base_url, _LEDGER: str(self.ledger.path)}
        return network | granted


@contextmanager
def live_access(max_usd: float | None = None) -> Iterator[Access]:
    """Access by the environment's key, under a new cap, or under the parent's in a child that was granted one."""
    key, base_url = _key(os.environ), _base_url(os.environ)
    if inherited := os.environ.get(_LEDGER):
        yield Access(key, base_url, Ledger(Path(inherited)))
        return
    cap = DEFAULT_MAX_USD if max_usd is None else max_usd
    if not (math.isfinite(cap) and cap >= 0):
        raise DojoError(f"--max-usd is {cap:g}. Give an amount in US dollars, such as --max-usd=0.50.")
    with tempfile.TemporaryDirectory(prefix="dojo-") as folder:
        yield Access(key, base_url, Ledger.create(Path(folder, "ledger.json"), cap))


def _key(environment: Mapping[str, str]) -> str:
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        if key := environment.get(name, "").strip():
            # Refused here, because the HTTP library's own complaint would quote the key.
            if not re.fullmatch(r"[!-~]+", key):
                raise DojoError(f"{name} holds a space or a character that no key has. Copy the key again.")
            return key
    raise DojoError("--live needs an API key. Set ANTHROPIC_API_KEY, or leave out --live to use the simulator.")


def _base_url(environment: Mapping[str, str]) -> str:
    url = environment.get("ANTHROPIC_BASE_URL", "").strip().rstrip("/") or f"https://{REAL_HOST}"
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[^\s?#]*)?", url, re.IGNORECASE):
        raise DojoError("ANTHROPIC_BASE_URL is not of the form https://host[:port][/path]. Correct it or unset it.")
    return url
