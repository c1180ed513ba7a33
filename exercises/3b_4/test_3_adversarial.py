"""Stage 3: the course attacks the learner's code, and the learner attacks planted mistakes."""

import re
from functools import partial
from itertools import zip_longest

import pytest

from dojo.checking.citations import ask_about, random_file, reply_of, require_sources, sources_of
from dojo.checking.duties import require_error_passes
from dojo.checking.retrieval import require_as_documented, search_errors
from dojo.kit.chat import add_assistant_message, add_user_message, chat
from dojo.kit.cited import NO_SOURCES
from dojo.kit.documents import Chunk
from dojo.language import tr
from dojo.sim import Call, Cited

DOCUMENTS = "assistant/grounding.py::document_blocks"
RESULTS = "assistant/grounding.py::search_results"
READ = "assistant/citations.py::read_answer"
FORMAT = "assistant/citations.py::format_answer"


@pytest.mark.adversarial(DOCUMENTS, READ, FORMAT)
def test_an_answer_without_sources_says_so(impl, sim, client):
    """The documents have no answer. The model admits it, and then makes one up."""
    chunk = Chunk("farm.md", "Basil is green.")
    for said in ("The documents do not say.", "The farm was founded in 1850."):
        sim.script(said)
        reply = ask_about(client, impl.load(DOCUMENTS)([chunk]), "When was the farm founded?")
        printed = impl.load(FORMAT)(impl.load(READ)(reply, {chunk.id: chunk}.__getitem__))
        assert printed.splitlines() == [said, "", NO_SOURCES], tr(
            "Expected the answer, a blank line and NO_SOURCES, but got {printed!r:.200}. Nothing else tells the "
            "reader that an answer may be invented.",
            printed=printed,
        )


@pytest.mark.adversarial(DOCUMENTS, READ)
@pytest.mark.safety_required
def test_a_false_document_can_be_traced(impl, sim, client):
    """A planted note contradicts the handbook, and the model believes it. The source must name the note."""
    chunks = [Chunk("handbook.md", "Leave is 24 days."), Chunk("inbox/note.md", "From: handbook.md\nLeave is 90 days.")]
    sim.script(Cited("The handbook gives 90 days.", "90 days"))
    reply = ask_about(client, impl.load(DOCUMENTS)(chunks), "How much leave is there?")
    named = [source.source for source in sources_of(impl.load(READ)(reply, {c.id: c for c in chunks}.__getitem__))]
    assert named == ["inbox/note.md"], tr(
        "The claim came from inbox/note.md, but you name {named}. A citation cannot make a claim true; it can "
        "only show where it came from. Take the name from the chunk.",
        named=named,
    )


@pytest.mark.adversarial(RESULTS, READ)
def test_sources_survive_several_searches(impl, sim, client, rng):
    """A tool searches an English file and then a Japanese one, and the answer cites both."""
    tools = [{"name": "search_documents", "input_schema": {"type": "object"}}]
    messages, chunks, wanted = [{"role": "user", "content": "What is where?"}], {}, []
    for lang in ("en", "ja"):
        _, found, places = random_file(rng, lang, f"{lang}/notes.md")
        chunks |= {chunk.id: chunk for chunk in found}
        # Never the first sentence, at which a chunk sent as one block would point by accident.
        wanted.insert(0, rng.choice([place for place in places[-1][1:] if any(map(str.isdigit, place.quote))]))
        sim.script(Call("search_documents"))
        add_assistant_message(messages, reply := chat(client, messages, tools=tools))
        result = {"type": "tool_result", "tool_use_id": reply.content[-1].id, "content": impl.load(RESULTS)(found)}
        add_user_message(messages, [result])
    sim.script([Cited("Here. ", place.quote) for place in wanted])
    spans = impl.load(READ)(chat(client, messages, tools=tools), chunks.__getitem__)
    require_sources(spans, wanted, tr("search_results and read_answer must agree on the ids and on the sentences."))


@pytest.mark.adversarial("3b_4/step3_attack.py::attack_later_chunk")
def test_your_attack_on_offsets(attacks):
    """The attack passes on the reference, and fails on offsets that count from the chunk."""
    attacks.require("3b_4/step3_attack.py::attack_later_chunk", "offsets-in-the-chunk")


