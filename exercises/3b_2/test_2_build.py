"""Stage 2: BM25 is checked by its properties, so any tokenizer and any positive idf will do."""

from itertools import pairwise

import pytest

from dojo.checking.errors import raises
from dojo.checking.retrieval import FixedIndex, chunks_of, filled, ids, require_as_documented
from dojo.kit.documents import Chunk
from dojo.language import tr

TOKENIZE = "assistant/bm25.py::tokenize"
BM25 = "assistant/bm25.py::BM25Index"
FUSION = "assistant/retriever.py::reciprocal_rank_fusion"
RETRIEVER = "assistant/retriever.py::Retriever"


def bm25_over(impl, *texts, **settings):
    """With a plain tokenizer, so that the index is judged apart from `tokenize`."""
    return filled(impl.load(BM25)(tokenizer=str.split, **settings), chunks_of(*texts))


def scores(index, query):
    hits = index.search(query, 100)
    return dict(zip(ids(hits), (hit.score for hit in hits), strict=True))


def rounded(scored):
    return "[" + ", ".join(f"{chunk_id} {score:.5f}" for chunk_id, score in scored) + "]"


def matches(tokenize, query, text):
    return bool(set(tokenize(query)) & set(tokenize(text)))


@pytest.mark.build(TOKENIZE)
def test_tokenize_matches_whole_words(impl):
    """Words match whole, whatever punctuation surrounds them."""
    tokenize = impl.load(TOKENIZE)
    terms = tokenize("pump filter pump")
    assert isinstance(terms, list) and len(terms) > len(set(terms)), tr(
        "'pump filter pump' gave {terms!r}. BM25 counts how often a term occurs, so return a list with repeats.",
        terms=terms,
    )
    for query, text in [("pump", "Check the (pump)."), ("INC-4471", "See INC-4471."), ("café", '"café", too')]:
        assert set(tokenize(query)) <= set(tokenize(text)) and tokenize(query), tr(
            "{query!r} gives {query2}, but {text!r} gives {text2}. Punctuation that sticks to a word hides it "
            "from search; split() alone does that.",
            query=query,
            query2=tokenize(query),
            text=text,
            text2=tokenize(text),
        )
    for query, text in [("cat", "category"), ("417", "4417"), ("caf", "café"), ("pump", "pumps"), ("417", "0417")]:
        assert not matches(tokenize, query, text), tr(
            "{query!r} matches {text!r}, which gives {text2}. Keyword search is useful because it is exact: keep "
            "words and numbers whole, accented letters included.",
            query=query,
            text=text,
            text2=tokenize(text),
        )
    for text in ("", " \n", "... !? -", "。、「」・"):
        assert tokenize(text) == [], tr(
            "{text!r} gave {text2!r}. A term of punctuation would match unrelated chunks; return [].",
            text=text,
            text2=tokenize(text),
        )


@pytest.mark.build(TOKENIZE)
def test_tokenize_ignores_case_and_width(impl):
    """Upper and lower case, and full and half width, give the same terms."""
    tokenize = impl.load(TOKENIZE)
    for typed, stored in [("PUMP Filter", "pump filter"), ("ＩＮＣ－４４７１", "inc-4471"), ("ｻｰﾊﾞｰ", "サーバー")]:
        assert tokenize(typed) == tokenize(stored) != [], tr(
            "{typed!r} gives {typed2}, but {stored!r} gives {stored2}. People type both, and one would never "
            "find the other. Normalise the text before you cut it.",
            typed=typed,
            typed2=tokenize(typed),
            stored=stored,
            stored2=tokenize(stored),
        )


@pytest.mark.build(TOKENIZE)
def test_tokenize_finds_japanese_words(impl):
    """A Japanese word, or an identifier, is found inside a sentence without spaces."""
    tokenize = impl.load(TOKENIZE)
    for query, text in [("原因", "障害の原因を調査した"), ("サーバー", "新しいサーバーを追加した")]:
        assert matches(tokenize, query, text), tr(
            "The query {query} found nothing in {text}, which gave {text2}. Japanese has no spaces, so a clause "
            "becomes one token or none, and hybrid search would quietly be vector-only.",
            query=query,
            text=text,
            text2=tokenize(text),
        )
    assert matches(tokenize, "本", "この本を返品します"), tr(
        "The query 本 found nothing in この本を返品します. Many Japanese words are one character long, and pairs of "
        "characters alone never match them."
    )
    assert set(tokenize("SYS-6152")) <= set(tokenize("障害SYS-6152の報告")), tr(
        "SYS-6152 is not found in 障害SYS-6152の報告, which gave {value}. \\w matches kanji too; end a word where the "
        "script changes.",
        value=tokenize("障害SYS-6152の報告"),
    )
    assert not matches(tokenize, "原因", "在庫を確認した"), tr(
        "原因 matches 在庫を確認した, though they have no character in common. Check for empty or padding terms."
    )


