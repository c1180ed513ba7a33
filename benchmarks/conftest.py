"""Ratios measured in one interleaved run. Usage: uv run --group peers pytest benchmarks"""

import os
import statistics
import time
from pathlib import Path

import pytest

from dojo.columns import columns
from dojo.course.catalog import Course
from dojo.course.implementation import reference
from dojo.course.tree import Tree

ROWS = pytest.StashKey[list]()


@pytest.fixture(scope="session")
def course():
    return Course(Path(__file__).resolve().parents[1])


@pytest.fixture(scope="session")
def solutions(course):
    with Tree(reference(course)) as tree:
        yield tree


@pytest.fixture(scope="session")
def public_data():
    if "PUBLIC_DATA" not in os.environ:
        pytest.skip("Set PUBLIC_DATA to the folder of public data sets.")
    return Path(os.environ["PUBLIC_DATA"])


@pytest.fixture
def race(benchmark, request):
    """Time `ours` with pytest-benchmark, and each peer before every round, so that noise hits all alike."""

    def run(work, ours, peers, rounds=5):
        times = {name: [] for name in peers}

        def time_peers():
            for name, peer in peers.items():
                started = time.perf_counter()
                peer()
                times[name].append(time.perf_counter() - started)

        benchmark.pedantic(ours, setup=time_peers, rounds=rounds)
        own = benchmark.stats.stats.median
        for name, seconds in times.items():
            other = benchmark.extra_info[name] = statistics.median(seconds)
            row = [work, f"{own:.4g} s", name, f"{other:.4g} s", f"{other / own:.2f}", f"{own / other:.2f}"]
            request.config.stash.setdefault(ROWS, []).append(row)

    return run


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    if rows := config.stash.get(ROWS, None):
        header = ["work", "dojo", "beside", "its time", "times faster", "times as long"]
        terminalreporter.write_line("\n".join(["", *columns([header, *rows], indent="")]))
