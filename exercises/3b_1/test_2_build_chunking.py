"""Stage 2: the three chunkers, on chosen cases and on random texts."""

import pytest

from dojo.checking.errors import raises
from dojo.checking.retrieval import random_markdown
from dojo.kit import sample
from dojo.kit.documents import Document
from dojo.language import tr

from .inputs import STRATEGIES, chunked, cut, expect

SIZE = "assistant/chunking.py::chunk_by_size"
SENTENCE = "assistant/chunking.py::chunk_by_sentence"
SECTION = "assistant/chunking.py::chunk_by_section"
ROUNDS = 60


@pytest.mark.build(SIZE)
def test_windows_stop_at_the_end(impl):
    """Windows are cut from texts that end just before, at and just after a window's end."""
    advice = tr("Stop once a window reaches the end. Another would only repeat text, and take up a place in the top k.")
    for text, wanted in [
        ("abcdefghijk", ["abcdefghij", "ijk"]),
        ("abcdefghij", ["abcdefghij"]),
        ("abcdefghi", ["abcdefghi"]),
        ("abcdefghijklmnopqr", ["abcdefghij", "ijklmnopqr"]),
        ("a", ["a"]),
        ("", []),
    ]:
        expect(impl.load(SIZE), text, wanted, advice, 10, 2)


@pytest.mark.build(SIZE)
@pytest.mark.time_limit(2)
@pytest.mark.safety_required
def test_impossible_windows_are_refused(impl):
    """Settings under which the window cannot move forward, or skips text, raise ValueError before any loop."""
    for size, overlap in [(10, -1), (10, 10), (10, 11), (0, 0), (-5, -9), (1, 1), (100, 150), (500, 500)]:
        for text in ("", " ", "abc", "abc" * 200):
            why = tr("The window would stand still or skip text. Check the settings before anything else.")
            with raises(
                ValueError,
                tr("size={size}, overlap={overlap} on {count} characters", size=size, overlap=overlap, count=len(text)),
                why,
            ):
                # The default overlap is no exception, so it is left for the function to fill in.
                impl.load(SIZE)(Document("a.md", text), size, *[overlap] * (overlap != 150))


@pytest.mark.build(SIZE)
def test_windows_on_any_text(impl, rng):
    """Random texts are cut with random settings, and the handbook at 150/20 and 500/150."""
    handbook = (sample.DOCS / "en" / "handbook.md").read_text(encoding="utf-8")
    cases = [("a" + " " * 9 + "b", 3, 0), (handbook, 150, 20), (handbook, 500, 150)]
    cases += [(random_markdown(rng), size := rng.randint(1, 15), rng.randrange(size)) for _ in range(ROUNDS)]
    for text, size, overlap in cases:
        starts = [0]
        while starts[-1] + size < len(text):
            starts.append(starts[-1] + size - overlap)
        wanted = [text[start : start + size] for start in starts if text[start : start + size].strip()]
        advice = tr("Each window starts size - overlap characters after the last, and is not trimmed.")
        expect(impl.load(SIZE), text, wanted, advice, size, overlap)


@pytest.mark.build(SENTENCE)
def test_english_sentences(impl):
    """English is cut at one sentence a chunk."""
    for text, wanted, advice in [
        ("It rains. Does it? Yes!", ["It rains.", "Does it?", "Yes!"], tr("Each stop stays with its sentence.")),
        (
            "Use v1.2 today. Read a.md too",
            ["Use v1.2 today.", "Read a.md too"],
            tr("A stop needs white space after it."),
        ),
        (
            'He said "Stop." (We did!) Why?! Well',
            ['He said "Stop."', "(We did!)", "Why?!", "Well"],
            tr("Keep the marks."),
        ),
        ("One long\nline.\nNext", ["One long\nline.", "Next"], tr("A single line break ends no sentence.")),
        ("Title\n \nText\r\n\r\nMore\r\ntext", ["Title", "Text", "More\r\ntext"], tr("A blank line ends a sentence.")),
    ]:
        expect(impl.load(SENTENCE), text, wanted, advice, 1)


@pytest.mark.build(SENTENCE)
def test_japanese_sentences(impl):
    """Japanese is cut at one sentence a chunk."""
    advice = tr("No space follows 。！？, so a splitter that waits for one makes a whole document one chunk, silently.")
    expect(impl.load(SENTENCE), "晴れです。雨です。雪です。", ["晴れです。", "雨です。", "雪です。"], advice, 1)
    wanted = ["本当！？", "「v1.2です。」", "（はい。）", "以上"]
    expect(impl.load(SENTENCE), "".join(wanted), wanted, tr("Further stops and closing marks stay with a sentence."), 1)
    advice = tr("A sentence goes on when a particle such as と follows its closing marks.")
    wanted = ["「はい。」と言った。", "（「本当！？」）って聞いた。", "以上"]
    expect(impl.load(SENTENCE), "".join(wanted), wanted, advice, 1)
    advice = tr("Technical Japanese often ends a sentence with ．, which is a decimal point only between two digits.")
    wanted = ["値は１．５である．", "２回測った．", "結果は図３．", "以上"]
    expect(impl.load(SENTENCE), "".join(wanted), wanted, advice, 1)


