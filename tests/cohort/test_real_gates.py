from pathlib import Path

import pytest

from dojo.cohort.run import Cohort, grade_cohort
from dojo.cohort.terms import Terms
from dojo.running.confinement.cell import obstacle

GATES = sorted(path.parent.name for path in Path(__file__).parents[2].glob("gates/*/gate.toml"))


@pytest.mark.parametrize("gate", GATES)
def test_confinement_leaves_a_real_gate_all_that_it_needs(course, tmp_path, gate):
    """Grading stops unless the reference passes on the same terms. The starters are then all still to do."""
    (tmp_path / "subs").mkdir()
    (tmp_path / "subs/starters").symlink_to(course.exercises)
    cohort = Cohort.find(course, tmp_path / "subs", tmp_path / "out")
    (row,) = grade_cohort(cohort, Terms(gate, confined=obstacle() is None), jobs=1)
    assert (row.verdict, row.score, row.flags) == ("failed", 0, [])
    assert "todo" in row.unpassed.values()
    assert "dojo-grade-" not in (tmp_path / "out/feedback/starters.html").read_text(encoding="utf-8")
