"""Time that passes only when the simulator, or a check, says so."""

from datetime import datetime, timedelta

from dojo.kit.models import AS_OF


class Clock:
    """Call it as you would `time.monotonic`."""

    def __init__(self) -> None:
        self._now = 0.0

    def __call__(self) -> float:
        return self._now

    def advance(self, seconds: float) -> None:
        """Also stands in for `time.sleep`."""
        if seconds < 0:
            raise ValueError("The clock cannot go back.")
        self._now += seconds

    def reach(self, moment: float) -> None:
        self._now = max(self._now, moment)


def timestamp(moment: float) -> str:
    """A moment of the virtual clock as a date. The clock starts on the day of the model table."""
    return (datetime.fromisoformat(AS_OF) + timedelta(seconds=moment)).isoformat(timespec="seconds") + "Z"
