"""What a submission is using in all, over its processes and files."""

import contextlib
import os

import psutil

from dojo.language import tr
from dojo.running.confinement.cell import MEGABYTE, MOST_DISK, Cell
from dojo.running.confinement.processes import descendants

MOST_PROCESSES = 64
MOST_FILES = 20_000


def excess(cell: Cell, family: int, is_forked: bool) -> str | None:
    """The limit that the processes below `family` have passed, as a message for the learner.

    Where workers are forked, `family` and its children are only the servers that fork them.
    """
    processes = descendants(family)
    if len(processes) > MOST_PROCESSES:
        return tr(
            "The code started more than {most_processes} processes, and was stopped.", most_processes=MOST_PROCESSES
        )
    idle = {family, *(process.pid for process in processes if _parent(process) == family)} if is_forked else set()
    if sum(map(_memory, {family, *(process.pid for process in processes)} - idle)) > cell.memory:
        return tr("The code used more than {memory} MB of memory, and was stopped.", memory=cell.memory // MEGABYTE)
    if _overfills(cell.scratch):
        return tr(
            "The code wrote more than {most_disk} MB or {most_files:,} files, and was stopped.",
            most_disk=MOST_DISK // MEGABYTE,
            most_files=MOST_FILES,
        )
    return None


def _parent(process: psutil.Process) -> int:
    try:
        return process.ppid()
    except psutil.Error:
        return 0


def _memory(pid: int) -> int:
    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0


def _overfills(folder: str) -> bool:
    size = count = 0
    waiting = [folder]
    while waiting:
        with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                size, count = size + entry.stat(follow_symlinks=False).st_size, count + 1
                if size > MOST_DISK or count > MOST_FILES:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
    return False
