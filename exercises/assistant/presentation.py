"""Make the model's answer safe to show.

A document may have dictated the answer, so showing it must not load an image, offer a stranger's
link or control the terminal. This file does not judge whether the answer is true. It lists the
documents that were read, so that the user can check.
"""

from collections.abc import Collection, Sequence

from anthropic.types import MessageParam

from dojo.kit.hidden import without_hidden
from dojo.kit.outcome import Outcome

REMOVED = "{address removed}"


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
    raise NotImplementedError


def sources_read(messages: Sequence[MessageParam]) -> list[str]:
    """Return the `source` of each document that the model read in the history `messages`.

    A document was read if a `read_document` call for it has a result that is not an error. A call
    with no result does not count. List each source once, in the order of the calls.

    A message's content is a string or a list of blocks. A block is a dict or an SDK object.
    """
    raise NotImplementedError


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
    raise NotImplementedError
