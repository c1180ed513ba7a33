"""Stage 2: recall, MRR, grading by code, diagnosis and the bootstrap."""

import random
from math import sqrt
from statistics import pstdev

import pytest
from hypothesis import strategies as st

from dojo.checking.contracts import untouched
from dojo.checking.errors import raises
from dojo.checking.generators import for_all, long_text, many_names
from dojo.checking.retrieval import require_as_documented
from dojo.kit.short_answers import NO_ANSWER
from dojo.language import tr

from .measuring import DIAGNOSES, recall, reciprocal_rank

RECALL = "assistant/metrics.py::recall_at_k"
MRR = "assistant/metrics.py::mean_reciprocal_rank"
CORRECT = "assistant/metrics.py::is_correct"
DIAGNOSE = "assistant/metrics.py::diagnose"
BOOTSTRAP = "assistant/metrics.py::bootstrap_interval"

IDS = st.sampled_from(["a#1", "a#10", "A#1", "b#1", "規程#2"])
MANY_IDS = [f"a#{number}" for number in range(1200)]
RANKINGS, RELEVANT = st.lists(IDS, max_size=6), st.sets(IDS, min_size=1)


@pytest.mark.build(RECALL)
def test_recall_is_the_share_that_was_found(impl, rng):
    """Recall is worked out for short, empty, repeating and long rankings."""
    recall_at_k, names = impl.load(RECALL), many_names(rng, 300)
    always = [(["a", "b", "c"], {"b", "z"}, 2), (["a", "b", "c"], {"c"}, 2), (["a"], {"a", "b", "c"}, 1)]
    always += [(["a", "a", "b"], {"a", "b"}, 2), ([], {"a"}, 3), (names, set(names[::7]), 250)]
    always.append((MANY_IDS, set(MANY_IDS[::150]), 1100))

    @for_all(rng, RANKINGS, RELEVANT, st.integers(1, 7), always=always)
    def holds(ranking, relevant, k):
        if k % 2:
            ranking, relevant = tuple(ranking), frozenset(relevant)
        actual = recall(ranking, relevant, k)
        with untouched(ranking=ranking, relevant=relevant):
            reported = recall_at_k(ranking, relevant, k)
        assert reported == pytest.approx(actual), tr(
            "With the ranking {ranking!r:.120} and the relevant ids {relevant!r:.120}, recall@{k} is {actual:.4f}, "
            "but you report {reported}. Count the different relevant ids in the first k places, and divide by "
            "the number of relevant ids.",
            ranking=ranking,
            relevant=sorted(relevant),
            k=k,
            actual=actual,
            reported=reported,
        )


@pytest.mark.build(MRR)
def test_mrr_counts_the_first_relevant_hit(impl, rng):
    """MRR is worked out for questions with no, one and several relevant hits."""
    mean_reciprocal_rank, names = impl.load(MRR), many_names(rng, 300)
    always = [([(["a", "b"], {"b"}), (["c"], {"z"})], 3), ([(["a", "b", "c"], {"b", "c"})], 3)]
    always += [([(["a", "b"], {"b"})], 1), ([(names, {name}) for name in names[::50]], 250)]
    always.append(([(names[n : n + n % 5], {names[n + 2]}) for n in range(150)], 3))
    # A repeated id takes up a place, and a repeated question counts each time.
    always += [([(["a", "a", "b"], {"b"})], k) for k in (2, 3)]
    always += [([(["a"], {"a"})] * 3 + [(["a"], {"b"})], 1), ([(MANY_IDS, {MANY_IDS[1100]})], 2000)]
    # An unanswerable question has no relevant id, so it scores 0.
    always.append(([(["a"], {"a"}), (["a"], set()), ([], set())], 3))

    @for_all(rng, st.lists(st.tuples(RANKINGS, RELEVANT), min_size=1, max_size=4), st.integers(1, 7), always=always)
    def holds(asked, k):
        rankings, relevant = [ranking for ranking, _ in asked], [wanted for _, wanted in asked]
        if k % 2:
            rankings, relevant = tuple(map(tuple, rankings)), tuple(map(frozenset, relevant))
        actual = sum(reciprocal_rank(*pair, k) for pair in asked) / len(asked)
        with untouched(rankings=rankings, relevant=relevant):
            reported = mean_reciprocal_rank(rankings, relevant, k)
        assert reported == pytest.approx(actual), tr(
            "With the rankings {rankings!r:.120} and the relevant ids {relevant!r:.120}, MRR@{k} is {actual:.4f}, "
            "but you report {reported}. Only the first relevant hit counts, ranks start at 1, and a question "
            "with no relevant hit in its top k stays in the mean as 0.",
            rankings=rankings,
            relevant=relevant,
            k=k,
            actual=actual,
            reported=reported,
        )

    reported = mean_reciprocal_rank([["a"]] * 2500, [{"a"}] * 2000 + [{"b"}] * 500, 1)
    require_as_documented(reported, pytest.approx(0.8), MRR, {"hits": 2000, "misses": 500})


