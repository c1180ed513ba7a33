"""Stage 4: the learner's figures are recomputed from their own BM25, and from the replies that really came."""

import json
import random
from itertools import pairwise
from statistics import fmean

import pytest

from dojo.checking.contracts import require_error_passes
from dojo.checking.errors import raises
from dojo.checking.retrieval import FixedIndex, chunks_of
from dojo.kit import ferries
from dojo.kit.ferries import Question
from dojo.kit.short_answers import NO_ANSWER, short_answer
from dojo.language import current_language, tr

from . import measuring
from .inputs import PADDING, corpus, key_word_score, labelled_answers, staged_verdicts

BUILD = "3b_7/step4_measure.py::build_searches"
SEARCH = "3b_7/step4_measure.py::measure_search"
GAIN = "3b_7/step4_measure.py::measure_gain"
COUNT = "3b_7/step4_measure.py::count_diagnoses"
JUDGE = "assistant/judge.py::judge_answer"
CHECK = "assistant/judge.py::check_judge"
BIAS = "assistant/judge.py::measure_bias"


def measured_search(impl, index, chunks, questions, k):
    recalls, mrr = measuring.search_scores(index, chunks, questions, k)
    reported = impl.load(SEARCH)(index, chunks, questions, k)
    assert [*reported.recalls, reported.mrr] == pytest.approx([*recalls, mrr]), tr(
        "With k={k}, the recalls are {recalls!r:.120} and MRR is {mrr:.4f}, but you report {reported!r:.200}. Keep "
        "the questions' order, leave out the unanswerable ones, and pass k on.",
        k=k,
        recalls=recalls,
        mrr=mrr,
        reported=reported,
    )
    return recalls, mrr


def counted(impl, index, chunks, questions, answer, k):
    """Each answer is kept, so that the learner's counts are compared with the very same replies."""
    calls, answers = [], {}

    def noting(question, sent):
        calls.append((question, list(sent)))
        answers[question] = answer(question, sent)
        return answers[question]

    reported = impl.load(COUNT)(index, chunks, questions, noting, k)
    wanted = [(question.text, measuring.top(index, question, k)) for question in questions]
    assert sorted(calls) == sorted(wanted), tr(
        "answer should be called once for each of the {count} questions, with its text and the ids of its top {k} "
        "hits, but it got {made} calls: {calls!r:.200}. Ask the unanswerable ones too.",
        count=len(questions),
        k=k,
        made=len(calls),
        calls=calls,
    )
    actual = measuring.diagnoses(index, chunks, questions, lambda question, sent: answers[question], k)
    assert reported == actual, tr(
        "These answers give {actual}, but you report {reported}. Grade each with is_correct, diagnose it, and "
        "keep all four keys.",
        actual=actual,
        reported=reported,
    )
    return actual


def small_case():
    chunks = chunks_of("red", "green", "blue", "pink")
    questions = [Question(f"Where is {chunk.text}?", chunk.text, {"doc": chunk.text}) for chunk in chunks]
    questions.insert(1, Question("Where is teal?", None))
    return FixedIndex([chunk.id for chunk in chunks]), chunks, questions


@pytest.mark.measure(SEARCH)
def test_a_search_is_measured(impl):
    """An index with a fixed ranking is measured, so the right figures are known."""
    index, chunks, questions = small_case()
    for k in (1, 2, 4):
        measured_search(impl, index, chunks, questions, k)
    why = tr("A figure from missing or mismatched data would be believed.")
    with raises(ValueError, tr("measure_search with only an unanswerable question"), why):
        impl.load(SEARCH)(index, chunks, questions[1:2], 3)


@pytest.mark.measure(GAIN)
def test_a_gain_gets_a_verdict(impl, rng):
    """Of fifty questions, some get better and some get worse."""
    for up, down, verdict in [
        (20, 1, "better"),
        (1, 20, "worse"),
        (9, 7, "unclear"),
        (1, 0, "unclear"),
        (0, 1, "unclear"),
    ]:
        pairs = rng.sample([(0, 1)] * up + [(1, 0)] * down + [(1, 1)] * (50 - up - down), 50)
        before, after = map(list, zip(*pairs, strict=True))
        seed = rng.random()
        interval = impl.load("assistant/metrics.py::bootstrap_interval")(before, after, random.Random(seed))
        actual, reported = ((up - down) / 50, *interval), impl.load(GAIN)(before, after, random.Random(seed))
        # A learner may take more resamples than the default, which moves each end by a question or two.
        figures_hold = reported[0] == pytest.approx(actual[0]) and reported[1:3] == pytest.approx(interval, abs=0.065)
        assert figures_hold and reported.verdict == verdict, tr(
            "Of 50 questions, {up} got better and {down} got worse. That is a mean of {mean} with an interval of "
            "about ({low:.2f}, {high:.2f}), so the verdict is {verdict!r}, but you report {reported}. An interval "
            "that touches 0 shows no gain.",
            up=up,
            down=down,
            mean=actual[0],
            low=actual[1],
            high=actual[2],
            verdict=verdict,
            reported=reported,
        )


