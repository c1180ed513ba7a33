"""Stage 1: send a PDF, first plainly and then with citations, and look at what comes back.

Write the `document` block by hand here; the lesson shows its shape. `chat(client, messages)` sends a request,
`text_from_message(reply)` gives the reply's text, and `base64` encodes the file.
"""

import base64
from pathlib import Path
from typing import Any

from anthropic import Anthropic

from dojo.kit.chat import chat, text_from_message


def summarize_pdf(client: Anthropic, pdf: Path) -> str:
    """Ask, in one request without citations, for a summary of the PDF in one sentence. Return the reply's text."""
    raise NotImplementedError


def page_citations(client: Anthropic, pdf: Path, question: str) -> list[dict[str, Any]]:
    """Ask `question` about the PDF in one request, with citations on and the file's name as the title.

    Return every citation of the reply, in order, as the dict that its `model_dump()` gives. There may be none.
    """
    raise NotImplementedError
