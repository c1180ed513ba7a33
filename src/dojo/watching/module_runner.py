"""Running one module as `pytest exercises/ID` would, from a warm process."""

from collections.abc import Callable

from dojo.course.catalog import Course, Unit
from dojo.grading.warm import WarmRunner
from dojo.grading.workers import Worker


class Superseded(Exception):
    """A run was given up, because its verdict would be on code that has since changed."""


class ModuleRunner(WarmRunner):
    def __init__(self, course: Course, module: Unit, is_superseded: Callable[[], bool]) -> None:
        super().__init__(course, module.checks, [], module_run=True)
        self._is_superseded = is_superseded

    def _patrol(self, child: Worker | None) -> None:
        if self._is_superseded():
            raise Superseded
