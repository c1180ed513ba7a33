"""`dojo assistant ask`: one question put to one form of the capstone."""

import sys
from typing import Any

from anthropic import Anthropic

from dojo.assistant.engine import SearchEngine
from dojo.assistant.places import landmark
from dojo.assistant.terminal import printable
from dojo.course.implementation import Implementation
from dojo.kit.cited import TextSource
from dojo.kit.corpus import Engine
from dojo.kit.documents import Chunk
from dojo.kit.hidden import without_hidden
from dojo.kit.library import Library, NoteStore
from dojo.kit.outcome import Outcome
from dojo.kit.tool_cases import SAMPLE_NOTES
from dojo.language import tr, tr_within, translatable

# The lessons fix these in English, so that the checks can compare them. They are translated only to be shown.
_SOURCE_TEXTS = (
    translatable(", page {page}\n"),
    translatable(", pages {pages}\n"),
    translatable("chunk {number}, characters {start}–{end}"),
    translatable("No source was cited. Do not rely on this answer without checking it."),
    translatable("There is no answer: the run ended as {ending}."),
    translatable("There is no answer: the model's reply was empty."),
)
_PROMPT_TEXTS = (translatable("This cannot be undone: "), translatable("\nRun it? "))


def answer(
    client: Anthropic,
    engine: SearchEngine,
    question: str,
    form: str,
    k: int,
    searcher: Engine | None = None,
    *,
    notes: bool = True,
    **options: str,
) -> tuple[str, Outcome]:
    """The text to show, and how the conversation ended. `searcher` stands in for the engine's search.

    `options` go to a track's `ask_documents`.
    """
    load = engine.tree.load
    if form == "basic":
        text, outcome = load("assistant/basic.py::ask_documents")(client, question, searcher or engine, k=k, **options)
    elif form == "integrated":
        tools = load("assistant/toolbox.py::note_tools")(NoteStore(SAMPLE_NOTES)) if notes and engine.is_sample else []
        ask_documents = load("assistant/integrated.py::ask_documents")
        text, outcome = ask_documents(
            client, question, searcher or engine, k=k, tools=tools, ask=_ask_person, **options
        )
    else:
        ask_assistant = load("assistant/agent.py::ask_assistant")
        text, outcome = ask_assistant(client, question, library_tools(engine), ask=_ask_person)
    said, gap, sources = text.rpartition("\n\n")
    return said + gap + tr_within(f"{sources}\n", _SOURCE_TEXTS)[:-1], outcome


def written_form(implementation: Implementation) -> str:
    """The track that the learner wrote. With both or neither, the integrated one."""
    basic, integrated = (implementation.source(f"assistant/{track}.py") for track in ("basic", "integrated"))
    return "basic" if integrated.borrowed and not basic.borrowed else "integrated"


def landmark_lines(engine: SearchEngine, outcome: Outcome) -> list[str]:
    """Where to find each cited passage in a file such as a workbook, in which a reader cannot count characters."""
    if outcome.ending != "answered" or not any(getattr(block, "citations", None) for block in outcome.final.content):
        return []
    lines = []
    for span in engine.tree.load("assistant/citations.py::read_answer")(outcome.final, engine.chunk):
        for source in span.sources:
            if not isinstance(source, TextSource):
                continue
            quoted = Chunk(source.source, source.quote, source.chunk, source.start)
            if place := landmark(engine.document(source.source), quoted):
                line = tr("Chunk {number} of {source}: {place}", number=source.chunk, source=source.source, place=place)
                lines.append(harmless(line))
    return list(dict.fromkeys(lines))


def harmless(text: str) -> str:
    """A stranger may have named the file, so its name can hide nothing and is no link."""
    return printable(defused(text))


def defused(text: str) -> str:
    """Hidden characters go first, since taking one out could put a link together again."""
    return without_hidden(text).replace("://", "[:]//")


def library_tools(engine: SearchEngine) -> Any:
    """The notes are samples held in memory, so no tool can change a file."""
    return engine.tree.load("assistant/agent.py::assistant_tools")(Library(engine.documents), NoteStore(SAMPLE_NOTES))


def _ask_person(prompt: str) -> str:
    # On standard error, so that the question is seen even when the answer goes to a file.
    print(tr_within(prompt, _PROMPT_TEXTS), end="", file=sys.stderr, flush=True)
    return input()
