"""Images and PDFs as content blocks. Resizing, and checking that a file is undamaged, are left out.

The `models` table has the limits.
"""

from pathlib import Path
from typing import Any

from dojo.kit import models


def image_block(image: Path | str) -> dict[str, Any]:
    """An `image` block. A str is a URL, which the API fetches itself. A Path is sent as base64.

    The media type is that of the file's first bytes, whatever the file is called. Raise ValueError, naming the
    file, if it is not a JPEG, PNG, GIF or WebP, or if its base64 is longer than `models.MAX_IMAGE_BASE64_BYTES`.
    """
    raise NotImplementedError


def pdf_block(path: Path) -> dict[str, Any]:
    """A `document` block that holds the whole PDF, with citations on and the file's name as its title.

    Raise ValueError, naming the file, if its bytes do not begin with `%PDF-`.
    """
    raise NotImplementedError
