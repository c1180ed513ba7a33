"""Voyage AI's hosted embeddings. Each call is billed to VOYAGE_API_KEY."""

import os
from collections.abc import Sequence

from dojo.errors import DojoError
from dojo.kit.embedders.base import InputType, Vectors, require_extra, unit_rows

DEFAULT_MODEL = "voyage-3.5"
BATCH_SIZE = 128


class VoyageEmbedder:
    def __init__(self, model: str | None = None) -> None:
        require_extra("voyage", "voyageai")
        if not os.environ.get("VOYAGE_API_KEY"):
            raise DojoError("The voyage embedder needs VOYAGE_API_KEY.")
        self._model = model or DEFAULT_MODEL
        self.name = f"voyage:{self._model}"

    def embed(self, texts: Sequence[str], input_type: InputType) -> Vectors:
        import voyageai

        client = voyageai.Client(max_retries=3)
        rows = []
        for start in range(0, len(texts), BATCH_SIZE):
            batch = list(texts[start : start + BATCH_SIZE])
            rows += client.embed(batch, model=self._model, input_type=input_type).embeddings
        return unit_rows(rows)
