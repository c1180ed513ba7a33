"""Stage 2: the same promises hold for long texts, many chunks, awkward input and indexes that fail."""

from collections import Counter
from math import inf, isclose
from statistics import fmean

import pytest

from dojo.checking.duties import require_error_passes, untouched
from dojo.checking.errors import raises
from dojo.checking.generators import MANY_ITEMS, MESSY_SOURCES, MESSY_TEXT, many_names
from dojo.checking.retrieval import (
    FixedIndex,
    chunks_of,
    filled,
    ids,
    require_as_documented,
    require_each_id_once,
    require_nothing_shared,
    search_errors,
)
from dojo.kit.documents import Chunk
from dojo.language import tr

TOKENIZE = "assistant/bm25.py::tokenize"
BM25 = "assistant/bm25.py::BM25Index"
FUSION = "assistant/retriever.py::reciprocal_rank_fusion"
RETRIEVER = "assistant/retriever.py::Retriever"

# More terms, and more repeats of one term, than two bytes can count.
BEYOND_TWO_BYTES = {"many": list(map(str, range(65_600))), "repeats": ["a"] * 65_537}


@pytest.mark.build(TOKENIZE)
def test_no_term_reaches_across_a_gap(impl):
    """Two Japanese words have white space, punctuation or an English word between them."""
    tokenize = impl.load(TOKENIZE)
    for gap in (" ", "\u3000", "\n", "\t", "、", "。", "・", "」「", "/", " and "):
        extra = set(tokenize(f"東京{gap}大阪")) - {*tokenize("東京"), *tokenize(gap), *tokenize("大阪")}
        assert not extra, tr(
            "{text!r} gives the terms {extra}, which reach across the gap. A search for another word, such as 京大, "
            "would find it. Cut each run of Japanese by itself.",
            text=f"東京{gap}大阪",
            extra=sorted(extra),
        )


@pytest.mark.build(TOKENIZE)
def test_every_word_is_found_wherever_it_stands(impl):
    """Short, long, common and foreign words stand among marks, in Japanese, and at the end of a long text."""
    tokenize = impl.load(TOKENIZE)
    latin = ["a", "7", "the", "not", "2027", "x" * 300, "Ölpumpe", "насос", "SYS-6152"]
    frames = ["{}", "「{}」", "({}),", "“{}”", "one\t{}\r\ntwo", "one/{}", "障害{}報告", "_{}_", "--{}..."]
    frames += ["‘{}’", "one—{}…two", "one\xa0{}:two", "#{}%", "<{}>", "**{}**", "`{}`", "one,{};two"]
    cases = [
        (word, frame.format(word)) for word in [*latin, "本", "の", "ねじ", "ポンプ", "𠮷", "펌프"] for frame in frames
    ]
    cases += [
        ("Acme", "Acme's pump"),
        ("Acme", "Acme’s pump"),
        ("本", "本を返す"),
        ("本", "返した本"),
        ("pump", "wastewater " * 5500 + "pump"),
        ("本", "雨" * 6000 + "本"),
    ]
    # A tokenizer may keep joined words whole. One that finds a long part must find a short or common part too.
    for frame in ("plan-{}", "{}-plan", "plan_{}", "plan.{}"):
        for long, short in [("Basil", "B"), ("basil", "the"), ("4471", "7")]:
            if not set(tokenize(long)).isdisjoint(tokenize(frame.format(long))):
                cases.append((short, frame.format(short)))
    for query, text in cases:
        assert not set(tokenize(query)).isdisjoint(tokenize(text)), tr(
            "The query {query!r} finds nothing in {text!r}. Every word must give a term, however short, common or "
            "far into the text it is.",
            query=query,
            text=text[-80:],
        )
    for text in ("___", "—…", "★→"):
        require_as_documented(tokenize(text), [], TOKENIZE, text)
    for word in ("pump", "INC-4471", "原因"):
        tokenize(word).clear()
        wanted = Counter(tokenize(word) * 3)
        require_as_documented(Counter(tokenize(f"{word} {word} {word}")), wanted or None, TOKENIZE, f"{word} " * 3)
    for word, text in [("雨", "と雨と雨と雨と"), ("雨", "雨雨雨"), ("原因", "と原因と原因と原因と"), ("7", "7-7-7")]:
        counts = Counter(tokenize(text))
        too_few = {term: counts[term] for term in tokenize(word) if 0 < counts[term] < 3}
        assert not too_few, tr(
            "{text!r} holds {word!r} three times, but its terms are counted as {counts}. BM25 needs every repeat, "
            "even inside one run of characters, so do not collect terms in a set.",
            text=text,
            word=word,
            counts=too_few,
        )
    for one, other in [("ÖLPUMPE", "ölpumpe"), ("STRASSE", "Straße"), ("Ｐｕｍｐ ４２", "pump 42"), ("ﾎﾟﾝﾌﾟ", "ポンプ")]:
        require_as_documented(tokenize(one), tokenize(other), TOKENIZE, one)
    # A tokenizer need not spell out such a sign. If it does, the capitals that appear must make no difference either.
    for sign, spelled in [("25℃", "25°C"), ("5㎒", "5MHz"), ("№ 7", "No 7"), ("𝐏ump", "Pump")]:
        if [term.casefold() for term in tokenize(sign)] == [term.casefold() for term in tokenize(spelled)]:
            require_as_documented(tokenize(sign), tokenize(spelled), TOKENIZE, sign)


