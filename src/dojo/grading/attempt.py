"""One go at a gate."""

from dataclasses import dataclass

from dojo.course.catalog import Course, Unit
from dojo.course.checks import TRACKS
from dojo.course.implementation import Implementation
from dojo.errors import DojoError


@dataclass(frozen=True)
class Attempt:
    """Whose work is graded, at which gate, and on what terms."""

    implementation: Implementation
    unit: Unit
    seed: int = 0
    track: str = "basic"

    @property
    def course(self) -> Course:
        return self.implementation.course

    @property
    def is_own(self) -> bool:
        """Whether this is the workspace's own `exercises/`."""
        return self.implementation.folder.resolve() == self.course.exercises.resolve()

    @property
    def options(self) -> list[str]:
        return [f"--impl={self.implementation.folder}", f"--seed={self.seed}", f"--track={self.track}"]


def tracks_done(implementation: Implementation, gate: Unit) -> list[str]:
    """The tracks on which the learner has written something, in order. With none, the first."""
    targets = gate.track_targets

    def is_written(file: str) -> bool:
        try:
            return not implementation.is_todo(file)
        except DojoError:
            return False

    files = {track: {target.replace("{track}", track).partition("::")[0] for target in targets} for track in TRACKS}
    return [track for track in TRACKS if any(map(is_written, files[track]))] or [TRACKS[0]]
