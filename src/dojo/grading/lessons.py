"""Where to read about something that did not pass."""

from dojo.course.catalog import Course


def lesson_file(course: Course, unit: str) -> str:
    """A module's lesson or a gate's brief, in the learner's language."""
    name = "README.ja.md" if course.lang == "ja" else "README.md"
    return f"{'gates' if unit in course.gates else 'exercises'}/{unit}/{name}"


def teaching_unit(course: Course, check_id: str, track: str) -> str | None:
    """The module that a check belongs to; for a gate's own check, the owner of its main target."""
    check = course.check(check_id)
    if check is None:
        return None
    owners = (course.owner(target.partition("::")[0]) for target in check.targets_on(track))
    owner = next(owners, None)
    return owner.id if owner and check.unit in course.gates else check.unit
