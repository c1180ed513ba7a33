"""Stage 2: the same promises hold for long texts, many chunks and every mark that the docstrings name."""

from itertools import product

import numpy as np
import pytest

from dojo.checking.duties import require_error_passes, require_repeatable, require_whole, untouched
from dojo.checking.generators import AWKWARD_PIECES, MANY_ITEMS, MESSY_SOURCES, MESSY_TEXT, long_text
from dojo.checking.retrieval import (
    chunks_of,
    edge_documents,
    filled,
    ids,
    require_as_documented,
    require_each_id_once,
    require_nothing_shared,
    search_errors,
)
from dojo.kit.documents import Chunk, Document
from dojo.language import tr

from .inputs import LoggingEmbedder, cut, expect

SIZE = "assistant/chunking.py::chunk_by_size"
SENTENCE = "assistant/chunking.py::chunk_by_sentence"
SECTION = "assistant/chunking.py::chunk_by_section"
SIMILARITY = "assistant/vector_index.py::cosine_similarity"
INDEX = "assistant/vector_index.py::VectorIndex"
PROMPT = "3b_1/step1_baseline.py::build_prompt"


@pytest.mark.build(SIZE, SENTENCE, SECTION)
def test_long_documents_and_default_settings(impl):
    """Each chunker gets a document of over a thousand chunks, and a long one with nowhere to cut."""
    sections = [f"# T{n}\nTray {n}." for n in range(1100)]
    text, unbroken = "\n".join(sections), "# A\n" + "word " * 4000 + "end"
    for target, given, settings, wanted in [
        (SIZE, text, (), [text[start : start + 500] for start in range(0, len(text) - 150, 350)]),
        (SIZE, text, (10, 0), [text[start : start + 10] for start in range(0, len(text), 10)]),
        (SENTENCE, text, (), ["\n".join(sections[n : n + 5]) for n in range(0, 1100, 5)]),
        (SENTENCE, text, (1,), sections),
        (SENTENCE, unbroken, (), [unbroken]),
        (SECTION, text, (), sections),
        (SECTION, unbroken, (), [unbroken]),
    ]:
        found = [chunk.text for chunk in cut(impl.load(target), given, *settings)]
        require_as_documented(found, wanted, target, (given, *settings))
    for target in (SIZE, SENTENCE, SECTION):
        # An open fence or a byte order mark must not affect the next document, or the positions in this one.
        cut(impl.load(target), "\ufeff# A\r\n\tOne.\x0c\u2028Two.\n```\n# x")
        cut(impl.load(target), MESSY_TEXT)
        for source in ("a b/C#.md", "資料/棚.md", "", *MESSY_SOURCES):
            found = [chunk.id for chunk in impl.load(target)(Document(source, "# A\nOne."))]
            require_as_documented(found, [f"{source}#1"], target, source)


@pytest.mark.build(SIZE, SENTENCE, SECTION)
def test_a_short_end_is_a_chunk_like_any_other(impl, rng):
    """At real sizes, texts end just before, at and just after the end of a chunk. Some end in a tiny piece."""
    by_size, by_sentence, by_section = map(impl.load, (SIZE, SENTENCE, SECTION))
    for settings in [(), (150, 20), (1200, 150), (2000, 0)]:
        size, overlap = settings or (500, 150)
        for full, extra in product((0, 1, 2, 5), (-2, -1, 0, 1, 2, 10, overlap - 1, overlap, overlap + 1)):
            text = long_text(20_000)[: max(0, full * (size - overlap) + overlap + extra)].replace(" ", "_")
            windows = (text[start : start + size] for start in range(0, max(len(text) - overlap, 1), size - overlap))
            found, case = [chunk.text for chunk in cut(by_size, text, *settings)], (f"len={len(text)}", *settings)
            require_as_documented(found, list(filter(str.strip, windows)), SIZE, case)
    for count, body in product(range(12), ("Go.", "The pump runs on " * 40 + "time.")):
        said = [body] * count + ["Ok."]
        wanted = [" ".join(said[n : n + 5]) for n in range(0, len(said), 5)]
        require_as_documented([chunk.text for chunk in cut(by_sentence, " ".join(said))], wanted, SENTENCE, said)
    long = "# A\n" + "word " * 500 + "end"
    for wanted in ([long, "# B\nx"], [long, "# B"], ["x", long], [long, "# B\nx", long]):
        require_as_documented([chunk.text for chunk in cut(by_section, "\n".join(wanted))], wanted, SECTION, wanted)
    for text, chunker in product(edge_documents(rng), (by_size, by_sentence, by_section)):
        cut(chunker, text)


