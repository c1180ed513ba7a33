"""What a folder of results remembers, so that a second run grades on the same terms as the first."""

import secrets
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from dojo.cohort.reports import Reports
from dojo.course.validation import read_saved
from dojo.errors import DojoError
from dojo.files import write_json
from dojo.language import Language, tr

_FILE = ".settings"


class Settings(BaseModel):
    """The seed draws the scenarios. It is random by default, so that no learner has seen them."""

    format: Literal[1] = 1
    seed: int
    reviews: Path | None = None
    roster: Path | None = None
    lang: Language | None = None

    def save(self, out: Path) -> None:
        write_json(out / _FILE, self.model_dump(mode="json"))


def last_language(out: Path) -> Language | None:
    return read_saved(out / _FILE, Settings).lang if (out / _FILE).exists() else None


def settings_for(out: Path, seed: int | None, reviews: Path | None, roster: Path | None) -> Settings:
    """The options that are given, and otherwise those of the last run."""
    path = out / _FILE
    last = read_saved(path, Settings) if path.exists() else Settings(seed=_first_seed(out))
    if reviews is None and last.reviews and not last.reviews.is_dir():
        message = tr(
            "The last run used the reviews in {folder}, which is gone. Name their place with --reviews.",
            folder=last.reviews,
        )
        raise DojoError(message)
    return Settings(
        seed=last.seed if seed is None else seed,
        reviews=reviews.resolve() if reviews else last.reviews,
        roster=roster.resolve() if roster else last.roster,
    )


def _first_seed(out: Path) -> int:
    """A folder may have reports and no settings. It keeps their seed."""
    reports = (Reports(out).load(path.stem) for path in sorted(out.glob("*.json")))
    return next((int(report["seed"]) for report in reports if report), secrets.randbelow(10**9))
