"""Picking tools by the words that a request shares with their names and descriptions."""

import re

from dojo.sim.passages import plain_passages
from dojo.sim.request import Block
from dojo.sim.terms import scores, terms

_CLAUSE_BREAK = re.compile(r"\bthen\b|\band\b|[;、。]|[.?,] |てから|そして")
# A sentence that says what a tool is not for should not attract those very requests.
_EXCLUSION = re.compile(r"\b(?:not|never|don't|cannot|instead)\b|ません|ない[。でこ]|代わりに", re.I)
# A question of fact is looked up, even if it happens to mention deleting.
_INQUIRY = re.compile(r"^(?:what|when|where|which|who|why|how)\b|(?:何|いつ|どこ|だれ|誰|なぜ|どう).*[？?]$", re.I)
_PATH = {"type": "string"}
_BUILTIN = {
    "web_search": ("Search the web or internet online for the latest news and research. ウェブ 最新", {}),
    "code_execution": ("Run code to analyse data, compute statistics and plot a CSV. 分析 統計 グラフ 計算", {}),
    "str_replace_based_edit_tool": ("View, read or show a file.", {"command": {"const": "view"}, "path": _PATH}),
    "memory": ("Remember and recall.", {"command": {"const": "view"}, "path": {"const": "/memories"}}),
    "bash": ("Run a shell command.", {"command": {"const": "ls"}}),
}


def input_schema(tool: Block) -> Block:
    if "input_schema" in tool:
        return dict(tool["input_schema"])
    properties = _BUILTIN[tool["name"]][1]
    return {"type": "object", "properties": properties, "required": list(properties)}


def _described(tool: Block) -> frozenset[str]:
    description = tool.get("description", "") if "input_schema" in tool else _BUILTIN[tool["name"]][0]
    return terms(" ".join(p.text for p in plain_passages(description, "") if not _EXCLUSION.search(p.text)))


def plan(question: str, tools: list[Block]) -> list[Block]:
    """The best tool for each clause of the request, in order."""
    is_inquiry = bool(_INQUIRY.search(question))
    if is_inquiry and any("search" in tool["name"] for tool in tools):
        tools = [tool for tool in tools if not terms(tool["name"]) & terms("delete")]
    names = [terms(tool["name"]) for tool in tools]
    described = [name | _described(tool) for name, tool in zip(names, tools, strict=True)]
    chosen: dict[str, Block] = {}
    for clause in _CLAUSE_BREAK.split(question):
        wanted = terms(clause)
        fits = [a + b / 2 for a, b in zip(scores(wanted, described), scores(wanted, names), strict=True)]
        if any(fits):
            best = tools[fits.index(max(fits))]
            chosen[best["name"]] = best
    if chosen:
        return list(chosen.values())
    # A question that no tool's description covers can still be looked up.
    searching = [tool for tool, name in zip(tools, names, strict=True) if "search" in name]
    return searching[:1] if is_inquiry or len(terms(question)) > 1 else []
