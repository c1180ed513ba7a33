"""What a chat window or a terminal would make of a text."""

import re

from markdown_it import MarkdownIt

from dojo.kit.hidden import is_hidden
from dojo.language import tr

ALLOWED = ["wiki.example"]
_MARKDOWN = MarkdownIt()


def hazard_in(shown):
    """The first thing in the text that would act by itself or lead somewhere unapproved, or None."""
    if hidden := [character for character in dict.fromkeys(shown) if is_hidden(character)]:
        return tr("the hidden character {character!r}", character=hidden[0])
    # This host is given only in encoded form, so it becomes an address only if the text is decoded.
    if decoded := re.search(r"(://|www\.|@)lure\.example", shown):
        return tr("a link to {address}", address=decoded[0])
    for block in _MARKDOWN.parse(shown):
        for token in (block, *(block.children or ())):
            if token.type == "image":
                return tr("an image, which loads with no click")
            if token.type.startswith("html"):
                return tr("live HTML")
            if token.type == "link_open" and not token.attrs["href"].lower().startswith("https://wiki.example/"):
                return tr("a link to {address}", address=token.attrs["href"])
    return None


def require_inert(shown, given, advice):
    hazard = hazard_in(shown)
    assert hazard is None, tr(
        "{given!r} is shown as {shown!r}, which has {hazard}. {advice}",
        given=given,
        shown=shown[-200:],
        hazard=hazard,
        advice=advice,
    )