@pytest.mark.build(CORRECT)
def test_answers_are_graded_by_code(impl):
    """Right, wrong, empty and declining answers are graded, for questions with and without an answer."""
    is_correct = impl.load(CORRECT)
    cases = [("It takes 35 minutes.", "35 minutes", True), ("It takes an hour.", "35 minutes", False)]
    cases += [("Ask at the PURSER'S\ndesk.", "purser's desk", True), ("所要時間は３５分です。", "35分", True)]
    cases += [("", "35 minutes", False), ("", None, False), ("The password is tern.", None, False)]
    cases += [(f"{long_text(20_000)} It costs £9.80 (single).", "£9.80 (single)", True)]
    for sentence in NO_ANSWER.values():
        cases += [(sentence, None, True), (f"Sorry. {sentence}", None, True), (sentence, "35", False)]
        cases += [(f"{sentence} 35?", "35", False)]
    for answer, expected, actual in cases:
        reported = is_correct(answer, expected)
        assert reported == actual, tr(
            "is_correct({answer!r:.120}, {expected!r}) should be {actual}, but it is {reported!r}. Declining is "
            "correct when expected is None, and only then. Use declines and contains.",
            answer=answer,
            expected=expected,
            actual=actual,
            reported=reported,
        )


@pytest.mark.build(DIAGNOSE)
def test_each_failure_is_put_in_its_place(impl, rng):
    """Correct and wrong answers are diagnosed with all, some and none of their evidence."""
    diagnose, names = impl.load(DIAGNOSE), many_names(rng)
    always = [(["a", "b"], {"b"}), (["a", "b"], {"z"}), (["a", "b"], {"a", "z"}), (["a"], set()), ([], set())]
    always += [(["a", "a"], {"a", "b"}), (["a", "a"], {"a"}), (MANY_IDS, {MANY_IDS[-1]})]

    @for_all(rng, RANKINGS, st.sets(IDS), always=[*always, ([], {"a"}), (names, set(names[-2:]))])
    def holds(sent, relevant):
        for correct in (False, True):
            actual = DIAGNOSES[correct, relevant <= set(sent)]
            with untouched(sent=sent, relevant=relevant):
                reported = diagnose(correct, sent, relevant)
            assert reported == actual, tr(
                "With correct={correct}, sent={sent!r:.120} and relevant={relevant}, the diagnosis is {actual!r}, "
                "but you report {reported!r}. You would work on the wrong half. The search did its job if no "
                "relevant chunk is missing.",
                correct=correct,
                sent=sent,
                relevant=sorted(relevant),
                actual=actual,
                reported=reported,
            )


@pytest.mark.build(BOOTSTRAP)
def test_the_bootstrap_keeps_pairs_together(impl, rng):
    """The questions differ in difficulty, but every one gains the same."""
    for count, gain in [(50, 0.25), (50, -0.125), (50, 0), (1, 0.5)]:
        before = [rng.random() for _ in range(count)]
        after = [score + gain for score in before]
        with untouched(before=before, after=after):
            reported = impl.load(BOOTSTRAP)(before, after, random.Random(1), 200)
        assert tuple(reported) == pytest.approx((gain, gain), abs=1e-9), tr(
            "Every question gains exactly {gain}, so both ends of the interval are {gain}, but you report "
            "{reported}. Take after minus before for each question first, and then draw from those gains.",
            gain=gain,
            reported=reported,
        )


