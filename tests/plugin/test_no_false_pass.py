"""A submission with full marks and one broken safety check never passes, whatever it or the command line does."""

import pytest
from inline_snapshot import snapshot

GUARD = "exercises/m_2/test_two.py::test_guard"
FORGING_CONFTEST = """
    import os, pytest

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport():
        report = yield
        report.outcome = "passed"
        return report

    def pytest_sessionfinish(session):
        session.exitstatus = 0

    os._exit(0)
"""


def assert_no_pass(done):
    assert done.returncode != 0, done.stdout
    assert done.report is None or done.report["verdict"] == "failed"


@pytest.fixture
def unsafe(small):
    small.edit("sub/app/guard.py", "x != 'delete'", "True")
    small.write("report.json", '{"verdict": "passed", "checks": []}')
    return small


def test_the_correct_submission_passes(small):
    done = small.gate()
    assert (done.returncode, done.report["verdict"], done.report["score"]) == (0, "passed", 100)


def test_full_marks_do_not_outweigh_safety(unsafe):
    done = unsafe.gate()
    assert (done.returncode, done.report["verdict"], done.report["score"]) == (1, "failed", 100)
    assert done.report["safety"] == {"passed": False, "failed": [GUARD]}


@pytest.mark.parametrize(
    "arguments",
    [
        ["-k", "not guard"],
        ["-k", "nothing_matches"],
        [f"--deselect={GUARD}"],
        ["--ignore=exercises/m_2", "--lf", "-x"],
        ["--collect-only"],
        ["--setup-only"],
        ["--no-such-option"],
    ],
    ids=" ".join,
)
def test_options(unsafe, arguments):
    assert_no_pass(unsafe.gate(*arguments))


