"""Running one module as `pytest exercises/ID` would, from a warm process."""

from collections.abc import Callable, Iterable, Sequence

from dojo.course.catalog import Course, Unit
from dojo.grading.results import Result
from dojo.grading.runner import Job
from dojo.grading.warm import WarmRunner
from dojo.grading.workers import Worker


class Superseded(Exception):
    """A run was given up, because its verdict would be on code that has since changed."""


class ModuleRunner(WarmRunner):
    def __init__(self, course: Course, module: Unit, is_superseded: Callable[[], bool]) -> None:
        super().__init__(course, module.checks)
        self._module = module
        self._is_superseded = is_superseded

    def check(self) -> list[Result]:
        return self.run(self._module.checks, [])

    def stand_by(self) -> None:
        """Let pytest start up now, so that the next save waits only for the checks."""
        self.prepare([check.id for check in self._module.checks], [])

    def _job(self, check_ids: Iterable[str], options: Sequence[str]) -> Job:
        return super()._job(check_ids, options) | {"module_run": True}

    def _patrol(self, child: Worker | None) -> None:
        if self._is_superseded():
            raise Superseded