@pytest.mark.build(TOKENIZE)
def test_a_trademark_sign_is_not_part_of_a_word(impl):
    """A name is found when a trademark sign follows it."""
    tokenize = impl.load(TOKENIZE)
    for text in ("Acme™ pumps", "Acme® pumps", "Acme™Pro pumps"):
        assert matches(tokenize, "Acme", text), tr(
            "The query Acme found nothing in {text!r}, which gave {terms}. NFKC turns ™ into the letters TM, "
            "so replace the sign with a space before you normalise.",
            text=text,
            terms=tokenize(text),
        )


@pytest.mark.build(BM25)
def test_a_match_always_scores_above_zero(impl):
    """A chunk with the query's term is found, however small the corpus or common the term."""
    for texts in (["cat"], ["cat", "dog"], ["cat a", "cat b", "cat c", "dog"]):
        found = scores(bm25_over(impl, *texts), "cat")
        wanted = {chunk.id for chunk in chunks_of(*texts) if "cat" in chunk.text}
        assert {chunk_id for chunk_id, score in found.items() if score > 0} == wanted, tr(
            "Searching {texts} for 'cat' gave {found}; exactly {wanted} should score above zero. The textbook "
            "idf is zero for a term in half of the chunks and negative beyond, so exact matches vanish.",
            texts=texts,
            found=found,
            wanted=sorted(wanted),
        )


@pytest.mark.build(BM25)
def test_rare_terms_count_for_more(impl):
    """Of two chunks that each match one term, the one with the rarer term wins."""
    found = scores(bm25_over(impl, "report a", "report b", "report c", "x9 d"), "report x9")
    assert found.get("doc#4", 0) > found.get("doc#1", 0), tr(
        "'report' is in three chunks and 'x9' in one (doc#4), yet the scores are {found}. Weighting rare terms "
        "is what lets an identifier win: multiply by an idf.",
        found=found,
    )
    found = scores(bm25_over(impl, *["the of"] * 3, "the a", "the b", "of c"), "the of")
    assert found.get("doc#6", 0) > found.get("doc#5", 0), tr(
        "'of' is in four of six chunks and 'the' in five, yet 'of c' does not beat 'the b'. An idf that is "
        "clamped at a small number treats all common terms alike; use one that stays positive by its form."
    )
    found = scores(bm25_over(impl, "x9 x9 x9 x9", "x9 a b c", "report a b c", "report d e f"), "x9 report")
    assert found.get("doc#2") == pytest.approx(found.get("doc#3"), rel=1e-4), tr(
        "'x9' and 'report' are each in two chunks, so doc#2 and doc#3 should tie, but the scores are {found}. An "
        "idf counts the chunks that hold a term, not its occurrences.",
        found=found,
    )


@pytest.mark.build(BM25)
def test_scores_follow_the_formula(impl, rng):
    """Repeats and length change a score as the docstring's formula says, for any k1 and b."""
    for k1, b in [(1.2, 0.75), (2.0, 0.3), (0.5, 1.0)]:
        shapes = [(count, count + rng.randint(1, 20)) for count in (1, 2, 5, 1)]
        texts = [" ".join(["pump"] * count + ["leaf"] * (length - count)) for count, length in shapes]
        index = bm25_over(impl, *texts, "fan", k1=k1, b=b)
        average = (sum(length for _, length in shapes) + 1) / 5
        wanted = [f / (f + k1 * (1 - b + b * length / average)) for f, length in shapes]

        pump, leaf, both = (scores(index, query) for query in ("pump", "leaf", "pump leaf"))
        # Dividing by the first score takes out the idf, which is the learner's choice.
        ratios = [pump.get(f"doc#{n}", 0) / (pump.get("doc#1") or 1) for n in range(1, 5)]
        assert ratios == pytest.approx([w / wanted[0] for w in wanted], rel=1e-4), tr(
            "With k1={k1} and b={b}, chunks with (repeats, length) of {shapes} should score in the ratio "
            "{value}, but yours is {value2}. Without saturation and the length term, long or repetitive chunks "
            "win. Average over all chunks.",
            k1=k1,
            b=b,
            shapes=shapes,
            value=[round(w / wanted[0], 3) for w in wanted],
            value2=[round(r, 3) for r in ratios],
        )
        assert both == pytest.approx({i: pump[i] + leaf.get(i, 0) for i in pump}, rel=1e-4), tr(
            "The score for 'pump leaf' is not the score for 'pump' plus that for 'leaf'. Add up the query's terms."
        )
    low, high = (scores(bm25_over(impl, "pump", "leaf", "fan", k1=k1), "pump").get("doc#1", 0) for k1 in (0.5, 2.0))
    assert low == pytest.approx(high, rel=1e-4), tr(
        "A chunk of average length that holds the term once scores {low:.4f} with k1=0.5 and {high:.4f} with "
        "k1=2. By the formula it scores the idf, whatever k1 is. Look at the factor (k1 + 1) above the line.",
        low=low,
        high=high,
    )


