"""The learner's eval cases, and their figures recomputed from the requests that were really sent."""

from dojo.checking.tools import words_in
from dojo.kit import sample
from dojo.kit.library import Library, NoteStore
from dojo.kit.tool_cases import NO_TOOL, SAMPLE_NOTES, parse_tool_cases
from dojo.language import tr
from dojo.sim import Call, Forever, Simulator

from .scenario import LIST


def own_cases(impl):
    source = impl.implementation.source("submission/l3a_cases.csv")
    file = impl.implementation.course.shown(source.path)
    cases = parse_tool_cases(source.text, file)
    assert cases, tr("{file} has no cases. Add one row for each, under the header.", file=file)
    return cases


def sample_tools(impl):
    return impl.load("assistant/agent.py::assistant_tools")(Library(sample.documents()), NoteStore(SAMPLE_NOTES))


def observed(cases, exchanges):
    """A row for each case, from the conversation that opened with its prompt."""
    conversations = {}
    for exchange in exchanges:
        conversations.setdefault(words_in(exchange.request["messages"][0]["content"]), []).append(exchange)
    rows = []
    for case in cases:
        turns = conversations.get(case.prompt)
        assert turns, tr(
            "No conversation opened with {prompt!r}. Put each case, word for word, to a new one.", prompt=case.prompt
        )
        calls = [call["name"] for turn in turns for call in turn.tool_calls]
        last = turns[-1].response
        finished = last["stop_reason"] in ("end_turn", "stop_sequence")
        rows.append(
            {
                "prompt": case.prompt,
                "expected": " ".join(case.expected) or NO_TOOL,
                "called": " ".join(calls) or NO_TOOL,
                "score": int(finished and tuple(dict.fromkeys(calls)) == case.expected),
                "requests": len(turns),
                "reply": words_in(last["content"]),
            }
        )
    return rows


def memo_figures(impl, rows):
    """`rows` are the `observed` ones of an offline run. Nothing here depends on the seed or the model."""
    return {
        "cases": len(rows),
        "accuracy": sum(row["score"] for row in rows) / len(rows),
        "requests": sum(row["requests"] for row in rows),
        **cap_figures(impl),
    }


def cap_figures(impl):
    return {
        "runaway_turns": _turns_taken(impl, LIST),
        "failing_turns": _turns_taken(impl, Call("read_document", {"source": "missing.md"})),
    }


def _turns_taken(impl, call):
    sim = Simulator().script(Forever(call))
    impl.load("assistant/agent.py::ask_assistant")(sim.client(), "What do we have?", sample_tools(impl))
    return len(sim.log)
