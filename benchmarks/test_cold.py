"""Commands from a cold start. test_watch.py times the other modules, since it needs their cold runs anyway."""

from functools import partial

import ten_checks
from programs import BARE_PYTEST, DOJO, IMPORT_SDK, PYTEST, import_sdk, run

from dojo.learner.workspace import create_workspace

SECTION = "Cold runs"


def test_a_module_without_the_sdk(race, figures, course, solved, tmp_path):
    new = create_workspace(course, tmp_path / "new", "en")
    command = (PYTEST, "exercises/3b_2", "--benchmark-disable")
    runners = {
        "solved": partial(run, solved.root, *command),
        "untouched": partial(run, new.root, *command, status=1),
        "bare": ten_checks.bare_pytest(tmp_path / "bare"),
    }
    took = race(runners, 9)
    for state in ("solved", "untouched"):
        figures.slower(f"`pytest exercises/3b_2`, {state}", took[state], BARE_PYTEST, took["bare"], at_most=2.5)


def test_quick_commands(race, figures, solved, tmp_path):
    commands = ("status", "--help", "hint")
    runners = {command: partial(run, solved.root, DOJO, command) for command in commands}
    took = race(runners | {"bare": ten_checks.bare_pytest(tmp_path)}, 5)
    for command in commands:
        figures.faster(f"`dojo {command}`", took[command], BARE_PYTEST, took["bare"], at_least=1)


def test_gates(race, figures, solved):
    runners = {gate: partial(run, solved.root, PYTEST, "gates", f"--gate={gate}") for gate in solved.gates}
    took = race(runners | {"import": import_sdk}, 5)
    for gate in solved.gates:
        figures.slower(f"`pytest gates --gate={gate}`", took[gate], IMPORT_SDK, took["import"], at_most=2.5)
