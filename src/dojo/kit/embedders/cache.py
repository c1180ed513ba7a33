"""A disk cache in front of an embedder, so that a text is embedded once."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from dojo.errors import DojoError
from dojo.kit.embedders.base import Embedder, InputType, Vectors

# Each batch is saved as it finishes, so an interrupted run keeps what it has paid for.
BATCH_SIZE = 128


def cache_folder() -> Path:
    return Path(os.environ.get("DOJO_CACHE_DIR") or user_cache_path("dojo"))


class CachedEmbedder:
    """Stores vectors under a hash of the model, the input type and the text. The text itself is not kept."""

    def __init__(self, embedder: Embedder, folder: Path | None = None) -> None:
        self.name = embedder.name
        self._embedder = embedder
        self._path = (folder or cache_folder()) / "embeddings.sqlite"

    def embed(self, texts: Sequence[str], input_type: InputType) -> Vectors:
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with closing(sqlite3.connect(self._path, timeout=60)) as database:
                stored = self._fetch(database, texts, input_type)
        except sqlite3.Error as error:
            raise DojoError(f"{self._path} cannot be used: {error}. It is a cache, safe to delete.") from None
        return np.stack([np.frombuffer(stored[text], dtype=np.float32) for text in texts])

    def _fetch(self, database: sqlite3.Connection, texts: Sequence[str], input_type: InputType) -> dict[str, bytes]:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        keys = {text: hashlib.sha256(f"{self.name}\0{input_type}\0{text}".encode()).digest() for text in texts}
        stored = {
            text: row[0]
            for text, key in keys.items()
            for row in database.execute("SELECT vector FROM vectors WHERE key = ?", (key,))
        }
        missing = [text for text in keys if text not in stored]
        for start in range(0, len(missing), BATCH_SIZE):
            batch = missing[start : start + BATCH_SIZE]
            vectors = self._embedder.embed(batch, input_type)
            stored.update(zip(batch, (vector.tobytes() for vector in vectors), strict=True))
            with database:
                rows = [(keys[text], stored[text]) for text in batch]
                database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        return stored
