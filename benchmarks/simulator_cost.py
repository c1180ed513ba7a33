"""CPU time of one simulated call, without the SDK, as the request grows.

python benchmarks/simulator_cost.py
"""

import json
import time
from typing import Any

import httpx2

from dojo.kit.models import DEFAULT_MODEL
from dojo.sim import Call, Forever, Simulator

_SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
_TOOLS = [{"name": f"search_{n}", "description": "Search the documents.", "input_schema": _SCHEMA} for n in range(5)]
_SENTENCE = "Basil grows best in a warm hall with plenty of light. "


def _request(messages: list[dict[str, Any]]) -> httpx2.Request:
    body = {"model": DEFAULT_MODEL, "max_tokens": 1024, "tools": _TOOLS, "messages": messages}
    return httpx2.Request("POST", "http://sim/v1/messages", json=body)


def tool_loop(turns: int) -> httpx2.Request:
    """A history of calls and results, each call with a thinking block to verify."""
    sim = Simulator().script(Forever(Call("search_0", {"query": "basil"})))
    messages: list[dict[str, Any]] = [{"role": "user", "content": "Where does basil grow?"}]
    for _ in range(turns):
        blocks = json.loads(sim.handle(_request(messages)).content)["content"]
        result = {"type": "tool_result", "tool_use_id": blocks[-1]["id"], "content": _SENTENCE}
        messages += [{"role": "assistant", "content": blocks}, {"role": "user", "content": [result]}]
    return _request(messages)


def cited_document(sentences: int) -> httpx2.Request:
    source = {"type": "text", "media_type": "text/plain", "data": _SENTENCE * sentences}
    document = {"type": "document", "source": source, "citations": {"enabled": True}}
    return _request([{"role": "user", "content": [document, {"type": "text", "text": "Basil?"}]}])


def milliseconds(request: httpx2.Request) -> float:
    """The least of several runs, answered by the reader."""
    times = []
    for _ in range(9):
        sim, start = Simulator(), time.process_time()
        sim.handle(request).read()
        times.append(time.process_time() - start)
        assert not sim.violations, sim.violations[0]
    return min(times) * 1000


if __name__ == "__main__":
    for build, sizes in ((tool_loop, (0, 3, 30, 300)), (cited_document, (30, 300, 3000, 30_000))):
        for size in sizes:
            request = build(size)
            print(f"{build.__name__}({size}): {len(request.content) / 1000:.1f} kB, {milliseconds(request):.2f} ms")
