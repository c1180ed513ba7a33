"""A disk cache in front of an embedder, so that a text is embedded once."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from dojo.errors import DojoError
from dojo.kit.embedders.base import Embedder, InputType, Vectors, reach_of, require_list
from dojo.kit.progress import Track, silently
from dojo.language import cause_of, tr, translatable

FORMAT = 1
# Each batch is saved as it finishes, so an interrupted run keeps what it has paid for.
BATCH_SIZE = 128


def cache_folder() -> Path:
    return Path(os.environ.get("DOJO_CACHE_DIR") or user_cache_path("dojo"))


class CachedEmbedder:
    """Stores vectors under a hash of the model, the input type and the text. The text itself is not kept."""

    def __init__(self, embedder: Embedder, folder: Path | None = None) -> None:
        self.name = embedder.name
        self.reach = reach_of(embedder)
        self._embedder = embedder
        self._path = (folder or cache_folder()) / f"embeddings-{FORMAT}.sqlite"

    def embed(self, texts: Sequence[str], input_type: InputType) -> Vectors:
        require_list(texts)
        vectors = np.zeros((0, 0), dtype=np.float32)
        with self._database() as database:
            self._fill(database, texts, input_type, silently)
            database.execute("BEGIN")
            for row, text in enumerate(texts):
                [stored] = database.execute("SELECT vector FROM vectors WHERE key = ?", self._key(text, input_type))
                vector = np.frombuffer(stored[0], dtype=np.float32)
                if row == 0:
                    vectors = np.empty((len(texts), len(vector)), dtype=np.float32)
                vectors[row] = vector
        return vectors

    def prepare(self, texts: Sequence[str], input_type: InputType, track: Track = silently) -> int:
        """Embed, in batches, those of `texts` that the cache lacks. Returns how many that was."""
        with self._database() as database:
            return self._fill(database, texts, input_type, track)

    def _fill(self, database: sqlite3.Connection, texts: Sequence[str], input_type: InputType, track: Track) -> int:
        lookup = "SELECT 1 FROM vectors WHERE key = ?"
        # Reads share one transaction, or each would lock the file anew. It ends before the slow work starts.
        with database:
            database.execute("BEGIN")
            missing = [
                t for t in dict.fromkeys(texts) if not database.execute(lookup, self._key(t, input_type)).fetchone()
            ]
        waiting = iter(track(missing, translatable("Embedding")))
        while batch := list(islice(waiting, BATCH_SIZE)):
            vectors = np.asarray(self._embedder.embed(batch, input_type), dtype=np.float32)
            rows = [(*self._key(text, input_type), v.tobytes()) for text, v in zip(batch, vectors, strict=True)]
            with database:
                database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        return len(missing)

    def _key(self, text: str, input_type: InputType) -> tuple[bytes]:
        return (hashlib.sha256(f"{self.name}\0{input_type}\0{text}".encode(errors="surrogatepass")).digest(),)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            advice = tr("Set DOJO_CACHE_DIR to another folder.")
            raise DojoError(
                tr(
                    "{parent} cannot hold the cache: {strerror}. {advice}",
                    parent=self._path.parent,
                    strerror=cause_of(error),
                    advice=advice,
                )
            ) from None
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                yield database
        except sqlite3.Error as error:
            raise DojoError(
                tr("{path} cannot be used: {error}. It is a cache, safe to delete.", path=self._path, error=error)
            ) from None