@pytest.mark.build(BM25)
def test_hits_come_best_first_and_stop_at_k(impl):
    """Hits are sorted by score, ties keep the order of adding, and there are at most k."""
    names = [f"{letter}.md" for letter in "qzbmxaktrcweyuiopsdf"]
    index = filled(impl.load(BM25)(tokenizer=str.split), [Chunk(name, "pump leaf") for name in names])
    index.add_document(Chunk("best.md", "pump pump"))
    ranking = [f"{name}#1" for name in ["best.md", *names]]
    for k in (0, 1, 4, 50):
        found = ids(index.search("pump", k))
        assert found == ranking[:k], tr(
            "With k={k} you return {found}, not {ranking}. best.md scores highest and the rest tie. Ties keep "
            "the order of adding, or the same question gets different sources from one run to the next.",
            k=k,
            found=found,
            ranking=ranking[:k],
        )


@pytest.mark.build(BM25)
def test_chunks_can_be_added_after_a_search(impl):
    """An index that grows gives the same scores as one built in one go."""
    texts = ["pump leaf", "fan", "pump pump fan leaf leaf"]
    index = bm25_over(impl, *texts[:2])
    index.search("pump")
    index.add_document(chunks_of(*texts)[2])
    grown, whole = scores(index, "pump"), scores(bm25_over(impl, *texts), "pump")
    assert "doc#3" in grown and grown == pytest.approx(whole), tr(
        "After adding doc#3 to an index that had been searched, the scores are {grown}; built in one go they are "
        "{whole}. A new chunk changes every idf and the average length, so drop whatever you cached.",
        grown=grown,
        whole=whole,
    )
    for text in ("", "mint"):
        later = bm25_over(impl, *texts)
        later.search("pump mint")
        later.add_document(Chunk("doc", text, 4))
        wanted = scores(bm25_over(impl, *texts, text), "pump mint")
        require_as_documented(scores(later, "pump mint"), pytest.approx(wanted), BM25, [*texts, text])
    with raises(ValueError, tr("Adding doc#1 a second time"), tr("One search would list it twice.")):
        index.add_document(Chunk("doc", "pump fan", 1))
    assert scores(index, "pump") == pytest.approx(whole), tr(
        "A chunk that was refused still changed the results. Check its id before you store anything."
    )


@pytest.mark.build(FUSION)
def test_fusion_rewards_agreement(impl):
    """A chunk that is third in both rankings beats those that are first in one."""
    hits = impl.load(FUSION)([["a", "b", "z"], ["c", "d", "z"]])
    assert ids(hits)[:1] == ["z"], tr(
        "Fusing [a, b, z] and [c, d, z] gave {hits}. Only z was found by both, and 2/63 beats 1/61. Put the "
        "highest score first. A ranking that does not hold a chunk must add nothing for it, not a made-up last rank.",
        hits=ids(hits),
    )


