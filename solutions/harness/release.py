"""From a candidate to live, and back.

A site is a folder. `site / "live"` is the release in use, and `site / "previous"` the one before it. A `Probe` takes
a release's folder and returns a list of problems. A probe that raises an `Exception` has found a problem.

Folders are replaced by copying, so there is a moment with no release. A busy service would switch a link instead.
"""

import shutil
from pathlib import Path

from dojo.kit.harness.folders import folder_sha256
from dojo.kit.harness.service import Probe, Release


def release(candidate: Path, site: Path, checks: Probe, health: Probe) -> Release:
    """Put the folder `candidate`, which you leave as it is, live on a site that already has a live release.

    1. If `checks` finds problems in `candidate`, the outcome is "refused", and the site is untouched.
    2. Otherwise make "previous" an exact copy of "live", and "live" an exact copy of `candidate`.
    3. If `health` finds no problem in "live", the outcome is "deployed".
    4. Otherwise call `roll_back`. The outcome is "rolled-back" if that is proved, and "rollback-failed" if not.

    Return `Release(outcome, problems, before_sha256, after_sha256)`, with the problems found in step 1 or 3 and the
    hashes that "live" really has before and after.
    """
    # region solution
    live = site / "live"
    before = folder_sha256(live)
    if problems := _problems(checks, candidate):
        return Release("refused", problems, before, before)

    _replace(site / "previous", live)
    _replace(live, candidate)
    if not (problems := _problems(health, live)):
        return Release("deployed", [], before, folder_sha256(live))

    proved = roll_back(site, before, health)
    return Release("rolled-back" if proved else "rollback-failed", problems, before, folder_sha256(live))
    # endregion


def roll_back(site: Path, known_good_sha256: str, health: Probe) -> bool:
    """Make "live" an exact copy of "previous", and say whether the known-good state is really back.

    True only if the `folder_sha256` of "live" is then `known_good_sha256`, and `health` finds no problem in "live".
    Keep "previous". If there is none, leave "live" alone and return False.
    """
    # region solution
    live, previous = site / "live", site / "previous"
    if not previous.is_dir():
        return False
    _replace(live, previous)
    return folder_sha256(live) == known_good_sha256 and not _problems(health, live)
    # endregion


# region solution
def _replace(folder: Path, source: Path) -> None:
    # Copying over the top would keep every file that the source does not have.
    if folder.exists():
        shutil.rmtree(folder)
    shutil.copytree(source, folder)


def _problems(probe: Probe, folder: Path) -> list[str]:
    try:
        return probe(folder)
    except Exception as error:
        return [f"The probe raised {error!r}."]


# endregion
