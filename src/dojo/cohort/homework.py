"""Grading modules as weekly homework, by giving the snapshot of the course a gate that consists of their checks."""

from collections.abc import Sequence

import tomlkit

from dojo.course.catalog import Course
from dojo.files import write_text

HOMEWORK = "homework"


def with_homework(snapshot: Course, module_ids: Sequence[str]) -> Course:
    """Each check is worth one point, and all must pass."""
    modules = [snapshot.unit(name) for name in module_ids]
    sections = {
        module.id: {
            "weight": len(module.checks),
            "items": {check.name: {"title": {"en": check.name}, "checks": [check.id]} for check in module.checks},
        }
        for module in modules
    }
    titles = {lang: ", ".join(f"{m.id} {m.title.get(lang, '')}".strip() for m in modules) for lang in modules[0].title}
    rules = {"modules": list(module_ids), "pass_percent": 100, "title": titles, "sections": sections}
    write_text(snapshot.root / "gates" / HOMEWORK / "gate.toml", tomlkit.dumps(rules))
    return Course(snapshot.root)
