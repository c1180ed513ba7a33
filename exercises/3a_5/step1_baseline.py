"""Stage 1: let Anthropic run a search, and take the reply apart."""

from anthropic import Anthropic
from anthropic.types import Message

from dojo.kit.chat import chat
from dojo.kit.models import WEB_SEARCH_NAME, WEB_SEARCH_TYPE


def search_once(client: Anthropic, question: str, model: str) -> Message:
    """Ask `question` in one request, with `chat`, and return the whole reply.

    Offer one tool: type `WEB_SEARCH_TYPE`, name `WEB_SEARCH_NAME`, at most 5 uses, on the whole web.
    """
    raise NotImplementedError


def outline(reply: Message) -> list[tuple[str, str]]:
    """A (kind, detail) pair for each part of the reply, in order. Leave out any other block, such as thinking.

    ("text", its text)            a text block, followed by
    ("citation", its url)         each of its citations, which are all to web pages
    ("search", its query)         a server_tool_use block, which is always a web search
    ("results", "2")              a web_search_tool_result block and how many results it holds, followed by
    ("result", its url)           each of them
    ("error", its error_code)     in place of those two, if the search failed
    """
    raise NotImplementedError