@pytest.mark.build(BM25)
def test_a_large_index_follows_the_formula(impl, rng):
    """Hundreds of chunks, some empty, equal or very long, are searched as they are added, with several settings."""
    words = ["Pump", "pump", "pumps", "a"]
    bags = [rng.choices([*words, "fan"], [0.2, 2, 1, 20, 5], k=rng.randrange(9)) for _ in range(MANY_ITEMS)]
    bags += [[], ["a"] * 3000 + ["Pump"], ["pump"] * 300, ["pump"] * 300, ["Pump", "pumps", "Pump"]]
    chunks = [Chunk(f"{n % 7}.md", " ".join(bag), n // 7 + 1) for n, bag in enumerate(bags)]
    for settings, start in [({}, 0), ({"b": 0}, -20), ({"k1": 0}, -20)]:
        k1, b, added = settings.get("k1", 1.2), settings.get("b", 0.75), chunks[start:]
        held = {chunk.id: bag for chunk, bag in zip(added, bags[start:], strict=True)}
        average = fmean(map(len, held.values()))
        index = filled(impl.load(BM25)(str.split, **settings), added[:10])
        index.search("Pump", 1000)
        filled(index, added[10:])
        total = Counter()
        for word in words:
            weights = {
                name: f / (f + k1 * (1 - b + b * len(bag) / average))
                for name, bag in held.items()
                if (f := bag.count(word))
            }
            hits = index.search(word, 1000)
            require_as_documented(sorted(ids(hits)), sorted(weights), BM25, (word, settings))
            # The best hit gives the idf, which is the learner's choice.
            idf = hits[0].score / max(weights.values())
            require_scores(hits, {name: idf * weight for name, weight in weights.items()}, BM25, (word, settings))
            require_as_documented(ids(index.search(word)), ids(hits)[:3], BM25, word)
            total.update(dict(hits))
        query = " ".join([*many_names(rng, 200), *words])
        require_scores(index.search(query, 1000), total, BM25, query)
    index = filled(impl.load(BM25)(str.split), chunks_of("a", "b", "c"))
    require_as_documented(ids(index.search("c b a")), ["doc#1", "doc#2", "doc#3"], BM25, "c b a")
    # A term that every chunk holds has a tiny idf, and a tinier score in a long chunk. It is a match all the same.
    chunks = chunks_of(*["a"] * MANY_ITEMS, "a" + " b" * 1000)
    found = ids(filled(impl.load(BM25)(str.split), chunks).search("a", 1000))
    require_as_documented(found, [chunk.id for chunk in chunks], BM25, chunks)
    require_each_id_once(impl.load(BM25))
    try:
        index = impl.load(BM25)(lambda text: list(BEYOND_TWO_BYTES.get(text) or text.split()), b=0)
        filled(index, chunks_of("many", "a a a", "repeats", *["b"] * 16))
        found = [ids(index.search(word)) for word in ("65599", "0", "a")]
    except OverflowError as error:
        found = error
    require_as_documented(found, [["doc#1"], ["doc#1"], ["doc#3", "doc#2"]], BM25, BEYOND_TWO_BYTES)


def require_scores(hits, wanted, target, given, tolerance=1e-4):
    found = {
        name: wanted[name] if isclose(score, wanted.get(name, inf), rel_tol=tolerance) else score
        for name, score in hits
    }
    require_as_documented(found, dict(wanted), target, given)


@pytest.mark.build(BM25, TOKENIZE, RETRIEVER, FUSION)
@pytest.mark.safety_required
def test_keyword_indexes_and_retrievers_share_nothing(impl):
    """Two people each have an index, and then each have a retriever. A third person's tokenizer fails."""
    bm25, retriever_of = impl.load(BM25), impl.load(RETRIEVER)
    require_nothing_shared(bm25, "BM25Index", bm25)
    require_nothing_shared(lambda: retriever_of([bm25()]), "Retriever", lambda fail: retriever_of([bm25(fail)]))
    require_nothing_shared(lambda: bm25(str.split), "BM25Index", bm25)
    chunks = [Chunk("private.md", "Mara's pump"), Chunk("private.md", "Tobin's pump")]
    retrievers = [filled(impl.load(RETRIEVER)([FixedIndex([])]), [chunk]) for chunk in chunks]
    found = [retriever.chunk("private.md#1") for retriever in retrievers]
    assert found == chunks, tr(
        "Two retrievers each hold a private.md#1 of their own, and chunk() gave {found}. One user would be shown "
        "another's text. Keep the chunks in a dict that __init__ creates.",
        found=[chunk.text for chunk in found],
    )
    why = tr("Another retriever holds that chunk, and it may be another user's. Create the dict in __init__.")
    with raises(KeyError, "chunk('private.md#1')", why):
        impl.load(RETRIEVER)([FixedIndex([])]).chunk("private.md#1")


@pytest.mark.build(FUSION)
def test_fusion_of_long_rankings(impl, rng):
    """The rankings are long or equal, and ties are settled by reading one ranking after the other."""
    fuse, names = impl.load(FUSION), many_names(rng, MANY_ITEMS)
    rankings = [names, names[::-1], list(names), [], ["A", "a"]]
    wanted = Counter()
    for ranking in rankings:
        wanted.update({name: 1 / (60 + rank) for rank, name in enumerate(ranking, 1)})
    with untouched(rankings=rankings):
        hits = fuse(rankings)
    require_scores(hits, wanted, FUSION, rankings, 1e-6)
    for rankings, order in [([["m", "z"], ["a", "b"], ["c"]], "maczb"), ([["p", "z"], ["a"], ["z", "a"]], "zap")]:
        require_as_documented(ids(fuse(rankings)), list(order), FUSION, rankings)
    # With a large constant, the scores differ only far after the decimal point.
    require_as_documented(ids(fuse([["a", "b"], ["c"]], 10**6)), list("acb"), FUSION, ([["a", "b"], ["c"]], 10**6))
    require_as_documented(ids(fuse([MESSY_SOURCES, MESSY_SOURCES])), list(MESSY_SOURCES), FUSION, MESSY_SOURCES)
    for turns in (["zma", "maz", "azm"], ["zma", "azm", "maz"]):
        rankings = [[a, b, *(f"{a}{n}" for n in range(4)), c] for a, b, c in turns]
        found = ids(fuse(rankings))[:3]
        assert found == list("zma"), tr(
            "z, m and a each have the ranks 1, 2 and 7, so they tie and keep that order, but you give {found}. "
            "Rounding has broken the tie. Collect each chunk's shares, and add them up with math.fsum.",
            found=found,
        )


@pytest.mark.build(RETRIEVER, FUSION)
def test_a_retriever_hides_nothing(impl):
    """Chunks are equal or empty, rankings change between searches, and then each index fails in turn."""
    chunks = chunks_of("", " Same\n", " Same\n", MESSY_TEXT, *map(str, range(MANY_ITEMS)))
    chunks += [Chunk(name, "Same") for name in MESSY_SOURCES]
    names, query = [chunk.id for chunk in chunks], MESSY_TEXT * 10
    indexes = [FixedIndex([]), FixedIndex(names, scale=-1)]
    retriever = filled(impl.load(RETRIEVER)(indexes), chunks)
    require_as_documented([index.added for index in indexes], [chunks] * 2, RETRIEVER, chunks)
    require_as_documented([retriever.chunk(name) for name in names], chunks, RETRIEVER, chunks)
    for k in (0, 3, 1000):
        require_as_documented(ids(retriever.search(query, k)), names[:k], RETRIEVER, (query, k))
    require_as_documented([set(index.queries) for index in indexes], [{query}] * 2, RETRIEVER, query)
    # With the default depth of 20, both indexes return the 20th chunk, and only one returns the 21st.
    indexes[0].ranking = [names[20], names[19]]
    retriever.add_document(Chunk("new.md", "New."))
    require_as_documented(ids(retriever.search(query)), [names[19], names[20], names[0]], RETRIEVER, query)

    for count, depth, k in [(0, 20, 3), (1, 2, 3), (1, 500, 1), (5, 1, 2)]:
        indexes = [FixedIndex(names[:3], scale=0) for _ in range(count)]
        hits = filled(impl.load(RETRIEVER)(indexes, depth), chunks[:3]).search("", k)
        wanted = {name: count / (60 + rank) for rank, name in enumerate(names[:k], 1) if count}
        require_scores(hits, wanted, RETRIEVER, (indexes, depth, k))
        found = {"depths": [index.depths for index in indexes]}
        require_as_documented(found, {"depths": [[max(depth, k)]] * count}, RETRIEVER, (depth, k))
    require_each_id_once(lambda: impl.load(RETRIEVER)([FixedIndex([])]))
    for error in search_errors():

        def fail(*arguments, error=error, **options):
            raise error

        for broken in (0, 1):
            indexes = [FixedIndex(["doc#1"]), FixedIndex(["doc#1"])]
            retriever = filled(impl.load(RETRIEVER)(indexes), chunks[:1])
            indexes[broken].search = indexes[broken].add_document = fail
            require_error_passes(error, lambda found=retriever: found.search("pump"), "Retriever.search")
            require_error_passes(error, lambda found=retriever: found.add_document(chunks[1]), "add_document")
            why = tr(
                "An index refused that chunk, so it was never added. Remember a chunk after the last index has it."
            )
            with raises(KeyError, "chunk('doc#2')", why):
                retriever.chunk("doc#2")
