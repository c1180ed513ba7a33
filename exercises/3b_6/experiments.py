"""The inputs that the checks of this module share."""

from contextlib import suppress
from itertools import cycle

import httpx2
from anthropic import AnthropicError, APIError

from dojo.checking.tools import blocks_of, reply_of, words_in
from dojo.errors import DojoError
from dojo.kit.models import (
    CODE_EXECUTION_NAME,
    CODE_EXECUTION_TYPE,
    DEFAULT_MODEL,
    WEB_SEARCH_NAME,
    WEB_SEARCH_TYPE,
)
from dojo.language import tr
from dojo.sim import CodeRun, Fault, Forever, Simulator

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


def questions_in(exchange):
    return [words_in(message["content"]) for message in exchange.request["messages"] if message["role"] == "user"]


def container_of(exchange):
    named = exchange.request.get("container")
    return named.get("id") if isinstance(named, dict) else named


def memo_rows(impl, tasks=TASKS):
    """The learner's comparison on fixed tables and one model, whatever the options of this run."""
    compare, sim = impl.load("3b_6/step4_measure.py::compare"), Simulator()
    return {task: compare(sim.client(), *TASKS[task], DEFAULT_MODEL, sim.clock) for task in tasks}


def reply_with_outputs(sim, files):
    """A reply whose command made `files`, which is quicker than asking for one."""
    stored = [sim.files.add(name, content, downloadable=True) for name, content in files.items()]
    outputs = [{"type": "bash_code_execution_output", "file_id": file.id} for file in stored]
    result = {"type": "bash_code_execution_result", "stdout": "", "stderr": "", "return_code": 0, "content": outputs}
    call = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "bash_code_execution", "input": {"command": "ls"}}
    return reply_of(
        call, {"type": "bash_code_execution_tool_result", "tool_use_id": call["id"], "content": result}, stop="end_turn"
    )


def press_ctrl_c(request):
    raise KeyboardInterrupt


class UnwrappedError(AnthropicError, httpx2.TransportError):
    """No APIError, like that of a dropped stream. One parent gets it past the SDK, and the other past the simulator."""


def fail_in_the_sdk(request):
    raise UnwrappedError("The request could not be sent.")


def press_ctrl_c_in_a_download(sim, patch):
    serve = sim.files.serve
    patch.setattr(
        sim.files, "serve", lambda sent: (press_ctrl_c if sent.url.path.endswith("/content") else serve)(sent)
    )


def require_every_deletion_is_tried(sim, patch, run, name):
    """`run(client)` makes an upload and three outputs. Every deletion fails, whichever comes first."""
    handle, drawn = sim.handle, CodeRun(files={"1.png": b"1", "2.png": b"2", "3.png": b"3"})
    answers = Forever(lambda request: [drawn, "Done."] if request.tools else "Done.")
    statuses, tried = cycle([500, "connection", 403]), set()

    def refuse_deletions(sent):
        # A scripted fault cannot tell a deletion from a download, so it is scripted just as the deletion arrives.
        sim.clear_script()
        if sent.method == "DELETE":
            tried.add(sent.url.path.rpartition("/")[2])
            sim.script(Fault(next(statuses), path=sent.url.path))
        sim.script(answers)
        return handle(sent)

    patch.setattr(sim, "handle", refuse_deletions)
    with suppress(APIError, DojoError, ExceptionGroup):
        run(sim.client(max_retries=0))
    left = [file.filename for file in sim.files.values() if file.id not in tried]
    assert not left, tr(
        "A deletion failed in {name}, and you did not try to delete {left}, which would stay stored. "
        "Try every deletion, whatever happened to the others. contextlib.ExitStack does that for its callbacks.",
        name=name,
        left=left,
    )


def store_a_colleagues_files(sim):
    """Files in the same account, under names that the learner's code also uses."""
    names = {"data.csv": False, "word_counts.csv": False, "plot.png": True}
    return [sim.files.add(name, b"theirs", downloadable=output).id for name, output in names.items()]


def require_stored(sim, kept, name, situation):
    """The Files API holds the files with the ids in `kept`, and no others."""
    left = [file.filename for file in sim.files.values() if file.id not in kept]
    assert not left, tr(
        "After {name} met {situation}, the Files API still stores {left}. Nobody will come back for them. Clean up "
        "after every ending and every error. `except Exception` misses Ctrl-C, and `finally` does not.",
        name=name,
        situation=f"{situation!r:.80}",
        left=left,
    )
    assert set(kept) <= set(sim.files), tr(
        "After {name} met {situation}, a file that is still needed is gone from the Files API. Delete only your own "
        "upload, and outputs that are saved or that the caller will never see.",
        name=name,
        situation=f"{situation!r:.80}",
    )


def outputs_of(reply):
    results = blocks_of([reply], "bash_code_execution_tool_result")
    return [output["file_id"] for result in results for output in result["content"].get("content", [])]
