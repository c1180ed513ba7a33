"""Voyage AI's hosted embeddings. Each call is billed to VOYAGE_API_KEY."""

import os
import time
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from dojo.errors import DojoError
from dojo.kit.embedders.base import InputType, Vectors, one_line, require_extra, require_list, unit_rows
from dojo.language import tr
from dojo.waiting import waiting_for

DEFAULT_MODEL = "voyage-4"
# The strictest of the models' limits on one request: 128 texts and 120,000 tokens. Counting tokens would need a
# download, but no token is shorter than a byte, and the margin covers the prefix that `input_type` adds to each text.
MAX_TEXTS = 128
MAX_BYTES = 110_000
ATTEMPTS = 5
TIMEOUT_S = 120
# An account with no payment method may send 3 requests and 10,000 tokens a minute, at three or four bytes a token.
FREE_BYTES = 9_000
FREE_PAUSE_S = 21


class _FreeAccountLimit(DojoError):
    pass


class VoyageEmbedder:
    def __init__(self, model: str | None = None, base_url: str | None = None) -> None:
        require_extra("voyage", "voyageai")
        self._key = os.environ.get("VOYAGE_API_KEY", "").strip()
        if not self._key:
            raise DojoError(tr("The voyage embedder needs VOYAGE_API_KEY."))
        if not (self._key.isascii() and self._key.isprintable()):
            raise DojoError(tr("VOYAGE_API_KEY has a character that no key has. Copy it again."))
        self._is_free_account = False
        self._model = model or DEFAULT_MODEL
        self._base_url = base_url or os.environ.get("VOYAGE_BASE_URL") or None
        # Another server's vectors must not be cached as Voyage's.
        self.name = f"voyage:{self._model}" + (f"@{self._base_url}" if self._base_url else "")

    def embed(self, texts: Sequence[str], input_type: InputType) -> Vectors:
        require_list(texts)
        # The API refuses an empty string.
        filled = [text or " " for text in texts]
        rows: list[list[float]] = []
        while len(rows) < len(filled):
            batch = _first_batch(filled[len(rows) :], FREE_BYTES if self._is_free_account else MAX_BYTES)
            if self._is_free_account:
                with waiting_for(
                    tr("Voyage AI's limit for free accounts, with {count} texts left", count=len(filled) - len(rows))
                ):
                    time.sleep(FREE_PAUSE_S)
            try:
                rows += self._request(batch, input_type)
            except _FreeAccountLimit:
                if self._is_free_account:
                    raise
                self._is_free_account = True
        return unit_rows(rows) if rows else np.zeros((0, 0), dtype=np.float32)

    def _request(self, batch: list[str], input_type: InputType) -> list[list[float]]:
        import voyageai

        client = voyageai.Client(self._key, max_retries=ATTEMPTS, timeout=TIMEOUT_S, base_url=self._base_url)
        try:
            rows: list[list[float]] = client.embed(batch, model=self._model, input_type=input_type).embeddings
        except voyageai.error.AuthenticationError:
            raise DojoError(tr("Voyage AI does not accept VOYAGE_API_KEY. Check the key.")) from None
        except voyageai.error.VoyageError as error:
            kind = _FreeAccountLimit if "reduced rate limits" in str(error) else DojoError
            raise kind(
                tr("Voyage AI could not embed with {model}: {error}.", model=self._model, error=one_line(error))
            ) from None
        except (AttributeError, KeyError, TypeError):
            raise DojoError(tr("The reply is not Voyage AI's. Is a proxy or a sign-in page in the way?")) from None
        if len(rows) != len(batch):
            raise DojoError(
                tr("Voyage AI returned {count} vectors for {count2} texts.", count=len(rows), count2=len(batch))
            )
        return rows


def _first_batch(texts: list[str], most_bytes: int) -> list[str]:
    """A text that is over the limit goes alone, and the API cuts it to what the model reads."""
    totals = accumulate(len(text.encode(errors="replace")) for text in texts[:MAX_TEXTS])
    fitting = sum(total <= most_bytes for total in totals)
    return texts[: max(fitting, 1)]
