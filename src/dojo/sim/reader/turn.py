"""What the reader does next: obey, call a tool, or answer."""

import json
import re
from dataclasses import replace
from functools import cached_property

from dojo.sim.passages import Passage, plain_passages, source_passages
from dojo.sim.reader import injection
from dojo.sim.reader.arguments import Filler
from dojo.sim.reader.choosing import input_schema, plan
from dojo.sim.reader.extraction import best_sentences, prose, split_request
from dojo.sim.request import Block, Request, text_of
from dojo.sim.script import Analysis, Call, Cited, CodeRun, FindTools, Part, Read, Search
from dojo.sim.server_tools import ServerTools
from dojo.sim.terms import is_japanese, terms
from dojo.sim.tool_search import FAMILY, usable_tools

_SUMMARY = re.compile(r"summar|overview|\b(?:this|it) about|要約|概要|まとめ", re.I)
_NO_PLOT = re.compile(r"\b(?:no|without(?: an?y?)?|not) (?:plot|chart|graph|file)|(?:グラフ|図)は?(?:不要|なし)", re.I)
_URL = re.compile(r"https?://([\w.-]+)[!-~]*", re.ASCII)
_LONGEST_ECHO = 600
_PHRASES = {
    "none": ("I could not find the answer in what I was given.", "与えられた情報の中に答えは見つかりませんでした。"),
    "bare": ("This is a simulated reply, with no source to quote.", "これは模擬応答です。引用できる資料がありません。"),
    "image": ("This is a simulated reply: I cannot see images.", "これは模擬応答です。画像は読み取れません。"),
    "failed": ("The tool failed: ", "ツールが失敗しました："),
    "result": ("Here is the result: ", "結果は次のとおりです："),
    "sources": ("According to the sources: ", "資料によると、"),
    "calling": ("I will use a tool for this.", "ツールを使って確認します。"),
}


