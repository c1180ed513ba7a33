"""The interface of an embedder."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dojo.errors import DojoError
from dojo.language import tr

InputType = Literal["query", "document"]
Vectors = NDArray[np.float32]


class Embedder(Protocol):
    """Anything that turns texts into vectors."""

    name: str

    def embed(self, texts: Sequence[str], input_type: InputType) -> Vectors:
        """One unit vector per text, as the rows of an array. Text with no meaning at all gives zeros."""
        ...


def unit_rows(vectors: ArrayLike) -> Vectors:
    """Scale each row to length 1. A row of zeros stays as it is."""
    rows = np.asarray(vectors, dtype=np.float32)
    # Unlike np.linalg.norm, einsum makes no copy of the whole matrix.
    lengths = np.sqrt(np.einsum("...i,...i->...", rows, rows))[..., None]
    if (np.abs(lengths - 1) <= 1e-6).all():
        return rows
    return np.asarray(rows / np.where(lengths == 0, 1, lengths), dtype=np.float32)


def reach_of(embedder: Embedder) -> int | None:
    """About how many UTF-8 bytes of a text the model reads. None if it reads any chunk to its end."""
    return getattr(embedder, "reach", None)


def require_list(texts: Sequence[str]) -> None:
    if isinstance(texts, str):
        raise TypeError("embed() takes a list of texts. For one text, pass [text].")


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:300].rstrip(".")


def require_extra(extra: str, package: str) -> None:
    if find_spec(package) is None:
        raise DojoError(
            tr(
                "This embedder needs {package}. Install dojo with its [{extra}] extra.",
                extra=extra,
                package=package,
            )
        )
