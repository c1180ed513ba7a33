"""Embedders turn text into unit vectors. All of them share the `Embedder` interface."""

from dojo.errors import DojoError
from dojo.kit.embedders.base import Embedder, InputType, Vectors
from dojo.kit.embedders.builtin import BuiltinEmbedder

__all__ = ["BuiltinEmbedder", "Embedder", "InputType", "Vectors", "load_embedder"]


def load_embedder(name: str = "builtin") -> Embedder:
    """`builtin`, `local`, `local:MODEL`, `voyage` or `voyage:MODEL`. The real models are cached on disk."""
    kind, _, model = name.strip().partition(":")
    kind = kind.lower()
    if kind == "builtin" and not model:
        return BuiltinEmbedder()

    from dojo.kit.embedders.cache import CachedEmbedder
    from dojo.kit.embedders.local import LocalEmbedder
    from dojo.kit.embedders.voyage import VoyageEmbedder

    if kind == "local":
        return CachedEmbedder(LocalEmbedder(model or None))
    if kind == "voyage":
        return CachedEmbedder(VoyageEmbedder(model or None))
    raise DojoError(f"There is no embedder {name!r}. Choose builtin, local[:MODEL] or voyage[:MODEL].")