@pytest.mark.build(SENTENCE)
def test_sentences_are_grouped(impl, rng):
    """Known sentences are joined by assorted white space, and must come back in groups of the size asked for."""
    pool = ["It rains.", "Is v1.2 out?", "“Stop!”", "['Run.']", "Two\nlines!", "雨です。", "『本当？』", "🌱が出た！"]
    for _ in range(ROUNDS):
        text, spans, count = rng.choice(["", " ", "\n\n"]), [], rng.randint(1, 4)
        for sentence in rng.choices(pool, k=rng.randrange(9)):
            spans.append((len(text), len(text) + len(sentence)))
            gaps = [" ", "  ", "\n", "\r\n", "\n\n\n", "\u3000"] + [""] * 4 * (sentence[-1] in "。』！")
            text += sentence + rng.choice(gaps)
        groups = [spans[first : first + count] for first in range(0, len(spans), count)]
        wanted = [text[group[0][0] : group[-1][1]] for group in groups]
        expect(impl.load(SENTENCE), text, wanted, tr("White space between two ends is not a sentence."), count)
    for count in (0, -1):
        with raises(ValueError, f"sentences={count}", tr("An empty result would hide the mistake.")):
            impl.load(SENTENCE)(Document("a.md", "It rains."), count)


@pytest.mark.build(SENTENCE)
def test_sentences_on_any_text(impl, rng):
    """Whatever the text, the chunks keep their promises, are trimmed and do not overlap."""
    for _ in range(ROUNDS):
        require_partition(impl.load(SENTENCE), random_markdown(rng), rng.randint(1, 3))


@pytest.mark.build(SECTION)
def test_sections(impl):
    """Markdown is cut at its headings."""
    for wanted, gap, advice in [
        (["# A\none", "###### B\ntwo\n\nthree", "##\tC\nfour"], "\n\n", tr("Cut before a heading of any level.")),
        (["Intro", "## 換気\r\n冬も行う"], "\r\n", tr("Text before the first heading is a chunk of its own.")),
        (["序", "# A\none"], "\n", tr("Text before the first heading is a chunk of its own, however short.")),
        (["#tag\nC# is fine\n####### seven\nsee # this"], "", tr("A heading starts its line: 1 to 6 # and a space.")),
        (["one\n#\ntwo\n##\u3000three"], "", tr("Only a space or a tab may follow the #. \\s matches more.")),
        (
            ["# A\n\n## B\n \n### C\none", "## D\ntwo"],
            "\n",
            tr("A heading alone answers nothing. Join it to the next."),
        ),
        (["# A\none", "# B\n## C"], "\n", tr("Headings at the very end have nothing to join, and must not be lost.")),
    ]:
        for margin in ("\n", ""):
            expect(impl.load(SECTION), margin + gap.join(wanted) + margin, wanted, advice)


@pytest.mark.build(SECTION)
def test_code_is_not_a_heading(impl):
    """Comments in code fences look like headings, and are not."""
    advice = tr(
        "A # in a fence is a comment. Remember the marks that opened the fence; only as many of those close it."
    )
    for code in ["```sh\n# x\n```", "~~~\n# x\n~~~~", "````\n```\n# x\n````", "```\n~~~\n# x\n```", "Type ``` here"]:
        expect(impl.load(SECTION), f"# A\n{code}\n# B\ntwo", [f"# A\n{code}", "# B\ntwo"], advice)
    expect(impl.load(SECTION), "# A\n```\n# x\ny", ["# A\n```\n# x\ny"], tr("An unclosed fence runs to the end."))
    advice = tr("Up to three spaces may come before the marks that open or close a fence, as they do in a list.")
    for code in ["  ```\n# x\n  ```", "   ~~~\n# x\n~~~", "```\n# x\n ```", "```\n    ```\n# x\n```"]:
        expect(impl.load(SECTION), f"# A\n{code}\n# B\ntwo", [f"# A\n{code}", "# B\ntwo"], advice)


@pytest.mark.build(SECTION)
def test_sections_on_any_text(impl, rng):
    """Random sections come back as they were written, and any text at all keeps the promises."""
    bodies = ["Water daily.", "雨です。\n\n🌱", "```\n# comment\n```", "#tag", "- one\n- two"]
    for _ in range(ROUNDS):
        headings = ["#" * rng.randint(1, 6) + rng.choice([" Light", " 換気", " A\n\n## B"]) for _ in range(3)]
        wanted = rng.choices(bodies, k=rng.randrange(2)) + [f"{h}\n{rng.choice(bodies)}" for h in headings]
        text, line_end = rng.choice(["\n", "\n\n", " \n\n\n"]).join(wanted), rng.choice(["\n", "\r\n"])
        wanted = [section.replace("\n", line_end) for section in wanted]
        expect(
            impl.load(SECTION), text.replace("\n", line_end), wanted, tr("Cut before each heading that follows text.")
        )
        require_partition(impl.load(SECTION), random_markdown(rng))


@pytest.mark.build(SIZE, SENTENCE, SECTION)
def test_the_chunks_side_by_side(impl, save_table):
    """One document is cut in all four ways, for you to compare by eye."""
    [guide] = [document for document in sample.documents() if document.source == "en/growing.md"]
    rows = []
    for strategy in STRATEGIES:
        chunks = chunked(impl, strategy, [guide])
        assert len(chunks) > 1, tr(
            "Chunking by {strategy} left {source} in one piece. See the checks above.",
            strategy=strategy,
            source=guide.source,
        )
        shown = " ".join(chunks[1].text.split())
        rows.append({"chunker": strategy, "chunks": len(chunks), "the second": f"{shown[:24]} … {shown[-24:]}"})
    save_table(tr("Where the cuts fall in {source}", source=guide.source), rows, simulated=False)


def require_partition(chunker, text, *settings):
    end = 0
    for chunk in cut(chunker, text, *settings):
        assert chunk.text == chunk.text.strip() and chunk.start >= end, tr(
            "In {text!r}, the chunk {text2!r} has white space at an end or overlaps the one before. Cut at each "
            "boundary once, then trim as str.strip does.",
            text=text,
            text2=chunk.text,
        )
        end = chunk.end