@pytest.mark.build(FUSION)
def test_fusion_scores(impl, rng):
    """Scores are sums of 1 / (k + rank), for any number of rankings of any length."""
    fuse = impl.load(FUSION)
    cases = [([["a"]], 60), ([], 60), ([[], ["a", "b"]], 0)]
    cases += [([rng.sample("abcdefg", rng.randint(1, 5)) for _ in range(n)], k) for n, k in [(2, 60), (3, 1), (4, 9)]]
    for rankings, k in cases:
        wanted = {i: sum(1 / (k + r.index(i) + 1) for r in rankings if i in r) for r in rankings for i in r}
        kind = tuple if len(rankings) == 3 else list
        hits = fuse(kind(map(kind, rankings)), k)
        found = dict(zip(ids(hits), (hit.score for hit in hits), strict=True))
        assert len(hits) == len(wanted) and found == pytest.approx(wanted), tr(
            "Fusing {rankings} with k={k} should give one hit each, scored {items}, but gave {value}. The first "
            "of a ranking has rank 1, so it gains 1 / (k + 1).",
            rankings=rankings,
            k=k,
            items=rounded(wanted.items()),
            value=rounded((hit.id, hit.score) for hit in hits),
        )
        assert all(a.score >= b.score - 1e-12 for a, b in pairwise(hits)), tr(
            "Fusing {rankings} gave {hits}, which is not best first. A higher score is better.",
            rankings=rankings,
            hits=hits,
        )


@pytest.mark.build(RETRIEVER)
def test_retriever_feeds_every_index(impl):
    """A retriever passes each chunk to all of its indexes, once, and gives it back by id."""
    indexes, chunks = [FixedIndex([]) for _ in range(3)], chunks_of("one", "two")
    retriever = filled(impl.load(RETRIEVER)(indexes), chunks)
    with raises(ValueError, tr("Adding doc#1 a second time"), tr("It would count twice in every index.")):
        retriever.add_document(Chunk("doc", "other text", 1))
    assert all(index.added == chunks for index in indexes), tr(
        "Three indexes should each hold two chunks, but hold {value}. Loop over whatever indexes you were given, "
        "and refuse a repeated id before any of them sees it.",
        value=[len(index.added) for index in indexes],
    )
    assert [retriever.chunk(chunk.id) for chunk in chunks] == chunks, tr(
        "chunk() did not give back the chunks that were added. An answer needs their text, not only their ids."
    )
    with raises(KeyError, "chunk('nowhere#1')", tr("A silent None would fail later, far from the cause.")):
        retriever.chunk("nowhere#1")


@pytest.mark.build(RETRIEVER, FUSION)
def test_retriever_merges_on_the_chunk_id(impl):
    """Indexes that score on very different scales return separate records for the same chunk."""
    indexes = [FixedIndex(["doc#1", "doc#2"], 1000), FixedIndex(["doc#3", "doc#2"], 0.01), FixedIndex([])]
    hits = filled(impl.load(RETRIEVER)(indexes), chunks_of("a", "b", "c")).search("pump", 5)
    assert ids(hits) == ["doc#2", "doc#1", "doc#3"], tr(
        "The indexes returned [doc#1, doc#2], [doc#3, doc#2] and [], and you return {hits}. doc#2 should come "
        "once, and first. Merge on the chunk's id and use only ranks, or agreement never raises a score.",
        hits=ids(hits),
    )
    assert hits[0].score == pytest.approx(2 / 62), tr(
        "doc#2 is second twice, so its score is 2/62, not {score}. The k of search is a number of hits; the k of "
        "fusion is a constant, and stays at 60.",
        score=hits[0].score,
    )
    assert all(set(index.queries) == {"pump"} for index in indexes), tr(
        "The indexes were asked {value}. Give each one the query as it is.", value=[index.queries for index in indexes]
    )


@pytest.mark.build(RETRIEVER, FUSION)
def test_retriever_looks_deeper_than_k(impl):
    """Both indexes rank one chunk fourth, and agree on nothing else."""
    chunks = chunks_of(*"abcdefg")
    rankings = (["doc#1", "doc#2", "doc#3", "doc#7"], ["doc#4", "doc#5", "doc#6", "doc#7"])
    for depth, k, best in [(20, 1, "doc#7"), (2, 1, "doc#1"), (2, 4, "doc#7")]:
        retriever = filled(impl.load(RETRIEVER)([FixedIndex(r) for r in rankings], depth=depth), chunks)
        found = ids(retriever.search("pump", k))
        assert len(found) == k and found[0] == best, tr(
            "The indexes rank {rankings} and {rankings2}. With depth={depth} and k={k} you should return {k} of "
            "them, led by {best}, but you return {found}. Ask for max(depth, k), fuse, and only then cut to k.",
            rankings=rankings[0],
            rankings2=rankings[1],
            depth=depth,
            k=k,
            best=best,
            found=found,
        )
