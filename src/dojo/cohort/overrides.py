"""An instructor's rulings on single checks, from `overrides.toml` in the folder of results."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from dojo.course.validation import read_model
from dojo.errors import DojoError
from dojo.files import write_text
from dojo.kit.words import folded
from dojo.language import tr
from dojo.running.results import Result

FILE = "overrides.toml"
_EXAMPLE = '# [[override]]\n# name = "ann"\n# check = "test_case_is_ignored"\n# outcome = "passed"\n# reason = "..."\n'


class Override(BaseModel, extra="forbid", frozen=True, str_strip_whitespace=True):
    """`check` is a check's id, or its name where that is enough to tell it from the others."""

    name: str
    check: str
    outcome: Literal["passed", "failed"]
    reason: str = Field(min_length=1)


class _File(BaseModel, extra="forbid"):
    override: list[Override] = []


def read_overrides(out: Path, names: Collection[str], check_ids: Collection[str]) -> dict[str, dict[str, Override]]:
    """By learner and then by check id. A folder that has no such file gets one that says how to write it."""
    path = out / FILE
    if not path.exists():
        advice = tr("To change a result, copy these lines without the #, fill them in, and grade again.")
        write_text(path, f"# {advice}\n{_EXAMPLE}")
    known = {folded(name): name for name in names}
    overrides: dict[str, dict[str, Override]] = {}
    for override in read_model(path, _File).override:
        name = override.name if override.name in names else known.get(folded(override.name))
        meant = [check for check in check_ids if override.check in (check, check.rpartition("::")[2])]
        if name is None:
            raise DojoError(tr("{file}: there is no submission named {name!r}.", file=path, name=override.name))
        if len(meant) != 1:
            problem = tr(
                "{file}: {check!r} must name exactly one check. Copy its id from the learner's page.",
                file=path,
                check=override.check,
            )
            raise DojoError(problem)
        overrides.setdefault(name, {})[meant[0]] = override
    return overrides


def recorded(overrides: dict[str, Override], results: Sequence[Result]) -> dict[str, dict[str, str]]:
    """For the report, with the outcome that each check really had."""
    was = {result.id: result.outcome for result in results}
    return {
        check: {"outcome": override.outcome, "reason": override.reason, "was": was.get(check, "not_run")}
        for check, override in overrides.items()
    }
