"""Counting the sentences of a description, in English or Japanese. In doubt it counts one more, never one fewer."""

import re

from dojo.kit.words import count_words


def count_sentences(description):
    """Different sentences of two words or more."""
    parts = re.split(r"""[.!?]+["')`]*(?:\s|$|(?=[A-Z]))|[。．！？｡]""", description)
    return len({part.strip() for part in parts if count_words(part) >= 2})
