"""The conversations that the checks of this module share."""

from datetime import timedelta

from dojo.kit import sample
from dojo.kit.dates import Calendar
from dojo.kit.library import Library
from dojo.kit.models import DEFAULT_MODEL
from dojo.sim import Call

NOW = Call("get_current_datetime")


def asking(question="Please do it."):
    return [{"role": "user", "content": question}]


def reminder_steps(days):
    """What a model does for a reminder some days ahead: three calls, each needing the one before."""
    now = Calendar().now
    due = (now + timedelta(days=days)).isoformat()
    return [
        ["First I need today's date.", NOW],
        Call("add_duration_to_datetime", {"start": now.isoformat(), "amount": days, "unit": "days"}),
        Call("set_reminder", {"text": "Dentist", "at": due}),
        f"I will remind you on {due[:10]}.",
    ]


def _read(source):
    return Call("read_document", {"source": source})


_LIST = Call("list_documents")
# Offline, the model makes these moves and then answers.
PLANS = {
    "Hello. Who are you?": [],
    "What is today's date?": [NOW],
    "Which documents do you have?": [_LIST],
    "Summarise en/growing.md in one sentence.": [_read("en/growing.md")],
    "How many days of paid leave does the English staff handbook give?": [_LIST, _read("en/handbook.md")],
    "日本語の障害報告には、どんな障害が載っていますか。": [_LIST, _read("ja/incidents.md")],
    "Compare the two staff handbooks briefly.": [_LIST, [_read("en/handbook.md"), _read("ja/handbook.md")]],
    "What is in growing.md?": [_read("growing.md"), _LIST, _read("en/growing.md")],
    "Remind me about the dentist 103 days from now.": reminder_steps(103)[:-1],
    "What went wrong in INC-4471, and what do the engineering and growing guides say about it?": [
        _LIST,
        *map(_read, ["en/incidents.md", "en/engineering.md", "en/growing.md"]),
    ],
}


def follow_the_plan(request):
    moves = [*PLANS[request.question], "Here is what I found."]
    return moves[sum(turn.role == "assistant" for turn in request.turns)]


def assistant_tools(impl):
    return [*impl.load("assistant/toolbox.py::document_tools")(Library(sample.documents())), *Calendar().tools()]


def memo_profile(impl, sim, max_turns):
    """The learner's profile of ten fixed questions on one model, for a `sim` that follows the plan."""
    profile = impl.load("3a_3/step4_measure.py::profile")
    return profile(sim.client(), list(PLANS), assistant_tools(impl), DEFAULT_MODEL, sim.clock, max_turns)
