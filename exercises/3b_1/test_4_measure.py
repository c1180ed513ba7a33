"""Stage 4: the learner's figures are recomputed from their own chunks, index and prompt."""

from collections import Counter

import pytest

from dojo.checking.errors import raises
from dojo.checking.retrieval import chunks_of, filled, ids, require_as_documented
from dojo.kit import sample
from dojo.kit.documents import Query
from dojo.kit.embedders import BuiltinEmbedder
from dojo.language import tr

from .inputs import STRATEGIES, LoggingEmbedder, chunked
from .measuring import estimate_tokens, meaning_queries, recomputed

MEASURE = "3b_1/step4_measure.py::measure_top_k"
PROMPT = "3b_1/step1_baseline.py::build_prompt"
SIZE = "assistant/chunking.py::chunk_by_size"
SENTENCE = "assistant/chunking.py::chunk_by_sentence"
SECTION = "assistant/chunking.py::chunk_by_section"
INDEX = "assistant/vector_index.py::VectorIndex"


def measured(impl, chunks, queries, count_tokens, ks):
    actual = recomputed(impl, chunks, queries, count_tokens, ks)
    reported = impl.load(MEASURE)(chunks, queries, BuiltinEmbedder(), count_tokens, ks)
    assert isinstance(reported, dict) and set(reported) == set(ks), tr(
        "With ks={ks}, return a dict from each of those to its Measurement, not {reported!r:.200}.",
        ks=ks,
        reported=reported,
    )
    for k, (accuracy, tokens) in actual.items():
        assert reported[k].accuracy == pytest.approx(accuracy), tr(
            "With k={k}, your index answers {accuracy:.4f} of {count} queries, but you report {accuracy2}. Count "
            "each query once, however many of its hits answer it.",
            k=k,
            accuracy=accuracy,
            count=len(queries),
            accuracy2=reported[k].accuracy,
        )
        assert reported[k].prompt_tokens == pytest.approx(tokens), tr(
            "With k={k}, your prompts average {tokens:.2f} tokens, but you report {prompt_tokens}. Count the "
            "whole prompt with the count_tokens that you are given, for missed queries too.",
            k=k,
            tokens=tokens,
            prompt_tokens=reported[k].prompt_tokens,
        )
    return actual


def require_best_first(impl, chunks):
    wanted, counted, queries = [], [], [Query("red cherries", "red"), Query("a blue van", "van")]
    recomputed(impl, chunks, queries, lambda prompt: wanted.append(prompt) or len(prompt), (3,))
    impl.load(MEASURE)(chunks, queries, BuiltinEmbedder(), lambda prompt: counted.append(prompt) or len(prompt), (3,))
    for prompt in wanted:
        assert prompt in counted, tr(
            "count_tokens was never given {prompt!r}. Measure the prompt that you would send, with the best hit first.",
            prompt=prompt,
        )


@pytest.mark.measure(MEASURE, PROMPT, INDEX)
def test_accuracy_and_tokens_by_k(impl, reference, rng):
    """The measurement is run on chunks that repeat an answer, and on random parts of the sample corpus."""
    chunks = chunks_of("red apples", "red cherries", "green pears", "a blue van")
    measured(impl, chunks, [Query("fruit", "red"), Query("car", "van"), Query("fruit", "plums")], len, (9, 1, 3))
    require_best_first(impl, chunks)
    alike = chunks_of("red fox", "fox red", "red fox", "red fox", " Red fox\n", *map(str, range(120)))[::-1]
    queries = [Query("red fox", answer) for answer in ("Red", "Red", "FOX", "fox red", "119")]
    measured(impl, alike, queries * 12, len, (0, 1, 3, 200))
    measured(impl, [], queries, len, (1,))
    split = [Query("red fox", f"fox{gap}red") for gap in ("", " ", "\n", "\n\n")]
    reported = impl.load(MEASURE)(chunks_of("red fox", "red fox"), split, BuiltinEmbedder(), len, (2,))[2].accuracy
    assert reported == 0, tr(
        "Each answer starts in one hit and ends in the next, so no chunk holds it, but you report an accuracy of "
        "{reported}. That hides a bad cut. Ask query.answered_by about each chunk by itself.",
        reported=reported,
    )
    found = sorted(impl.load(MEASURE)(chunks, queries, BuiltinEmbedder(), len))
    require_as_documented(found, [1, 3, 5], MEASURE, chunks)
    for lang in ("en", "ja"):
        chunks = chunked(reference, rng.choice(list(STRATEGIES)), sample.documents(lang))
        measured(impl, chunks, rng.sample(sample.queries(lang), 7), len, rng.sample(range(1, 9), 2))
    with raises(ValueError, tr("measure_top_k with no queries"), tr("A figure from no data would be believed.")):
        impl.load(MEASURE)(chunks, [], BuiltinEmbedder(), len)


