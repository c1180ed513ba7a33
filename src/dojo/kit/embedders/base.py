"""The interface of an embedder."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dojo.errors import DojoError

InputType = Literal["query", "document"]
Vectors = NDArray[np.float32]


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str], input_type: InputType) -> Vectors:
        """One unit vector per text, as the rows of an array. Text with no meaning at all gives zeros."""
        ...


def unit_rows(vectors: ArrayLike) -> Vectors:
    """Scale each row to length 1. A row of zeros stays as it is."""
    rows = np.asarray(vectors, dtype=np.float32)
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.where(lengths == 0, 1, lengths), dtype=np.float32)


def require_extra(extra: str, package: str) -> None:
    if find_spec(package) is None:
        raise DojoError(f"The {extra} embedder needs {package}. Install dojo with its [{extra}] extra.")
