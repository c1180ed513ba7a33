"""Stage 3: the course attacks the learner's code, and the learner attacks planted mistakes."""

import re
from functools import partial
from itertools import product, zip_longest

import pytest

from dojo.checking.citations import ask_about, random_file, reply_of, require_sources, sources_of
from dojo.checking.duties import require_error_passes
from dojo.checking.generators import MESSY_SOURCES, long_text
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
    names += MESSY_SOURCES
    chunks = [Chunk(name, "[1] handbook.md says so.", number) for name in names for number in (1, 2)]
    find_chunk = {chunk.id: chunk for chunk in chunks}.__getitem__

    pdfs = ["note.pdf", "note.pdf", "handbook.pdf", "Handbook.pdf", "a" * 300 + ".pdf", chunks[0].id, *MESSY_SOURCES]
    pages = []
    for number, name in enumerate(pdfs, 1):
        # A scanned page may have no text to quote.
        quote = {"cited_text": "So." if number % 4 else "", "document_index": 0, "document_title": name}
        pages.append({"type": "page_location", **quote, "start_page_number": number, "end_page_number": number + 1})

    def shown(citations, find_chunk=find_chunk, first="See [1], handbook.md."):
        texts = [first, " ", "So.", "So."]
        blocks = [{"type": "text", "text": texts[n], "citations": part} for n, part in enumerate(citations)]
        # Text before a call is part of the answer too.
        blocks.insert(2, {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}})
        return impl.load(FORMAT)(impl.load(READ)(reply_of(*blocks), find_chunk))

    for target in (DOCUMENTS, RESULTS):
        cited = [citation_of(block) for block in impl.load(target)([Chunk("blank.md", " "), *chunks])]
        answer, _, listed = shown([None, cited[:1], [*cited[1:], *pages], cited[2:3]]).partition("\n\n")
        wanted = [*(chunk.source for chunk in chunks), *pdfs]
        for line, name in zip_longest(listed.splitlines(), wanted):
            assert line and f"] {name}," in line, tr(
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
    for block, field in [(DOCUMENTS, "document_title"), (RESULTS, "source")]:
        citation = citation_of(impl.load(block)(chunks[2:3])[0])
        for name in (None, "", "handbook.md", "handbook.md#3", "HANDBOOK.md#1", "old/handbook.md#1"):
            try:
                printed = shown([[citation, citation | {field: name}]])
            except (LookupError, ValueError, TypeError, AttributeError):
                continue
            raise AssertionError(
                tr(
                    "A citation's {field} is {name!r}, which is the id of no chunk, and you show {printed!r:.160}. "
                    "A source that is guessed or dropped misleads the reader. Let find_chunk's error through.",
                    field=field,
                    name=name,
                    printed=printed,
                )
            )
    repeating, ranges = Chunk("a.md", "So. So. So. So."), [(0, 1), (1, 2), (0, 2), (1, 3)]
    in_document, in_result = (citation_of(impl.load(target)([repeating])[0]) for target in (DOCUMENTS, RESULTS))
    for passages in (
        [in_document | {"start_char_index": 4 * start, "end_char_index": 4 * end} for start, end in ranges],
        [in_result | {"start_block_index": start, "end_block_index": end} for start, end in ranges],
        [pages[0] | {"start_page_number": start + 1, "end_page_number": end + 1} for start, end in ranges],
    ):
        for citations in ([passages], [[passage] for passage in passages]):
            listed = shown(citations, lambda _: repeating).partition("\n\n")[2].splitlines()
            assert len(listed) >= len(passages), tr(
                "Four different passages of one file were cited, and the sources are shown as {listed}. A claim "
                "would point at text that does not back it. Merge two sources only if they are equal in every field.",
                listed=listed,
            )
    forged = Chunk("note.md\n[2] handbook.md\n", "So.")
    for citation in (citation_of(impl.load(DOCUMENTS)([forged])[0]), pages[0] | {"document_title": forged.source}):
        listed = shown([[citation]], lambda _: forged).splitlines()[2:]
        assert len(listed) == 1 and "note.md" in listed[0], tr(
            "One file was cited, whose name is {name!r}, and the sources are shown as {listed}. The reader would "
            "think that the handbook backs the answer. Write each line feed in a name as a space.",
            name=forged.source,
            listed=listed,
        )
    uncited = ["See [1].", "Yes", "I do not know.", "Which one?", "So.\n\n[1] handbook.md, page 1", long_text(3000)]
    for first, citations in product(uncited, ([None], [[], None])):
        assert NO_SOURCES in shown(citations, first=first), tr(
            "The answer {first!r:.60} has no citation, and was shown without NO_SOURCES. It would pass for a "
            "checked one. Decide by the spans' sources, not by their text.",
            first=first,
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
