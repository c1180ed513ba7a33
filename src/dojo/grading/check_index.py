"""The units' checks, remembered between commands, because parsing every test file takes longer than a status.

Only what a learner is shown comes from here. A run or a gate always reads the source.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from dojo import __version__
from dojo.course.catalog import Course, Unit
from dojo.course.checks import Check
from dojo.course.manifest import digest
from dojo.errors import DojoError
from dojo.files import read_json, read_text, write_json

FORMAT = 1


def indexed_checks(course: Course, units: Iterable[Unit]) -> dict[str, list[Check]]:
    return {unit.id: _checks_of(course, unit) for unit in units}


def _checks_of(course: Course, unit: Unit) -> list[Check]:
    path = course.state / "checks" / f"{unit.id}.json"
    sources = "".join(file.name + read_text(file) for file in sorted(unit.folder.glob("test_*.py")))
    key = [FORMAT, __version__, digest(sources.encode())]
    # An index that is absent, damaged or cannot be written costs only time.
    with suppress(DojoError, KeyError, TypeError):
        if (stored := read_json(path))["key"] == key:
            return [replace(Check(**fields), targets=tuple(fields["targets"])) for fields in stored["checks"]]
    checks = unit.checks
    with suppress(DojoError):
        write_json(path, {"key": key, "checks": [vars(check) for check in checks]})
    return checks
