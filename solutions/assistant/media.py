"""Images and PDFs as content blocks. Resizing, and checking that a file is undamaged, are left out.

The `models` table has the limits.
"""

import base64
import re
from pathlib import Path
from typing import Any

from dojo.kit import models

# region solution
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}


def _base64_source(media_type: str, content: bytes) -> dict[str, str]:
    return {"type": "base64", "media_type": media_type, "data": base64.b64encode(content).decode()}


# endregion


def image_block(image: Path | str) -> dict[str, Any]:
    """An `image` block. A str is a URL, which the API fetches itself. A Path is sent as base64.

    The media type is that of the file's first bytes, whatever the file is called. Raise ValueError, naming the
    file, if it is not a JPEG, PNG, GIF or WebP, or if its base64 is longer than `models.MAX_IMAGE_BASE64_BYTES`.
    """
    # region solution
    if isinstance(image, str):
        return {"type": "image", "source": {"type": "url", "url": image}}
    content = image.read_bytes()
    media_type = next((name for name, start in _SIGNATURES.items() if re.match(start, content, re.DOTALL)), None)
    if media_type is None:
        raise ValueError(f"{image} is not a JPEG, PNG, GIF or WebP image.")
    source = _base64_source(media_type, content)
    if len(source["data"]) > models.MAX_IMAGE_BASE64_BYTES:
        raise ValueError(f"{image} is too large to send. Scale it down.")
    return {"type": "image", "source": source}
    # endregion


def pdf_block(path: Path) -> dict[str, Any]:
    """A `document` block that holds the whole PDF, with citations on and the file's name as its title.

    Raise ValueError, naming the file, if its bytes do not begin with `%PDF-`.
    """
    # region solution
    content = path.read_bytes()
    if not content.startswith(b"%PDF-"):
        raise ValueError(f"{path} is not a PDF.")
    return {
        "type": "document",
        "source": _base64_source("application/pdf", content),
        "title": path.name,
        "citations": {"enabled": True},
    }
    # endregion