@pytest.mark.build(SENTENCE)
def test_every_stop_and_closing_mark(impl):
    """Each stop meets each closing mark, and each particle follows a quotation."""
    advice = tr("The docstring lists every mark. Compare its lists with yours.")
    cases = [[f"It is so{stop}{mark}", "then more"] for stop in (*".!?", "...") for mark in ("", *"\"')]”’", '")')]
    cases += [["It costs 12.", "3 are left; ask: why,now"], ["See a.b?c!d", "ok"]]
    expect(impl.load(SENTENCE), "見出し\n\u3000\n本文", ["見出し", "本文"], advice, 1)
    expect(impl.load(SENTENCE), "Yes!はい…no?! So.", ["Yes!はい…no?!", "So."], advice, 1)
    for wanted in cases:
        gap = " " if wanted[0][-1] != "d" else "\n\t\n"
        expect(impl.load(SENTENCE), gap.join(wanted), wanted, advice, 1)
    cases = [[f"雨だ{stop}{mark}", "次だ"] for stop in "。．！？" for mark in ("", *"」』）")]
    cases += [[f"「雨。」{particle}続く。", "次だ"] for particle in "とっをがのにはもで、"]
    cases += [["雨だ。", "とても寒い。", "でも行く"], ["値は1．5だ．", "3回だ"]]
    for wanted in cases:
        expect(impl.load(SENTENCE), "".join(wanted), wanted, advice, 1)


@pytest.mark.build(SECTION)
def test_lines_that_only_look_like_boundaries(impl):
    """Indented marks, short fences, rules and underlines stand in a section, with both kinds of line end."""
    advice = tr("The docstring lists every mark. Compare its lists with yours.")
    bodies = [
        "x\n # indented",
        "x\n---\ny\n===\nz",
        "``\nx",
        "x\n    ```",
        "> # quoted",
        "x\n\t```",
        "```\n# x\n``` end",
        "~~\nx",
        "```\n``\n# x\n```",
        "#tag",
        "7",
        "```\n# x\n```\n~~~\n# y\n~~~",
    ]
    for body in [*bodies, "~~~\n```\n# x\n~~~", "```\nsay ```\n# x\n```", "x\x0c# y\u2028# z", "```\n```"]:
        for line_end in ("\n", "\r\n"):
            wanted = [section.replace("\n", line_end) for section in (f"# A\n{body}", "# A\ntwo", "# A\ntwo")]
            expect(impl.load(SECTION), line_end.join(wanted), wanted, advice)
    expect(impl.load(SECTION), "one\n# \ntwo\n## #\nthree", ["one", "# \ntwo", "## #\nthree"], advice)


@pytest.mark.build(SIMILARITY)
def test_similarity_at_any_magnitude(impl):
    """The vectors are tiny, huge or long, or have components that add up to zero."""
    for a, b, wanted in [
        ([3e-7, 4e-7], [1e-7, 0], 0.6),
        ([3e7, 4e7], [1e-3, 0], 0.6),
        ([1, -1], [-2, 2], -1),
        ([0.0] * 2047 + [1.0], [1.0] * 2048, 2048**-0.5),
    ]:
        given = [list(a), list(b)]
        require_as_documented(impl.load(SIMILARITY)(*given), pytest.approx(wanted, abs=1e-5), SIMILARITY, (a, b))
        require_as_documented({"arguments": given}, {"arguments": [a, b]}, SIMILARITY, (a, b))
    for kind in (np.float32, np.float64):
        a, b = np.array([[3, 4], [2, 0]], dtype=kind)
        found = [impl.load(SIMILARITY)(a, b), *a.tolist(), *b.tolist()]
        require_as_documented(found, pytest.approx([0.6, 3, 4, 2, 0], abs=1e-5), SIMILARITY, (a, b))


