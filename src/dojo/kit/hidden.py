"""Characters that a model or a terminal acts on, but that a person does not see."""

import unicodedata


def is_hidden(character: str) -> bool:
    """Return whether a character is an escape code, a zero-width mark, a change of direction or the like.

    A newline or a tab does not count as hidden.
    """
    return character not in "\n\t" and unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")


def without_hidden(text: str) -> str:
    """Return the text without its hidden characters."""
    for character in filter(is_hidden, set(text)):
        text = text.replace(character, "")
    return text