@pytest.mark.measure(MEASURE, PROMPT, INDEX)
def test_the_corpus_is_embedded_once(impl):
    """Three values of k are measured on an embedder that notes what it is asked."""
    embedder = LoggingEmbedder()
    impl.load(MEASURE)(chunks_of("red apples", "a blue van"), [Query("fruit", "red")], embedder, len)
    counts = Counter(embedder.texts("document"))
    assert counts == {"red apples": 1, "a blue van": 1}, tr(
        "Each of the two chunks should be embedded once, by the embedder given, but the counts are {counts}. "
        "Preparation is the costly half of RAG. Build one index, and search it for every k.",
        counts=dict(counts),
    )


@pytest.mark.measure(MEASURE, PROMPT, INDEX)
def test_a_large_corpus_is_measured_whole(impl):
    """The answer is in the last of more chunks than a hosted embedder takes in one batch."""
    embedder, chunks = LoggingEmbedder({"north": (0, 1), "east": (1, 0)}), chunks_of(*["north"] * 2048, "east")
    reported = impl.load(MEASURE)(chunks, [Query("east", "east")], embedder, len, (1,))[1].accuracy
    assert reported == 1, tr(
        "The best match is the last of 2,049 chunks, but you report an accuracy of {reported}. Add every chunk to "
        "the index. If VectorIndex embeds in batches, it must finish all of them before it searches.",
        reported=reported,
    )


@pytest.mark.measure(MEASURE, PROMPT, INDEX, SIZE, SENTENCE, SECTION)
def test_the_chunkers_are_compared(impl, save_table):
    """Each way of chunking is measured at k = 1, 3 and 5, in both languages."""
    for lang in ("en", "ja"):
        rows = []
        for strategy in STRATEGIES:
            chunks = chunked(impl, strategy, sample.documents(lang))
            results = measured(impl, chunks, meaning_queries(lang), estimate_tokens, (1, 3, 5))
            accuracies = {f"top {k}": accuracy for k, (accuracy, _) in results.items()}
            rows.append({"chunker": strategy} | accuracies | {f"tokens {k}": t for k, (_, t) in results.items()})
        save_table(
            tr("Accuracy by k with the builtin embedder, {lang}, and mean prompt tokens", lang=lang),
            rows,
            simulated=True,
        )


@pytest.mark.measure(MEASURE, PROMPT, INDEX, SECTION)
@pytest.mark.live(requests=60)
@pytest.mark.time_limit(30)
def test_found_is_compared_with_answered(impl, client, api, save_table):
    """The prompts for k = 1, 3 and 5 are sent. The table shows how many answers were right, which decides nothing."""
    # Here, so that the module's other checks do not wait for the SDK.
    from dojo.kit.graders import contains
    from dojo.kit.short_answers import answer_to_prompt

    rows, build_prompt = [], impl.load(PROMPT)
    for lang in ("en", "ja"):
        chunks, queries = chunked(impl, "section", sample.documents(lang)), meaning_queries(lang)
        index, texts = filled(impl.load(INDEX)(BuiltinEmbedder()), chunks), {chunk.id: chunk.text for chunk in chunks}
        for k, (accuracy, _) in measured(impl, chunks, queries, estimate_tokens, (1, 3, 5)).items():
            right = 0
            for query in queries:
                prompt = build_prompt(query.text, [texts[found] for found in ids(index.search(query.text, k))])
                right += contains(answer_to_prompt(client, prompt), query.answer)
            rows.append({"lang": lang, "k": k, "chunk found": accuracy, "answer right": right / len(queries)})
    save_table(
        tr("Chunks by section: how often the answer was found, and how often the reply quoted it"),
        rows,
        simulated=api.simulated,
    )
