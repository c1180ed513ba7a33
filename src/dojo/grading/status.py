"""Where a learner stands."""

from dojo.course.catalog import Course, Unit


def focus(course: Course) -> list[Unit]:
    """The modules to work through, in order: the chosen gate's, or else all."""
    gate = course.chosen_gate
    return [module for module in course.modules.values() if gate is None or module.id in gate.modules]
