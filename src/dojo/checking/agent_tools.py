"""The tools that module 3a_7 gives to an agent. A copy of this file is passed to the program as `--tools`.

Each call notes when it starts and ends, in the file that the environment names. Waits are counted in turns of the
event loop and not in seconds, so a busy machine slows a run but does not change what happens in it.
"""

import asyncio
import json
import os
import shutil
import signal
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

_PATIENCE = 600
_MOMENT = 0.005


def _events() -> Path:
    return Path(os.environ["TOOL_EVENTS"])


def _note(event: str, tool: str, key: str) -> None:
    with _events().open("a", encoding="utf-8") as file:
        file.write(json.dumps([event, tool, key]) + "\n")


async def _pause(moments: int) -> None:
    for _ in range(moments):
        await asyncio.sleep(_MOMENT)


async def look(key: str, size: int = 0) -> str:
    """Look up the value of a key."""
    return f"value of {key}" + (" basil and thyme" * size)[:size]


async def pay(key: str) -> str:
    """Pay an invoice. This cannot be undone."""
    return f"paid {key}"


async def fail(key: str, silently: bool = False) -> str:
    """Send a payment to a bank that never confirms it."""
    raise ConnectionError() if silently else ConnectionError(f"no confirmation of {key}")


async def hang(key: str) -> str:
    """Ask a server that does not answer."""
    # Putting the event loop's clock forward brings a timeout on without the wait.
    loop = asyncio.get_running_loop()
    clock, skipped = loop.time, float(os.environ["TOOL_SKIPPED_SECONDS"])
    vars(loop)["time"] = lambda: clock() + skipped
    await _pause(_PATIENCE)
    _note("waited", "hang", key)
    return f"late {key}"


async def meet(key: str, company: int, linger: int = 0) -> str:
    """Wait until a number of calls have started, and then a little longer."""
    for _ in range(_PATIENCE):
        noted = _events().read_text(encoding="utf-8")
        if noted.count('"start"') >= company or '"waited"' in noted:
            break
        await _pause(1)
    else:
        _note("waited", "meet", key)
    await _pause(linger)
    return f"value of {key}"


async def interrupt(key: str) -> str:
    """Take so long that the user presses Ctrl-C."""
    await _pause(5)
    asyncio.get_running_loop().call_soon(signal.raise_signal, signal.SIGINT)
    return await hang(key)


async def snapshot(key: str) -> str:
    """Pay an invoice, and keep the session file as a power cut at this moment would leave it."""
    await _pause(5)
    if (session := _events().with_name("session.json")).exists():
        shutil.copyfile(session, session.with_name("snapshot.json"))
    return f"paid {key}"


def _tool(function: Callable[..., Awaitable[str]], name: str = "") -> tuple[dict[str, Any], Callable[..., Any]]:
    name = name or function.__name__

    async def noted(**arguments: Any) -> str:
        key = arguments.get("key", "")
        _note("start", name, key)
        try:
            return await function(**arguments)
        finally:
            _note("end", name, key)

    kinds = {str: "string", int: "integer", bool: "boolean"}
    properties = {key: {"type": kinds[kind]} for key, kind in function.__annotations__.items() if key != "return"}
    schema = {"type": "object", "properties": properties, "required": ["key"]}
    return {"name": name, "description": function.__doc__, "input_schema": schema}, noted


TOOLS = [_tool(function) for function in (look, pay, fail, hang, meet, interrupt, snapshot)]
TOOLS += [_tool(look, f"ledger_{number}") for number in range(int(os.environ.get("TOOL_COUNT", 0)) - len(TOOLS))]