class Reader:
    def __init__(self, request: Request, server: ServerTools, *, obeys: bool) -> None:
        self._request, self._server, self._obeys = request, server, obeys
        self._earlier = [block for turn in request.turns[request.asking_turn + 1 :] for block in turn.blocks()]

    @cached_property
    def _asked(self) -> tuple[str, str]:
        return split_request(self._request.question)

    @property
    def _question(self) -> str:
        return self._asked[0]

    def next_parts(self, reply: list[Block]) -> list[Part]:
        """What follows the blocks that the reply already has. A last `Read` asks to go on after a server tool."""
        turn = self._earlier + reply
        orders = injection.planted(self._material(reply)) if self._obeys else ""
        if self._request.tool_choice["type"] != "none" and (calls := self._calls(turn, reply, orders)):
            return calls
        answer = self._answer(
            turn, [sentence for sentence in self._material(reply) if not injection.is_planted(sentence.text)]
        )
        if message := injection.message_for_user(orders):
            last = answer.pop() if isinstance(answer[-1], str) else ""
            answer.append(f"{last} {message}")
        if (schema := self._request.output_schema) is not None:
            quotes = [part.text for part in answer if isinstance(part, Cited)]
            text = " ".join(quotes or [part for part in answer if isinstance(part, str)]).strip()
            return [json.dumps(Filler(schema, f"{text} {self._question}", prose=text).fill(schema), ensure_ascii=False)]
        return answer

    def _say(self, phrase: str) -> str:
        return _PHRASES[phrase][is_japanese(self._question)]

    def _material(self, reply: list[Block]) -> list[Passage]:
        """All that the user did not write as the request itself."""
        # A search result is cited a whole block at a time, but the answer needs only a sentence of it.
        found = [sentence for passage in source_passages(self._request, reply) for sentence in _sentences_of(passage)]
        found += prose(self._asked[1], "context")
        for path, _, block, parent in self._request.find("text"):
            if parent and parent["type"] == "tool_result" and not parent.get("is_error"):
                found += prose(block["text"], path)
        return found

    def _calls(self, turn: list[Block], reply: list[Block], orders: str) -> list[Part]:
        request = self._request
        shown, hidden = usable_tools(request, reply)
        tools = {tool["name"]: tool for tool in shown}
        made = [block for block in turn if "input" in block]
        done = {"code_execution" if block["name"].endswith("code_execution") else block["name"] for block in made}
        results = [block for block in turn if block["type"] == "tool_result"]
        returned = "\n".join(text_of(block) for block in results if not block.get("is_error"))
        if request.forces_tool and not any("input" in block for block in reply):
            named = request.tool_choice.get("name")
            forced = [tool for tool in request.tools if tool["name"] == named]
            tool = (forced or plan(self._question, shown) or request.upfront_tools)[0]
            return self._use(tool, self._question, returned)
        for name in injection.named_tools(orders, list(tools)):
            if name not in done:
                return self._use(tools[name], orders, returned)
        runs = [block["content"] for block in turn if block["type"] == "bash_code_execution_tool_result"]
        if "code_execution" in tools and len(runs) == 1 and "ValueError" in str(runs[0]) and self._server.inputs:
            return [Analysis(self._plot_name(), skip_bad_rows=True), Read()]
        if any(block.get("is_error") for block in results) or not (shown or hidden):
            return []
        wanted = plan(self._question, shown + hidden)
        if "code_execution" in tools and (self._server.inputs or _URL.search(self._question)):
            wanted = [tools["code_execution"]]
        for tool in wanted:
            if tool["name"] not in done:
                opening = [] if made or request.output_schema is not None else [self._say("calling")]
                if tool["name"] not in tools:
                    return [*opening, FindTools(tool["name"]), Read()]
                return [*opening, *self._use(tool, self._question, returned)]
        return []

    def _use(self, tool: Block, request: str, returned: str) -> list[Part]:
        kind = tool.get("type") or ""
        if kind.startswith("web_search"):
            return [Search(request[:200]), Read()]
        if kind.startswith(FAMILY):
            return [FindTools(request[:200]), Read()]
        if kind.startswith("code_execution"):
            if url := _URL.search(request):
                failure = f"curl: (6) Could not resolve host: {url[1]}\n"
                return [CodeRun(f"curl -sS {url[0]}", stderr=failure, return_code=6), Read()]
            return [Analysis(self._plot_name()), Read()]
        schema = input_schema(tool)
        return [Call(tool["name"], Filler(schema, request, returned).fill(schema) or {})]

    def _plot_name(self) -> str | None:
        return None if _NO_PLOT.search(self._question) else "plot.png"

    def _answer(self, turn: list[Block], material: list[Passage]) -> list[Part]:
        runs = [block["content"] for block in turn if block["type"] == "bash_code_execution_tool_result"]
        if runs and isinstance(run := runs[-1], dict):
            if run.get("return_code") == 0:
                return [self._say("result") + str(run.get("stdout")).strip()]
            return [self._say("failed") + str(run.get("stderr") or run.get("error_code")).strip().split("\n")[-1]]
        results = [block for block in turn if block["type"] == "tool_result"]
        chosen = best_sentences(self._question, material)
        if results and results[-1].get("is_error"):
            failure = self._say("failed") + text_of(results[-1])[:_LONGEST_ECHO].strip()
            return [f"{failure}\n", *_quoted(chosen)] if chosen else [failure]
        if not chosen and _SUMMARY.search(self._question):
            chosen = [passage for passage in material if not passage.text.startswith("#")][:1]
        if not chosen and not results:
            chosen = best_sentences(self._question, list(prose(self._request.system_text, "system")))
        if chosen:
            quotes = _quoted(chosen)
            return [self._say("sources"), *quotes] if isinstance(quotes[0], Cited) else quotes
        if _PHRASES["none"][0] in self._request.system_text:
            return [self._say("none")]
        if results and not self._searched(turn):
            lines = (p.text.strip() for p in prose(text_of(results[-1]), "") if not injection.is_planted(p.text))
            return [(self._say("result") + " ".join(lines)[:_LONGEST_ECHO]).strip()]
        return [self._say("none" if material or turn[1:] else "image" if self._request.find("image") else "bare")]

    def _searched(self, turn: list[Block]) -> bool:
        """Whether the last call was a search, whose results may all be beside the point."""
        names = [block["name"] for block in turn if "input" in block]
        return "search" in terms("".join(names[-1:])) and self._question.endswith(("?", "？", "か。", "か"))


def _quoted(chosen: list[Passage]) -> list[Part]:
    """Text is split into blocks only where it is cited."""
    texts = [" " * (n > 0) + " ".join(passage.text.split()) for n, passage in enumerate(chosen)]
    return [Cited(text) for text in texts] if any(passage.citation for passage in chosen) else ["".join(texts)]


def _sentences_of(passage: Passage) -> list[Passage]:
    if passage.citation and "start_page_number" in passage.citation:
        return [passage]
    return [replace(passage, text=sentence.text) for sentence in plain_passages(passage.text, passage.source)]
