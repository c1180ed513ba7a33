"""What the learner is given for tools, and the helpers that the checks on tools rest on."""

from datetime import datetime

import pytest
from anthropic import BadRequestError

from dojo.checking.tools import blocks_of, call, difference, reply_of, text
from dojo.kit.dates import Calendar
from dojo.kit.documents import Document
from dojo.kit.history import drop_open_server_calls
from dojo.kit.library import NoteStore, title_of
from dojo.kit.models import ALWAYS_THINKING_MODEL, WEB_SEARCH_NAME, WEB_SEARCH_TYPE
from dojo.kit.outcome import Outcome
from dojo.kit.tools import ToolError
from dojo.sim import Call, Reply, Search, Simulator, Thinking

TOOLS = [{"type": WEB_SEARCH_TYPE, "name": WEB_SEARCH_NAME}, {"name": "look", "input_schema": {"type": "object"}}]
PAUSE = Reply("Searching.", Search("basil"), stop="pause_turn")
MIXED = [Search("basil"), Call("look")]
NEXT = {"role": "user", "content": "Next question."}


def send(client, messages):
    return client.messages.create(model=ALWAYS_THINKING_MODEL, max_tokens=4096, tools=TOOLS, messages=messages)


def history_after(*steps):
    client, messages = Simulator().script(*steps).client(), [{"role": "user", "content": "Go."}]
    for _ in steps:
        reply = send(client, messages)
        messages.append(reply.to_param())
        if ids := [block.id for block in reply.content if block.type == "tool_use"]:
            messages.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": i} for i in ids]})
    return client, messages


@pytest.mark.parametrize(
    ("steps", "client_calls"),
    [
        ([PAUSE], 0),
        ([PAUSE, PAUSE], 0),
        ([MIXED], 1),
        ([MIXED, PAUSE], 1),
        ([PAUSE, MIXED], 1),
        ([[Call("look"), Search("basil"), Thinking("Once more."), Call("look")]], 2),
        ([[Call("look"), Thinking("And the web."), Search("basil")]], 1),
    ],
)
def test_a_history_left_in_mid_search_can_go_on_and_keeps_the_calls_that_ran(steps, client_calls):
    client, messages = history_after(*steps)
    with pytest.raises(BadRequestError):
        send(client, [*messages, NEXT])
    drop_open_server_calls(messages)
    send(client, [*messages, NEXT])
    assert len(blocks_of(messages, "tool_use")) == client_calls


def test_a_finished_search_is_left_alone():
    _, messages = history_after(PAUSE, "Found.")
    before = list(messages)
    drop_open_server_calls(messages)
    assert messages == before


def test_an_answer_spans_its_pauses_but_not_earlier_remarks():
    replies = [
        reply_of(text("Let me look."), call("toolu_1", "look"), tokens=(10, 1)),
        reply_of(text("First half."), stop="pause_turn", tokens=(20, 2)),
        reply_of(text("Second half."), stop="end_turn", tokens=(30, 3)),
    ]
    outcome = Outcome("answered", [], replies)
    assert outcome.answer == "First half.\nSecond half."
    assert (outcome.turns, outcome.usage, [c.name for c in outcome.calls]) == (3, (60, 6, 0, 0), ["look"])
    assert Outcome("turn_cap", [], replies[:1]).answer is None


def test_the_calendar_adds_across_a_leap_day_and_refuses_the_past():
    calendar = Calendar(datetime(2028, 2, 28))
    assert calendar.add_duration_to_datetime(calendar.get_current_datetime(), 2, "days") == "2028-03-01T00:00:00"
    for at, cause in [("2028-02-27", "has passed"), ("tomorrow", "ISO 8601")]:
        with pytest.raises(ToolError, match=cause):
            calendar.set_reminder("Tea", at)
    assert calendar.reminders == []


def test_a_note_is_never_lost_to_a_save_or_a_wrong_title():
    notes = NoteStore({"plan": "Basil"})
    with pytest.raises(ToolError, match="exists"):
        notes.save("plan", "Mint")
    with pytest.raises(ToolError, match="'plan'"):
        notes.delete("Plan")
    assert notes.read("plan") == "Basil"


@pytest.mark.parametrize(("body", "title"), [("\r\n## 案内 \r\nText", "案内"), ("Plain", "Plain"), (" \n#\n", "a.md")])
def test_a_title_is_the_first_line_with_text(body, title):
    assert title_of(Document("a.md", body)) == title


def test_only_the_first_difference_is_told():
    assert difference({"a": [1, 2], "b": 0}, {"a": [1, 3], "b": 1}) == "the result['a'][1] is 2, not 3."
    assert difference({"share": 0.1 + 0.2}, {"share": 0.3}) is None
