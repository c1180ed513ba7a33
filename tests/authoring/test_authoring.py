"""Stubs, attacks, and the faults that `dojo check` finds in a course."""

import subprocess

import pytest
from inline_snapshot import snapshot

from dojo.authoring.audit import audit_unit
from dojo.course.catalog import Course
from dojo.course.implementation import Implementation
from dojo.course.stubs import starter
from dojo.errors import DojoError
from dojo.plugin.attacks import Attacks
from dojo.running.runner import Runner

from ..support import DOJO

REFERENCE = '''\
"""Use `Counter`."""

import math
from collections import Counter, deque

# region solution
SECRET = deque()
# endregion


def root(x):
    """The root."""
    # region solution
    return math.sqrt(x)
    # endregion


def half(x):
    # region solution
    # starter: return x // 2
    return x / 2
    # endregion
'''
MISTAKES = """
    [wrong]
    file = "app/base.py"
    symptom = "It triples."
    caught_by = "test_double"
    edits = [["2 * x", "3 * x"]]

    [endless]
    file = "app/base.py"
    symptom = "It hangs."
    caught_by = "test_double"
    edits = [["return 2 * x", "while True: pass"]]
"""


def dojo(*arguments):
    command = [*DOJO, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_a_stub_keeps_the_specification_and_nothing_of_the_answer(small):
    small.write("solutions/app/base.py", REFERENCE)
    small.write("solutions/m_1/docstrings.ja.toml", '["app/base.py"]\nroot = "平方根。\\n\\n二行目。"')
    assert starter(Course(small.root), "app/base.py", "ja") == snapshot('''\
"""Use `Counter`."""

from collections import Counter


def root(x):
    """平方根。

    二行目。
    """
    raise NotImplementedError


def half(x):
    return x // 2
''')


def test_an_unclosed_region_is_refused(small):
    small.edit("solutions/app/base.py", "# endregion", "")
    with pytest.raises(DojoError, match=r"base\.py has a '# region solution' without"):
        starter(Course(small.root), "app/base.py")


def test_regenerating_stubs_keeps_what_it_overwrites(small):
    small.write("exercises/app/base.py", "my work")
    assert dojo("stubs").returncode == 0
    assert [path.read_text() for path in small.root.glob(".dojo/backups/*/exercises/app/base.py")] == ["my work"]


def test_stubs_are_never_regenerated_in_a_workspace(workspace):
    (workspace.exercises / "assistant/bm25.py").write_text("my work")
    assert dojo("stubs").returncode == 2
    assert (workspace.exercises / "assistant/bm25.py").read_text() == "my work"


@pytest.fixture
def attack(small):
    def require(body, mistake):
        small.write("solutions/m_1/mistakes.toml", MISTAKES)
        small.write("sub/m_1/attack.py", f"from ..app.base import double\ndef attack():\n    {body}\n")
        Attacks(Implementation(Course(small.root), small.root / "sub"), "m_1").require("m_1/attack.py::attack", mistake)

    return require


@pytest.mark.parametrize("mistake", ["wrong", "endless"])
def test_an_attack_must_tell_right_from_wrong(attack, mistake, monkeypatch):
    monkeypatch.setattr("dojo.plugin.attacks.MUTANT_TIME_LIMIT", 0.2)
    attack("assert double(2) == 4", mistake)
    with pytest.raises(AssertionError, match="passes on code with this mistake"):
        attack("assert True", mistake)
    with pytest.raises(AssertionError, match="failed on the reference"):
        attack("assert False", mistake)


@pytest.mark.parametrize(
    ("file", "old", "new", "fault"),
    [
        ("exercises/assistant/retriever.py", "k: int = 60", "k: int = 6", "differs from its generated stub"),
        ("exercises/3b_2/test_2_build.py", "@pytest.mark.build(FUSION)\n", "", "exactly one stage marker"),
        ("exercises/3b_2/module.toml", 'hints."3b_2/step3_attack.py"', "hints.other", "no hints for"),
        ("solutions/3b_2/docstrings.ja.toml", "attack_tie =", "other =", "disagree on: attack_tie"),
        ("solutions/3b_2/mistakes.toml", '"test_fusion_scores"', '"test_empty_input"', "ranks-from-zero is not caught"),
        ("exercises/3b_2/labels.ja.toml", "rank =", "other =", "'rank' stands in a table, and has no Japanese"),
        ("exercises/3b_2/labels.ja.toml", "hybrid =", "other =", "'hybrid' stands in a table, and has no Japanese"),
        ("solutions/3b_2/step5_explain.md", "= 0.75", "= 0.57", "is failed on the reference"),
    ],
)
def test_a_fault_in_the_course_is_found(workspace, file, old, new, fault):
    path = workspace.root / file
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with Runner(workspace) as runner:
        assert fault in "\n".join(audit_unit(workspace, workspace.unit("3b_2"), runner))


def test_a_gate_that_disagrees_with_the_markers_is_found(small):
    small.edit("gates/g/gate.toml", "safety = [", "required = [")
    done = dojo("check", "g")
    assert done.returncode == 1
    assert "markers disagree on exercises/m_2/test_two.py::test_guard" in done.stdout
