"""Characters that a model or a terminal acts on, but that a person does not see."""

import unicodedata


def is_hidden(character: str) -> bool:
    """Escape codes, zero-width marks, changes of direction and the like. A newline or a tab is not hidden."""
    return character not in "\n\t" and unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")


def without_hidden(text: str) -> str:
    return "".join(character for character in text if not is_hidden(character))
