"""Using several runners at once. Gates, the watch, cohorts and `dojo check` all do so through `in_parallel`."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

from dojo.course.catalog import Course
from dojo.course.checks import Check
from dojo.running.results import Result
from dojo.running.runner import OnResult, Runner

# Early releases of Python 3.11 and 3.12 can fail in `ast.parse` when two threads are in it.
PARSING = threading.Lock()

R = TypeVar("R", bound=Runner)
Task = TypeVar("Task")
T = TypeVar("T")


@contextmanager
def in_parallel(runners: Sequence[R], work: Callable[[R, Callable[[T], None]], object]) -> Iterator[Iterator[T]]:
    """Call `work(runner, emit)` in a thread for each runner. The block iterates over what they emit.

    An exception in a thread is raised in the block. Leaving the block, as on Ctrl-C, halts every runner.
    """
    arrivals: queue.SimpleQueue[T | Future[object]] = queue.SimpleQueue()

    def emitted() -> Iterator[T]:
        working = len(runners)
        while working:
            try:
                # In short waits, which Ctrl-C can break on Windows too.
                arrival = arrivals.get(timeout=0.5)
            except queue.Empty:
                continue
            if isinstance(arrival, Future):
                arrival.result()
                working -= 1
            else:
                yield arrival

    with ThreadPoolExecutor(len(runners)) as pool:
        try:
            for runner in runners:
                runner.halted = False
                pool.submit(work, runner, arrivals.put).add_done_callback(arrivals.put)
            yield emitted()
        finally:
            for runner in runners:
                runner.halted = True
    for runner in runners:
        runner.halted = False


@contextmanager
def share_out(
    tasks: Iterable[Task], new_runner: Callable[[], R], jobs: int, work: Callable[[Task, R], T]
) -> Iterator[Iterator[tuple[Task, T]]]:
    """Give each task to the next of `jobs` runners that is free. The block gets each task with its result."""
    waiting: queue.SimpleQueue[Task] = queue.SimpleQueue()
    for task in tasks:
        waiting.put(task)

    def take_tasks(runner: R, emit: Callable[[tuple[Task, T]], None]) -> None:
        with suppress(queue.Empty):
            while not runner.halted:
                task = waiting.get_nowait()
                emit((task, work(task, runner)))

    with ExitStack() as stack:
        runners = [new_runner() for _ in range(jobs)]
        for runner in runners:
            stack.enter_context(runner)
        with in_parallel(runners, take_tasks) as finished:
            yield finished


def run_checks(
    course: Course, checks: Sequence[Check], options: Sequence[str], jobs: int = 1, on_result: OnResult | None = None
) -> list[Result]:
    """Share the checks out among `jobs` children. The results come in the order of `checks`."""
    results = {check.id: Result.of(check, "not_run") for check in checks}
    with ExitStack() as stack:
        # Sealed checks need two more processes, so one child takes them all.
        dealt = [[check for check in checks if not check.sealed][start::jobs] for start in range(jobs)]
        dealt[0] += [check for check in checks if check.sealed]
        shares = {stack.enter_context(Runner(course)): share for share in dealt}

        def run_share(runner: Runner, emit: OnResult) -> None:
            runner.run(shares[runner], options, emit)

        for result in stack.enter_context(in_parallel(list(shares), run_share)):
            results[result.id] = result
            if on_result:
                on_result(result)
    return list(results.values())
