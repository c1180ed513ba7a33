"""Stage 3: write three tests that wrong code cannot get past.

Each attack uses `assert`. It must pass on the reference, and fail on a copy with a mistake planted. An exception
that you do not catch fails it too. The imports below give whichever copy is under attack.

There are `read_runs`, `output_file_ids` and `save_outputs`. To get replies for them:

    client = Simulator().script([CodeRun("ls", stdout="a.png", files={"a.png": b"1"}), "Done."]).client()
    replies = Analyst(client, "data.csv", b"n").ask("Plot it.")

That needs `Simulator`, `CodeRun` and `Analyst`. A run also takes stderr, return_code, and an error
such as "unavailable". Save files only in a `TemporaryDirectory`, as a `Path`.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from dojo.sim import CodeRun, Simulator

from ..assistant.analyst import Analyst, read_runs
from ..assistant.downloads import output_file_ids, save_outputs


def attack_failed_run() -> None:
    """A command that fails, as on a broken CSV or without a network, in a reply that still ends normally.

    It must fail on a `read_runs` that reports only the commands that worked.
    """
    raise NotImplementedError


def attack_no_output_file() -> None:
    """A reply without an output file. There is more than one way for that to happen.

    It must fail on an `output_file_ids` that takes every result for that of a command that ran.
    """
    raise NotImplementedError


def attack_same_name() -> None:
    """Two outputs with the same name.

    It must fail on a `save_outputs` that lets one replace the other.
    """
    raise NotImplementedError
