"""The rule-based reader, which answers when no script does. It is not Claude and predicts nothing about Claude."""

from dojo.sim.reader.turn import Reader

__all__ = ["Reader"]
