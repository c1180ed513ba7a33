"""What the learner's report and the grader's pages share: their style, and how a failure and a conversation look."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dojo.course.labels import figure
from dojo.language import current_language, localized, tr
from dojo.running.page.conversation import shown_turns


def page_templates(folder: Path) -> Environment:
    """The templates in `folder`, which extend `page.html`. A page has no script and loads nothing."""
    environment = Environment(
        loader=FileSystemLoader([folder, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"lang": current_language(), "tr": tr, "localized": localized, "figure": figure}
    environment.globals |= {"shown_turns": shown_turns, "anchor": _anchor}
    return environment


def _anchor(check_id: str) -> str:
    return re.sub(r"\W+", "-", check_id)
