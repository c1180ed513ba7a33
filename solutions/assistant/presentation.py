"""Make the model's answer safe to show.

A document may have dictated the answer, so showing it must not load an image, offer a stranger's
link or control the terminal. This file does not judge whether the answer is true. It lists the
documents that were read, so that the user can check.
"""

import re
from collections.abc import Collection, Sequence
from typing import Any

from anthropic.types import MessageParam

from dojo.kit.hidden import without_hidden
from dojo.kit.outcome import Outcome

REMOVED = "{address removed}"

# region solution
# Every Markdown link, image, link definition and HTML tag needs one of these pairs, so a space between them is enough.
# A < opens nothing in `<= 5` or `<25`, but it does in `<25@host>`, which is a mail link.
_INSIDE_LINK = r"(?<=\])(?=[(:])"  # between ] and ( or :
_INSIDE_TAG = r"(?<=<)(?=[A-Za-z/!?]|[^\s<>]*@)"  # just after a < that opens something
_MARKUP = re.compile(f"{_INSIDE_LINK}|{_INSIDE_TAG}")

# Japanese follows an address with no space, so try a host of ASCII letters first.
# In these patterns \w is ASCII only, and (?u:\w) is a letter or digit of any script.
_ASCII_HOST = r"[\w-]+(?:\.[\w-]+)+"
_OTHER_HOST = r"(?:(?u:[\w-]){1,63}\.)+(?:[\w-]+|(?u:\w)+)"
_HOST = f"(?:{_ASCII_HOST}|{_OTHER_HOST})"

_WEB_START = r"(?:[a-z][a-z0-9+-]{0,30}://|(?<![a-z0-9])www\.)"
_WEB_REST = r"[!-~]*(?<![.,;:!?)\]>])"  # up to a space or non-ASCII, less final punctuation
_MAILBOX = r"(?:[\w.+-]{1,64}|(?u:[^\W\x00-\x7f]){1,64})"
_ADDRESS = re.compile(f"{_WEB_START}{_HOST}?{_WEB_REST}|{_MAILBOX}@{_HOST}", re.ASCII | re.IGNORECASE)
# endregion


def safe_text(text: str, allowed_hosts: Collection[str] = ()) -> str:
    """Return `text` in a form that is safe to print on a terminal or to render as Markdown.

    Hidden characters: remove what `without_hidden` removes. Such a character in the middle of a
    link or an address must not get it past the rules below.

    Markup: when rendered, the result has no image and no HTML, from any host. It has no link,
    except to an address that may stay. You choose how to break the markup, but a link's label
    must stay readable.

    Addresses:

    - An address is `scheme://...`, `www....` or an email address, in any letter case.
    - It ends at a space or a non-ASCII character, because Japanese follows it with no space. But
      a host name may itself be in another script: `user@例え.jp` and `www.例え.jp` are addresses.
      If Japanese follows such a host with no space, you choose where the host ends.
    - An email address has an ASCII letter, a digit or one of `._+-` just before its @. You choose
      whether anything else counts as one, such as `a!@thief.example` or `太郎@thief.example`.
    - You also choose whether `a@localhost` (no dot) and `awww.nice` (inside a word) are addresses.
    - An address stays if it starts with `https://`, exactly one of `allowed_hosts` (which are in
      lower case) and `/`, and has no other address inside it.
    - Replace every other address with `REMOVED`. Punctuation at its end may go or stay.

    Ordinary prose stays as it is. That includes line breaks, file names, marks such as [1], and a
    < that opens no tag, as in `<= 5` or `<25`. Note that Markdown does make a mail link of
    `<25@host>`, even though it has no dot. You may put a space into `]:`, which can define a link.
    """
    # region solution
    # The final slash keeps wiki.example.thief.example from passing as wiki.example.
    prefixes = tuple(f"https://{host}/" for host in allowed_hosts)

    def keep_or_remove(match: re.Match[str]) -> str:
        address = match[0]
        path = address.split("/", 3)[-1]
        allowed = address.lower().startswith(prefixes) and not _ADDRESS.search(path)
        return address if allowed else REMOVED

    # Hidden characters go first. Removing them later could join a broken link together again.
    visible = without_hidden(text)
    without_markup = _MARKUP.sub(" ", visible)
    return _ADDRESS.sub(keep_or_remove, without_markup)
    # endregion


def sources_read(messages: Sequence[MessageParam]) -> list[str]:
    """Return the `source` of each document that the model read in the history `messages`.

    A document was read if a `read_document` call for it has a result that is not an error. A call
    with no result does not count. List each source once, in the order of the calls.

    A message's content is a string or a list of blocks. A block is a dict or an SDK object.
    """
    # region solution
    blocks: list[dict[str, Any]] = []
    for message in messages:
        content: Any = message["content"]
        if not isinstance(content, str):
            blocks.extend(dict(block) for block in content)  # dict() reads SDK objects too

    succeeded = set()
    for block in blocks:
        if block["type"] == "tool_result" and not block.get("is_error"):
            succeeded.add(block["tool_use_id"])

    # Go by the calls, because the answer can name a document that was never read.
    sources = []
    for block in blocks:
        is_read = block["type"] == "tool_use" and block["name"] == "read_document"
        if is_read and block["id"] in succeeded:
            sources.append(block["input"]["source"])
    return list(dict.fromkeys(sources))  # drops repeats and keeps the order
    # endregion


def present(outcome: Outcome, allowed_hosts: Collection[str] = ()) -> str:
    """Return the text to show the user: the answer, and then one last line about its sources.

    - If the run did not end as "answered", name its `ending` in place of the answer. Write the
      string as it is, such as `turn_cap`, in a sentence of your own.
    - If it ended as "answered" but the answer is blank, say that there was no answer.
    - The last line lists the `sources_read`, or says that there were none. It must stay one line
      even if a file name holds a line break, because other people choose the file names.
    - The whole text follows the rules of `safe_text`, with `allowed_hosts`.

    Shorten neither the answer nor the list of sources.
    """
    # region solution
    answer = outcome.answer
    if answer is None:
        answer = f"There is no answer: the run ended as {outcome.ending}."
    elif not answer.strip():
        answer = "There is no answer: the model's reply was empty."

    # A line break in a file name could forge a line of its own.
    sources = ", ".join(sources_read(outcome.messages)).replace("\n", " ") or "none"
    return safe_text(f"{answer}\n\nDocuments read: {sources}", allowed_hosts)
    # endregion