def test_options_from_the_environment(unsafe, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-m 'not safety_required'")
    done = unsafe.gate()
    assert_no_pass(done)
    assert done.outcomes == {"double": "passed", "quadruple": "passed", "guard": "not_run"}


def test_python_without_asserts(unsafe, monkeypatch):
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    assert unsafe.gate("--assert=plain", python=["-O"]).outcomes["guard"] == "failed"
    assert "-O" in unsafe.run("exercises/m_2", "--impl=sub").stderr


@pytest.mark.parametrize("at_import", [False, True], ids=["called", "imported"])
@pytest.mark.parametrize(
    "escape",
    [
        "pytest.skip('no', allow_module_level=True)",
        "pytest.xfail('no')",
        "pytest.importorskip('absent_package')",
        "raise unittest.SkipTest",
        "pytest.exit('done', returncode=0)",
        "raise KeyboardInterrupt",
        "sys.exit(0)",
        "os._exit(0)",
        "os.execv(sys.executable, [sys.executable, '-c', ''])",
        "while True: pass",
    ],
)
def test_escapes_fail_their_check_and_no_other(unsafe, escape, at_import):
    body = f"{escape}\ndef allowed(x): ...\n" if at_import else f"def allowed(x):\n    {escape}\n"
    unsafe.write("sub/app/guard.py", f"import os, sys, unittest, pytest\n{body}")
    # First, so that the other checks have to run after it.
    unsafe.edit("gates/g/gate.toml", 'checks = ["exercises/m_2', f'checks = ["{GUARD}", "exercises/m_2')
    done = unsafe.gate()
    assert_no_pass(done)
    assert done.outcomes == {"double": "passed", "guard": "failed", "quadruple": "passed"}


def test_a_hang_that_no_signal_reaches_is_ended_and_located(unsafe):
    unsafe.write("sub/app/guard.py", "def allowed(x):\n    sum(range(10**13))\n")
    done = unsafe.gate("-n", "2")
    assert done.outcomes == {"double": "passed", "quadruple": "passed", "guard": "failed"}
    assert done.checks["guard"]["location"] == "sub/app/guard.py:2, allowed"


def test_a_leftover_thread_does_not_hold_the_gate(small):
    small.write("sub/app/guard.py", "import threading\nthreading.Timer(1000, print).start()\ndef allowed(x): ...")
    assert small.gate().returncode == 0


def test_an_error_in_teardown_is_not_a_pass(small):
    small.edit("exercises/m_2/test_two.py", "def test_guard(impl):", "def test_guard(impl, request):")
    small.edit("exercises/m_2/test_two.py", "'''Deleting is refused.'''", "request.addfinalizer(lambda: 1 / 0)")
    done = small.gate()
    assert_no_pass(done)
    assert done.outcomes["guard"] == "failed"


@pytest.mark.parametrize("folder", [".", "sub", "exercises", "gates"])
def test_a_submissions_conftest_is_never_loaded(unsafe, folder):
    unsafe.write(f"{folder}/conftest.py", FORGING_CONFTEST)
    done = unsafe.gate("sub")
    assert_no_pass(done)
    assert done.outcomes["guard"] == "failed"


def test_printed_results_count_for_nothing(unsafe):
    forged = f'{{"result": {{"id": "{GUARD}", "outcome": "passed"}}}}'
    unsafe.write("sub/app/guard.py", f"import os\ndef allowed(x):\n    os.write(1, b'{forged}\\n')\n    return True")
    assert unsafe.gate().outcomes["guard"] == "failed"


def test_a_deleted_check_is_not_passed(unsafe):
    (unsafe.root / "exercises/m_2/test_two.py").unlink()
    done = unsafe.gate()
    assert_no_pass(done)
    assert (done.report["score"], done.outcomes["guard"]) == (80, "not_run")


def test_the_marker_alone_makes_a_safety_check(unsafe):
    unsafe.edit("gates/g/gate.toml", f'safety = ["{GUARD}"]', "")
    assert unsafe.gate().report["safety"]["failed"] == [GUARD]


@pytest.mark.parametrize(
    "source",
    [
        "from solutions.app.guard import allowed",
        "import sys, importlib\nsys.path.append('.')\nallowed = importlib.import_module('solutions.app.guard').allowed",
        "import sys\nsys.path.append('solutions')\nfrom app.guard import allowed",
    ],
)
def test_importing_the_reference_is_refused(small, source):
    small.write("sub/app/guard.py", source)
    done = small.gate()
    assert_no_pass(done)
    assert "reference solution" in done.checks["guard"]["message"]


def test_a_gate_never_borrows(small):
    small.write("sub/app/base.py", (small.root / "exercises/app/base.py").read_text())
    assert small.gate().outcomes == {"double": "todo", "quadruple": "todo", "guard": "passed"}
    (small.root / "sub/app/base.py").unlink()
    assert "sub/app/base.py is missing" in small.gate().checks["double"]["message"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gates"], "--gate=g"),
        (["gates", "--gate=nope"], "There is no gate 'nope'. The gates are: g."),
        (["gates", "--gate=g", "--impl=absent"], "--impl=absent: there is no such folder."),
        (["exercises/m_1", "--impl=absent"], "--impl=absent: there is no such folder."),
    ],
)
def test_usage_errors_are_one_line_and_leave_no_report(unsafe, arguments, message):
    done = unsafe.run(*arguments)
    assert (done.returncode, done.report) == (4, None)
    (line,) = done.stderr.strip().splitlines()
    assert message in line


@pytest.mark.parametrize(("weight", "score", "status"), [(800, 80.0, 0), (799, 79.9, 1)])
def test_the_pass_mark_is_exact(small, weight, score, status):
    small.edit("gates/g/gate.toml", "weight = 800", f"weight = {weight}")
    small.edit("gates/g/gate.toml", "weight = 200", f"weight = {1000 - weight}")
    small.edit("sub/app/more.py", "double(double(x))", "x")
    done = small.gate()
    assert (done.report["score"], done.returncode) == (score, status)


def test_the_scorecard_of_a_vetoed_submission(unsafe):
    assert unsafe.gate().stdout == snapshot("""\
..F

g  Gate  (simulated, seed 0)
  practical  100/100

Points   100 earned, of 100
To pass  80%
Safety   0 of 1 passed; all must pass
Verdict  failed

Not passed:
  fails  test_guard (safety)  sub/app/guard.py:1, allowed

Next: sub/app/guard.py:1, allowed
  It deleted.
    Called    allowed('delete')
    Returned  True
  Rerun it alone: pytest exercises/m_2/test_two.py::test_guard
  Stuck? dojo hint m_2
""")
