"""What the reference really sends, whole, so that a change to the kit or the SDK that alters it is seen."""

import json

from inline_snapshot import snapshot

from dojo.kit.models import ALWAYS_THINKING_MODEL
from dojo.kit.structured import Answer, ask_structured
from dojo.kit.tools import Tool
from dojo.sim import Call, Simulator, Thinking

MODEL = "claude-sonnet-4-6"


def test_the_turn_that_answers_a_call(model_answer):
    sim = Simulator().script(Call("count", {}), "Three.")
    tool = Tool({"name": "count", "description": "Counts.", "input_schema": {"type": "object"}}, lambda: 3)
    run_conversation = model_answer.load("assistant/loop.py::run_conversation")
    run_conversation(sim.client(), [{"role": "user", "content": "How many?"}], [tool], model=MODEL)
    call_id = sim.log[0].response["content"][0]["id"]
    assert json.loads(json.dumps(sim.log[1].request).replace(call_id, "CALL")) == snapshot(
        {
            "max_tokens": 4096,
            "messages": [
                {"role": "user", "content": "How many?"},
                {
                    "role": "assistant",
                    "content": [
                        {"id": "CALL", "caller": {"type": "direct"}, "input": {}, "name": "count", "type": "tool_use"}
                    ],
                },
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "CALL", "content": "3"}]},
            ],
            "model": "claude-sonnet-4-6",
            "tools": [{"name": "count", "description": "Counts.", "input_schema": {"type": "object"}}],
        }
    )


def test_a_structured_answer():
    sim = Simulator()
    ask_structured(sim.client(), [{"role": "user", "content": "Why?"}], Answer, model=MODEL)
    assert sim.log[0].request == snapshot(
        {
            "max_tokens": 4096,
            "messages": [{"role": "user", "content": "Why?"}],
            "model": "claude-sonnet-4-6",
            "output_config": {
                "format": {
                    "type": "json_schema",
                    "schema": {
                        "type": "object",
                        "description": "The research assistant's answer, before it has tools or documents.",
                        "title": "Answer",
                        "properties": {
                            "answer": {
                                "type": "string",
                                "description": "The answer, in the language of the question.",
                                "title": "Answer",
                            },
                            "key_points": {
                                "type": "array",
                                "description": "The facts that the answer rests on.",
                                "title": "Key Points",
                                "items": {"type": "string"},
                            },
                            "answerable": {
                                "type": "boolean",
                                "description": "False when the question cannot be answered from what is known.",
                                "title": "Answerable",
                            },
                        },
                        "additionalProperties": False,
                        "required": ["answer", "key_points", "answerable"],
                    },
                }
            },
        }
    )


def test_a_call_that_thinking_follows_goes_back_without_any_thinking(model_answer):
    sim = Simulator().script([Thinking("First."), Call("count", {}), Thinking("Now I wait.")], "Three.")
    tool = Tool({"name": "count", "description": "Counts.", "input_schema": {"type": "object"}}, lambda: 3)
    run_conversation = model_answer.load("assistant/loop.py::run_conversation")
    messages = [{"role": "user", "content": "How many?"}]
    assert run_conversation(sim.client(), messages, [tool], model=ALWAYS_THINKING_MODEL).answer == "Three."
    assert [block["type"] for block in sim.log[1].request["messages"][1]["content"]] == ["tool_use"]
