"""The inputs that the checks of this module share."""

from dojo.checking.tools import blocks_of
from dojo.kit.models import (
    CODE_EXECUTION_NAME,
    CODE_EXECUTION_TYPE,
    DEFAULT_MODEL,
    WEB_SEARCH_NAME,
    WEB_SEARCH_TYPE,
)
from dojo.sim import Simulator

CODE_TOOL = {"type": CODE_EXECUTION_TYPE, "name": CODE_EXECUTION_NAME}
SEARCH_TOOL = {"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME}
STATISTICS = "What is the mean of the kilograms column? No plot is needed."


def harvest(rows):
    return "week,kilograms\n" + "".join(f"{week},{300 + week * 37 % 101}\n" for week in range(1, rows + 1))


# The address is reserved for examples, and only the container is asked to reach it.
TASKS = {
    "small": (harvest(12), STATISTICS),
    "large": (harvest(1000), STATISTICS),
    "broken": (harvest(12) + "13,3,41,kg\n", STATISTICS),
    "url": (harvest(12), "Download https://example.com/prices.csv and join it to this table."),
}


def replies_to(sim, client, *steps):
    """The replies to one question, without any code of the learner's. Every step but the last must pause."""
    sim.script(*steps)
    messages, replies = [{"role": "user", "content": "Plot the harvest."}], []
    for _ in steps:
        reply = client.messages.create(
            model=DEFAULT_MODEL, max_tokens=4096, messages=messages, tools=[CODE_TOOL, SEARCH_TOOL]
        )
        replies.append(reply)
        messages.append(reply.to_param())
    return replies


def uploads(sim):
    """The uploaded files that are still stored."""
    return [file for file in sim.files.values() if not file.downloadable]


def attached(exchange):
    """The ids of the files attached to the request's latest user message."""
    latest = [message for message in exchange.request["messages"] if message["role"] == "user"][-1]
    return [block["file_id"] for block in blocks_of([latest], "container_upload")]


def container_of(exchange):
    named = exchange.request.get("container")
    return named.get("id") if isinstance(named, dict) else named


def memo_rows(impl):
    """The learner's comparison on fixed tables and one model, whatever the options of this run."""
    compare, sim = impl.load("3b_6/step4_measure.py::compare"), Simulator()
    return {task: compare(sim.client(), *given, DEFAULT_MODEL, sim.clock) for task, given in TASKS.items()}
