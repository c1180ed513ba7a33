"""`dojo run` and `connect()`."""

import os
import subprocess
import sys

from ..support import DOJO

ASK = """
from anthropic import Anthropic
reply = Anthropic().messages.create(model="claude-haiku-5-5", max_tokens=500, messages=[{"role": "user", "content": "Hi"}])
print(reply.content[-1].text)
"""  # noqa: E501
# Nothing listens here, so a request that left the process would fail.
ELSEWHERE = {"ANTHROPIC_API_KEY": "key-for-the-test", "ANTHROPIC_BASE_URL": "http://127.0.0.1:0"}


def run(work, text, *arguments, name="script.py", command=(*DOJO, "run")):
    work.write(name, text)
    environment = os.environ | ELSEWHERE
    return subprocess.run(
        [*command, name, *arguments], cwd=work.root, capture_output=True, encoding="utf-8", env=environment
    )


def test_the_simulator_answers_whatever_key_is_set(work):
    done = run(work, "from dojo.notebook import connect\nconnect(live=True)" + ASK)
    assert done.returncode == 0 and done.stdout.startswith("This is a simulated reply")
    assert done.stderr.strip().startswith("Simulated cost") and "nothing was billed" in done.stderr


def test_one_line_does_the_same_without_the_command(work):
    script = "from dojo.notebook import connect; connect()" + ASK + "from app.base import double\nprint(double(4))"
    done = run(work, script, command=[sys.executable])
    assert done.stdout.startswith("This is a simulated reply") and done.stdout.endswith("8\n") and not done.stderr


def test_the_learners_files_are_used_and_untouched_ones_are_borrowed(work):
    work.answer("more", "double(x) + 100")
    script = "from app import more\nimport exercises.app.more as same\nprint(more.quadruple(1), more is same)"
    done = run(work, script)
    assert done.stdout == "102 True\n" and "Borrowed from solutions/: app/base.py" in done.stderr
    assert run(work, script, "--impl", "solutions").stdout == "4 True\n"


def test_a_file_of_the_exercises_keeps_its_relative_imports_and_gets_its_arguments(work):
    script = "import sys\nfrom ..app.base import double\nprint(__name__, double(2), sys.argv[1:])\nsys.exit(3)"
    done = run(work, script, "--", "-x", name="exercises/m_1/trial.py")
    assert (done.stdout, done.returncode) == ("__main__ 4 ['-x']\n", 3)


def test_cells_are_named_and_an_error_points_at_its_line(work):
    done = run(work, '\ufeff# %% one\r\nprint("""\r\n# %% not a cell""")\r\n# %% two (no API)\r\n1 / 0\r\n')
    assert done.stdout == "\n# %% one\n\n# %% not a cell\n\n# %% two\n" and done.returncode == 1
    assert 'script.py", line 5' in done.stderr and "dojo/learner" not in done.stderr


def test_a_missing_file_is_named(work):
    done = subprocess.run([*DOJO, "run", "lost.py"], cwd=work.root, capture_output=True, encoding="utf-8")
    assert done.returncode == 2 and "lost.py cannot be read" in done.stderr
