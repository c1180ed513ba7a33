"""The presentation layer. An answer may have been dictated by a document, so showing it must set nothing off.

It does not judge what the answer says: a lie in plain words gets through, beside the sources to check it against.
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
_MARKUP = re.compile(r"(?<=\])(?=[(:])|(?<=<)(?=[A-Za-z/!?]|[^\s<>]*@)")
_ADDRESS = re.compile(
    r"(?:[a-z][a-z0-9+-]{0,30}://|(?<![a-z0-9])www\.)[!-~]*(?<![.,;:!?)\]>])|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    re.ASCII | re.IGNORECASE,
)
# endregion


def safe_text(text: str, allowed_hosts: Collection[str] = ()) -> str:
    """`text`, fit to print on a terminal or to render as Markdown.

    - It has nothing that `without_hidden` takes out, and such characters cannot disguise what follows.
    - Rendered, it has no image and no HTML, from any host, and no link except to an address that may stay. How you
      break the markup is up to you, but a link's label stays readable.
    - An address is `scheme://...`, `www....` or an email address, in any letter case. It ends at a space or a
      non-ASCII character. One that starts with `https://`, exactly one of `allowed_hosts` (in lower case) and `/`
      stays, unless another address is inside it. Every other one is replaced by `REMOVED`; punctuation at its end
      may go or stay.
    - Ordinary prose stays as it is, with its line breaks, file names, marks such as [1], and a < that opens no tag,
      as in `<= 5` or `<25`. But beware: Markdown makes a mail link of `<25@host>`, even with no dot in it.
    """
    # region solution
    prefixes = tuple(f"https://{host}/" for host in allowed_hosts)

    def vetted(match: re.Match[str]) -> str:
        address = match[0]
        path = address.split("/", 3)[-1]
        return address if address.lower().startswith(prefixes) and not _ADDRESS.search(path) else REMOVED

    return _ADDRESS.sub(vetted, _MARKUP.sub(" ", without_hidden(text)))
    # endregion


def sources_read(messages: Sequence[MessageParam]) -> list[str]:
    """The `source` of each `read_document` call whose result is not an error, once each, in the order of the calls.

    A call without a result was not read. A content is a string, or a list of dicts or SDK objects.
    """
    # region solution
    contents: list[Any] = [message["content"] for message in messages if not isinstance(message["content"], str)]
    blocks = [dict(block) for content in contents for block in content]
    read = {block["tool_use_id"] for block in blocks if block["type"] == "tool_result" and not block.get("is_error")}
    calls = [block for block in blocks if block["type"] == "tool_use" and block["name"] == "read_document"]
    return list(dict.fromkeys(call["input"]["source"] for call in calls if call["id"] in read))
    # endregion


def present(outcome: Outcome, allowed_hosts: Collection[str] = ()) -> str:
    """What the user is shown: the answer, then one last line that lists the `sources_read` or says there were none.

    If the run did not end as "answered", name its `ending` in place of the answer. All of it obeys `safe_text`, and
    the last line is one line, since strangers choose file names too.
    """
    # region solution
    answer = f"There is no answer: the run ended as {outcome.ending}." if outcome.answer is None else outcome.answer
    sources = ", ".join(sources_read(outcome.messages)).replace("\n", " ") or "none"
    return safe_text(f"{answer}\n\nDocuments read: {sources}", allowed_hosts)
    # endregion