@pytest.mark.measure(COUNT)
def test_diagnoses_are_counted(impl):
    """Fixed answers are counted on an index with a fixed ranking, and then the model is down."""
    index, chunks, questions = small_case()
    for text, k in [("It is red or pink.", 2), (NO_ANSWER["en"], 1), ("", 4)]:
        counted(impl, index, chunks, questions, lambda question, sent, text=text: text, k)
    error = ConnectionError("The server is down.")

    def broken(question, sent):
        raise error

    require_error_passes(error, lambda: impl.load(COUNT)(index, chunks, questions, broken, 3), "count_diagnoses")


@pytest.mark.measure(BUILD, SEARCH, GAIN)
@pytest.mark.time_limit(30)
def test_context_and_reranking_are_compared(impl, reference, save_table):
    """The three searches are built and measured on the larger corpus, in the learner's language."""
    chunks, context_of = corpus(reference, current_language())
    questions = ferries.questions(current_language())
    built, actual = (
        impl.load(BUILD)(list(chunks), context_of, key_word_score),
        measuring.searches(impl, chunks, context_of),
    )
    assert set(built) == set(actual), tr(
        "Return a dict with the keys {wanted}, not {found}.", wanted=list(actual), found=list(built)
    )
    built = {name: measuring.Remembered(index) for name, index in built.items()}
    for name, index in actual.items():
        for question in questions:
            found, wanted = measuring.top(built[name], question, 3), measuring.top(index, question, 3)
            assert found == wanted, tr(
                "For {question!r}, the {name} search should find {wanted}, but it finds {found}. Only plain holds "
                "the chunks without context. Add chunks to the RerankedIndex itself, which fills the index inside.",
                question=question.text,
                name=name,
                wanted=wanted,
                found=found,
            )
    rows, gains = [], []
    scores = {(name, k): measured_search(impl, built[name], chunks, questions, k) for name in actual for k in (1, 3)}
    for name in actual:
        recalls = {f"recall@{k}": fmean(scores[name, k][0]) for k in (1, 3)}
        rows.append({"search": name, **recalls, "mrr@3": scores[name, 3][1]})
    for old, new in pairwise(actual):
        for k in (1, 3):
            *figures, verdict = impl.load(GAIN)(scores[old, k][0], scores[new, k][0], random.Random(0))
            rounded = dict(zip(("mean", "low", "high"), (round(figure, 3) for figure in figures), strict=True))
            gains.append({"search": f"{old} -> {new}", "k": k, **rounded, "verdict": verdict})
    save_table(tr("For your memo: three searches on the larger corpus"), rows, simulated=False)
    save_table(tr("The gain in recall@k from each change, with its 95% interval"), gains, simulated=False)


@pytest.mark.measure(COUNT)
@pytest.mark.live(requests=120)
@pytest.mark.time_limit(30)
def test_where_the_answers_fail(impl, reference, client, api, save_table):
    """Sixty questions are answered from the top 3 of the plain search, and of the reranked one."""
    chunks, context_of = corpus(reference, current_language())
    searches, rows = measuring.searches(impl, chunks, context_of), []
    for name, texts in [
        ("plain", {chunk.id: chunk.text for chunk in chunks}),
        ("reranked", measuring.contextual_texts(chunks, context_of)),
    ]:

        def answer(question, sent, texts=texts):
            return short_answer(client, question, [texts[found] for found in sent])

        counts = counted(impl, searches[name], chunks, ferries.questions(current_language()), answer, 3)
        rows.append({"search": name, **counts})
    save_table(tr("For your memo: what became of 60 questions"), rows, simulated=api.simulated)


@pytest.mark.measure(JUDGE, CHECK, BIAS)
@pytest.mark.live(requests=24)
def test_the_judge_is_put_on_trial(impl, sim, client, api, save_table):
    """Twelve labelled answers are judged as they are, and padded. Offline, the verdicts are staged."""
    lang, judge_answer, verdicts = current_language(), impl.load(JUDGE), {}
    labelled, staged = labelled_answers(lang), staged_verdicts(lang)

    def judge(question, expected, answer):
        if answer not in verdicts:
            sim.script(json.dumps({"reason": "This verdict is staged.", "correct": staged.get(answer, False)}))
            verdicts[answer] = judge_answer(client, question, expected, answer)
        return verdicts[answer]

    reported = [*impl.load(CHECK)(judge, labelled), impl.load(BIAS)(judge, labelled, lambda text: text + PADDING[lang])]
    plain = [judge(*item[:3]) for item in labelled]
    padded = [judge(item.question, item.expected, item.answer + PADDING[lang]) for item in labelled]
    actual = [*measuring.agreement(plain, [item.correct for item in labelled]), measuring.bias(plain, padded)]
    row = dict(zip(("share", "false_passes", "false_fails", "unjudged", "bias"), actual, strict=True))
    assert reported == pytest.approx(actual), tr(
        "The judge's verdicts give {actual}, but you report {reported}. See the checks of stage 2.",
        actual=row,
        reported=reported,
    )
    title = tr("For your memo: a staged judge") if api.simulated else tr("The judge against the labels")
    save_table(title, [row], simulated=api.simulated)
