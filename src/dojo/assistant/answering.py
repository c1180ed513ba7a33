"""`dojo assistant ask`: one question put to one form of the capstone."""

import sys
from typing import Any

from anthropic import Anthropic

from dojo.assistant.engine import SearchEngine
from dojo.kit.library import Library, NoteStore
from dojo.kit.outcome import Outcome
from dojo.kit.tool_cases import SAMPLE_NOTES


def answer(client: Anthropic, engine: SearchEngine, question: str, form: str, k: int) -> tuple[str, Outcome]:
    """The text to show, and how the conversation ended."""
    load = engine.tree.load
    if form == "basic":
        text, outcome = load("assistant/basic.py::ask_documents")(client, question, engine, k=k)
    elif form == "integrated":
        notes = load("assistant/toolbox.py::note_tools")(NoteStore(SAMPLE_NOTES)) if engine.is_sample else []
        ask_documents = load("assistant/integrated.py::ask_documents")
        text, outcome = ask_documents(client, question, engine, k=k, tools=notes, ask=_ask_person)
    else:
        ask_assistant = load("assistant/agent.py::ask_assistant")
        text, outcome = ask_assistant(client, question, library_tools(engine), ask=_ask_person)
    return text, outcome


def library_tools(engine: SearchEngine) -> Any:
    """The notes are samples held in memory, so no tool can change a file."""
    return engine.tree.load("assistant/agent.py::assistant_tools")(Library(engine.documents), NoteStore(SAMPLE_NOTES))


def _ask_person(prompt: str) -> str:
    # On standard error, so that the question is seen even when the answer goes to a file.
    print(prompt, end="", file=sys.stderr, flush=True)
    return input()