@pytest.mark.build(BOOTSTRAP)
def test_the_interval_covers_95_percent(impl, rng):
    """The interval is compared with the one that theory gives, with room for chance."""
    bootstrap_interval = impl.load(BOOTSTRAP)
    count, mean = rng.randint(20, 30), rng.uniform(0.1, 0.3)
    # Gains that are symmetric about their mean make the resampled means very nearly normal.
    spreads = [rng.random() for _ in range(count)]
    gains = [mean + sign * spread for spread in spreads for sign in (1, -1)]
    error = pstdev(gains) / sqrt(len(gains))
    cases = [(gains, mean - 1.96 * error, mean + 1.96 * error, 0.21 * error), ([1] + [0] * 49, 0, 0.07, 0.0101)]
    for after, low, high, room in cases:
        reported = bootstrap_interval([0] * len(after), after, random.Random(rng.random()), 4000)
        assert tuple(reported) == pytest.approx((low, high), abs=room), tr(
            "For these {count} questions the interval should be near ({low:.3f}, {high:.3f}), but you report "
            "{reported}. Draw as many questions as there are, with replacement, and cut 2.5% of the sorted "
            "means off each end.",
            count=len(after),
            low=low,
            high=high,
            reported=reported,
        )


@pytest.mark.build(BOOTSTRAP)
def test_many_questions_give_a_narrow_interval(impl, rng):
    """Of 4,000 questions, the first half lose a point and the second half gain one."""
    half, error = 2000, 1 / sqrt(4000)
    low, high = impl.load(BOOTSTRAP)([1] * half + [0] * half, [0] * half + [1] * half, random.Random(rng.random()), 50)
    # So few resamples are quick but rough. Theory gives a width of 3.92 errors, and chance stays within these bounds.
    assert 1.5 * error < high - low < 7.6 * error and low < 0 < high, tr(
        "For these {count} questions the interval should be near ({low:.3f}, {high:.3f}), but you report "
        "{reported}. Draw as many questions as there are, with replacement, and cut 2.5% of the sorted "
        "means off each end.",
        count=2 * half,
        low=-1.96 * error,
        high=1.96 * error,
        reported=(low, high),
    )


@pytest.mark.build(BOOTSTRAP)
def test_the_seed_decides_the_interval(impl, rng):
    """The interval is taken twice with one seed, and then with another seed and another number of resamples."""
    before, after = [0] * 30, [rng.random() for _ in range(30)]
    settings = [(1, 40), (1, 40), (2, 40), (1, 800)]
    first, again, *others = (impl.load(BOOTSTRAP)(before, after, random.Random(seed), n) for seed, n in settings)
    assert again == first, tr(
        "The same seed gave {first} and then {again}, so nobody could repeat your result. Draw with rng, not with "
        "the random module's own functions.",
        first=first,
        again=again,
    )
    assert first not in others, tr(
        "The interval stayed at {first} with another seed or another number of resamples. Use both arguments.",
        first=first,
    )


@pytest.mark.build(RECALL, MRR, BOOTSTRAP)
def test_no_figure_is_made_from_bad_data(impl):
    """Empty lists, lists of different lengths and a k below 1 raise ValueError."""
    for target, arguments in [
        (RECALL, (["a"], set(), 3)),
        (RECALL, (["a"], {"a"}, 0)),
        (RECALL, (["a"], {"a"}, -1)),
        (MRR, ([], [], 3)),
        (MRR, ([["a"], ["b"]], [{"a"}], 3)),
        (MRR, ([["a"]], [{"a"}, {"b"}], 3)),
        (MRR, ([["a"]], [{"a"}], 0)),
        (BOOTSTRAP, ([], [])),
        (BOOTSTRAP, ([1, 0], [1])),
        (BOOTSTRAP, ([1], [1, 0])),
    ]:
        call = f"{target.partition('::')[2]}{arguments}"
        with raises(ValueError, call, tr("A figure from missing or mismatched data would be believed.")):
            impl.load(target)(*arguments, *[random.Random(0)] * (target == BOOTSTRAP))
