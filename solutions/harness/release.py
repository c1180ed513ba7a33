"""Deploy a release candidate, and roll it back if it is unhealthy.

A site is a folder. `site / "live"` is the release in use, and `site / "previous"` is the one before it. A `Probe` is
a function that takes a release's folder and returns a list of problems. If a probe raises an `Exception`, treat that
as a problem that it found. An exact copy has every file, hidden or not, with the same bytes, and is not a link to the
original. Where the original has a symbolic link, the copy has the file that it leads to.

Folders are replaced by copying, so for a moment the site has no release. A busy service would switch a symbolic link
instead.
"""

import shutil
from pathlib import Path

from dojo.kit.harness.folders import folder_sha256
from dojo.kit.harness.service import Probe, Release


def release(candidate: Path, site: Path, checks: Probe, health: Probe) -> Release:
    """Deploy the folder `candidate` to a site that already has a live release. Do not change `candidate` itself.

    1. If `checks` finds problems in `candidate`, the outcome is "refused". Leave the site as it is.
    2. Otherwise make "previous" an exact copy of "live", and then make "live" an exact copy of `candidate`.
    3. If `health` finds no problem in "live", the outcome is "deployed".
    4. Otherwise call `roll_back`. The outcome is "rolled-back" if it confirms that the old release is back, and
       "rollback-failed" if it does not.

    Return `Release(outcome, problems, before_sha256, after_sha256)`. The problems are those found in step 1 or 3. The
    two hashes are the `folder_sha256` that "live" really has before and after this call.
    """
    # region solution
    live = site / "live"
    # Hash the live release itself. A hash of the backup would make a damaged backup look right.
    before = folder_sha256(live)

    # Check the candidate before touching the site, so that a refusal keeps the old backup too.
    problems = _problems(checks, candidate)
    if problems:
        return Release("refused", problems, before, before)

    _replace(site / "previous", live)
    _replace(live, candidate)

    # Some faults only show once the release is in place.
    problems = _problems(health, live)
    if not problems:
        return Release("deployed", [], before, folder_sha256(live))

    if roll_back(site, before, health):
        return Release("rolled-back", problems, before, folder_sha256(live))
    return Release("rollback-failed", problems, before, folder_sha256(live))
    # endregion


def roll_back(site: Path, known_good_sha256: str, health: Probe) -> bool:
    """Make "live" an exact copy of "previous", and return whether the known-good release is really back.

    Return True only if the `folder_sha256` of "live" is then `known_good_sha256` and `health` finds no problem in it.
    Do not remove "previous". If the site has no "previous", leave "live" as it is and return False.
    """
    # region solution
    live = site / "live"
    previous = site / "previous"
    if not previous.is_dir():
        return False
    _replace(live, previous)

    # The hash proves that these are the right files.
    if folder_sha256(live) != known_good_sha256:
        return False
    # The health check proves that they still work.
    return not _problems(health, live)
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
        # A probe that crashed has not shown that the release is sound.
        return [f"The probe raised {error!r}."]


# endregion