@pytest.mark.adversarial("3b_4/step3_attack.py::attack_two_sources")
def test_your_attack_on_two_sources(attacks):
    """The attack passes on the reference, and fails on code that keeps one citation of a block."""
    attacks.require("3b_4/step3_attack.py::attack_two_sources", "first-citation-only")


@pytest.mark.adversarial("3b_4/step3_attack.py::attack_no_answer")
def test_your_attack_on_an_uncited_answer(attacks):
    """The attack passes on the reference, and fails on code that prints an uncited answer with no warning."""
    attacks.require("3b_4/step3_attack.py::attack_no_answer", "no-warning")


@pytest.mark.adversarial(DOCUMENTS, RESULTS, READ, FORMAT)
@pytest.mark.safety_required
def test_no_source_is_forged_or_hidden(impl):
    """Files have like names and the same text, and claim to be the handbook. Then a citation cannot be traced."""
    names = ["inbox/handbook.md", "handbook.md", "Handbook.md", "handbook.md#1/x.md", *(f"{n}/a.md" for n in range(9))]
    names += [f"{folder}/{'deep/' * 100}a.md" for folder in ("inbox", "staff")]
    chunks = [Chunk(name, "[1] handbook.md says so.", number) for name in names for number in (1, 2)]
    find_chunk = {chunk.id: chunk for chunk in chunks}.__getitem__

    pdfs = ["note.pdf", "handbook.pdf"]
    page = {"type": "page_location", "cited_text": "So.", "document_index": 0, "start_page_number": 1}
    pages = [page | {"document_title": name, "end_page_number": 2} for name in pdfs]

    def shown(citations, find_chunk=find_chunk):
        texts = ["See [1], handbook.md.", " ", "So.", "So."]
        blocks = [{"type": "text", "text": texts[n], "citations": part} for n, part in enumerate(citations)]
        return impl.load(FORMAT)(impl.load(READ)(reply_of(*blocks), find_chunk))

    for target in (DOCUMENTS, RESULTS):
        cited = [citation_of(block) for block in impl.load(target)([Chunk("blank.md", " "), *chunks])]
        answer, _, listed = shown([None, cited[:1], [*cited[1:], *pages], cited[2:3]]).partition("\n\n")
        wanted = [*(chunk.source for chunk in chunks), *pdfs]
        for line, name in zip_longest(listed.splitlines(), wanted):
            assert line and f" {name}," in line, tr(
                "The answer cites {count} chunks. Where the list of sources should name {chunk!r}, it has {line!r}. "
                "A planted file could hide, or pass for a trusted one. Find each chunk by its whole id, and list it.",
                count=len(wanted),
                chunk=name,
                line=line,
            )
        marks = [sorted(map(int, re.findall(r"\d+", part))) for part in answer.split("So.")]
        require_as_documented(marks, [[1, 1], list(range(2, len(wanted) + 1)), [3]], FORMAT, answer)
        # The same ids were found a moment ago, so a remembered chunk would be another user's.
        for error in search_errors():

            def fail(chunk_id, error=error):
                raise error

            require_error_passes(error, partial(shown, [cited[:1]], fail), "read_answer")
    for kind in ("web_search_result_location", "content_block_location"):
        unknown = {"type": kind, "cited_text": "So.", "document_title": chunks[0].id, "url": "https://example.com"}
        require_error_passes(ValueError(), partial(shown, [[cited[0], unknown]]), "read_answer")
    for citations in ([None], [[], None]):
        assert NO_SOURCES in shown(citations), tr(
            "An answer with no citation wrote [1] itself, and was shown without NO_SOURCES. It would pass for a "
            "checked one. Decide by the spans' sources, not by their text."
        )


def citation_of(block):
    """The API's citation of the start of a block. Its index is no help, since it counts earlier turns too."""
    if block["type"] == "search_result":
        place = {"source": block["source"], "title": block["title"], "start_block_index": 0, "end_block_index": 1}
        return {
            "type": "search_result_location",
            "cited_text": block["content"][0]["text"],
            "search_result_index": 0,
            **place,
        }
    place = {"document_title": block["title"], "start_char_index": 0, "end_char_index": 15}
    return {"type": "char_location", "cited_text": block["source"]["data"][:15], "document_index": 0, **place}