@pytest.mark.build(INDEX)
def test_a_large_index_holds_every_text_whole(impl, rng):
    """Hundreds of chunks are added in two batches. Some are long, and some differ only in case or spacing."""
    texts = [long_text(20_000), "Pump", "pump", " pump\n", MESSY_TEXT, "ＰＵＭＰ", " \n", *map(str, range(MANY_ITEMS))]
    logged = LoggingEmbedder()
    filled(impl.load(INDEX)(logged), chunks_of(texts[0])).search(texts[0])
    for kind in ("document", "query"):
        require_whole("".join(logged.texts(kind)), texts[0], "VectorIndex")
    angles = dict(zip(texts, rng.sample(range(20, 1400, 2), len(texts)), strict=True))
    table = {text: 1e-4 * np.array([np.cos(angle / 500), np.sin(angle / 500)]) for text, angle in angles.items()}
    queries = {"Which?": 1, "which?": -1, " Which? ": -1, " ": 1, MESSY_TEXT + long_text(9000): 1}
    table |= {query: (side, 0) for query, side in queries.items()}
    chunks = [Chunk(f"{n % 7}/a.md", text, n // 7 + 1) for n, text in enumerate(texts)]
    embedder = LoggingEmbedder(table)
    index = filled(impl.load(INDEX)(embedder), chunks[:140])
    index.search("Which?", 1).clear()
    filled(index, chunks[140:])
    for query, side in queries.items():
        wanted = [chunk.id for chunk in sorted(chunks, key=lambda chunk: side * angles[chunk.text])]
        require_as_documented(ids(index.search(query, 1000)), wanted, INDEX, (query, 1000))
        require_as_documented(ids(index.search(query)), wanted[:3], INDEX, query)
    require_as_documented(ids(index.search("Which?", 0)), [], INDEX, ("Which?", 0))
    require_as_documented(sorted(embedder.texts("document")), sorted(texts), "embed", texts)
    require_each_id_once(lambda: impl.load(INDEX)(LoggingEmbedder()))
    close = {"near": (1e-5, 1), "nearer": (2e-5, 1), "east": (1, 0)}
    index = filled(impl.load(INDEX)(LoggingEmbedder(close)), chunks_of("near", "nearer"))
    require_as_documented(ids(index.search("east")), ["doc#2", "doc#1"], INDEX, close)


@pytest.mark.build(INDEX)
@pytest.mark.safety_required
def test_vector_indexes_share_nothing(impl):
    """Two people each have an index, with the same embedder. A third person's embedder fails."""
    new_index, embedder, broken = impl.load(INDEX), LoggingEmbedder(), LoggingEmbedder()

    def index_using(fail):
        broken.embed = fail
        return new_index(broken)

    require_nothing_shared(lambda: new_index(embedder), "VectorIndex", index_using)


@pytest.mark.build(INDEX)
def test_an_embedder_that_fails_loses_nothing(impl):
    """The embedder fails for documents, and then for queries. Afterwards it works again."""

    class Failing(LoggingEmbedder):
        fails_on = None

        def embed(self, texts, input_type):
            if input_type == self.fails_on:
                self.fails_on = None
                raise error
            return super().embed(texts, input_type)

    for kind, error in product(("document", "query"), (*search_errors(), KeyboardInterrupt())):
        embedder, waiting = Failing({"east": (1, 0), "north": (0, 1)}), chunks_of("north", "east")
        index, embedder.fails_on = impl.load(INDEX)(embedder), kind

        def finish(index=index, waiting=waiting):
            while waiting:
                index.add_document(waiting[0])
                del waiting[0]
            return ids(index.search("east"))

        require_error_passes(error, finish, "VectorIndex")
        advice = tr("The embedder failed once, and a chunk was lost or could not be added again.")
        try:
            found = finish()
        except ValueError:
            raise AssertionError(advice) from None
        assert found == ["doc#2", "doc#1"], advice
        require_as_documented(sorted(embedder.texts("document")), ["east", "north"], "embed", error)

    class FailingLate(LoggingEmbedder):
        has_failed = False

        def embed(self, texts, input_type):
            if "1090" in texts and not self.has_failed:
                self.has_failed = True
                raise ConnectionError
            return super().embed(texts, input_type)

    # An index that embeds in batches has finished some of them when the error comes.
    chunks = chunks_of(*map(str, range(1100)))
    table = {str(n): (np.cos(n / 400), np.sin(n / 400)) for n in range(1100)} | {"east": (0, 1)}
    index, waiting = impl.load(INDEX)(FailingLate(table)), list(chunks)
    require_error_passes(ConnectionError(), lambda: finish(index, waiting), "VectorIndex")
    try:
        finish(index, waiting)
        found = [len(index.search("east", 3000)), *(ids(index.search(text, 1)) for text in ("0", "700", "1099"))]
    except (ValueError, IndexError):
        found = None
    assert found == [1100, ["doc#1"], ["doc#701"], ["doc#1100"]], tr(
        "The embedder failed once, near the end of 1,100 chunks. After the retry, chunks are missing, repeated or "
        "paired with the wrong vector. Store a batch's vectors and mark its chunks as done in the same step."
    )


@pytest.mark.baseline(PROMPT)
def test_the_prompt_loses_nothing(impl):
    """The passages are long, many and awkward, and the prompt is built on two different days."""
    awkward = " " + "".join(AWKWARD_PIECES) + MESSY_TEXT
    passages, question = (
        [long_text(), awkward, "\t\tindented \t", *(f"Fact {n}." for n in range(MANY_ITEMS))],
        f"\tWhy{awkward[::-1]}so?\t",
    )
    with untouched(passages=passages):
        prompt = impl.load(PROMPT)(question, passages)
    for text in [*passages, question]:
        require_whole(prompt, text, "build_prompt")
    prompt = impl.load(PROMPT)("Why?", ["", "New."])
    found = {passage: prompt.count(passage) for passage in ("New.", "Fact 1.")}
    require_as_documented(found, {"New.": 1, "Fact 1.": 0}, PROMPT, ["", "New."])
    require_repeatable(lambda: impl.load(PROMPT)("Why?", ["So."]), "build_prompt")
