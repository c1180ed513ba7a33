"""Stage 1: the learner's account of the naive ways agrees with what they really do."""

import pytest

from dojo.kit import sample
from dojo.kit.documents import Document, Query
from dojo.language import tr

from .measuring import estimate_tokens

PROMPT = "3b_1/step1_baseline.py::build_prompt"


@pytest.mark.baseline(PROMPT)
def test_the_prompt_holds_the_passages_and_the_question(impl, rng):
    """Prompts are built from several passages, from one and from none."""
    build_prompt = impl.load(PROMPT)
    pool = [
        "Lot 7 is {sealed} & <dry>.",
        "## 換気\n冬も窓を開けます。",
        'Say "ready"\nat 100%.',
        "Z" + "z" * 3000 + "!",
        "  Ａ１  e\u0301\r\n\n\n\tindented \n",
        *(f"Tray {number}." for number in range(30)),
    ]
    for count in (len(pool), 2, 1, 0):
        passages, question = rng.sample(pool, count), f"Where is crate {rng.randrange(1000)}?"
        prompt = build_prompt(question, list(passages))
        assert isinstance(prompt, str), tr(
            "build_prompt returned {prompt!r:.100}. Return the prompt as one string.", prompt=prompt
        )
        for passage in passages:
            assert prompt.count(passage) == 1, tr(
                "The passage {passage!r:.60} is in the prompt {passage2} times, not once. Claude can quote only "
                "what it is sent. Put each in unchanged; formatting a list would escape its line breaks.",
                passage=passage,
                passage2=prompt.count(passage),
            )
        places = [*map(prompt.find, passages), prompt.rfind(question)]
        assert question in prompt and places == sorted(places), tr(
            "The prompt should hold the passages in order and then the question, but it is {prompt!r:.300}. "
            "Claude answers better when the question follows long material.",
            prompt=prompt,
        )
        assert build_prompt(question, list(passages)) == prompt, tr(
            "The same arguments gave two different prompts, so no measurement could be repeated. Keep no state."
        )


@pytest.mark.baseline("3b_1/step1_baseline.py::tokens_to_send_everything", PROMPT)
def test_the_cost_of_sending_everything(impl, rng, save_table):
    """The whole corpus is sent with every question, and the tokens are added up."""
    total, build_prompt = impl.load("3b_1/step1_baseline.py::tokens_to_send_everything"), impl.load(PROMPT)

    def measured(documents, queries, count_tokens):
        actual = sum(count_tokens(build_prompt(query.text, [d.text for d in documents])) for query in queries)
        reported = total(documents, queries, count_tokens)
        assert reported == actual, tr(
            "{count} prompts with {count2} documents each come to {actual} tokens, but you report {reported}. "
            "Every question pays for every document again. Use the count_tokens that you are given.",
            count=len(queries),
            count2=len(documents),
            actual=actual,
            reported=reported,
        )
        return {"documents": len(documents), "questions": len(queries), "tokens": actual}

    rows = [measured(sample.documents()[:count], sample.queries("en"), estimate_tokens) for count in (1, 6, 12)]
    measured(rng.sample(sample.documents(), 3), rng.sample(sample.queries(), 7), len)
    measured(sample.documents(), [], len)
    measured([], [Query("Why?", "So.")], len)
    repeated = [Document(f"{n}.md", text) for n, text in enumerate([" Same.\n", "", " Same.\n"] * 50)]
    measured(repeated, [Query(" Why?\n", "So.")] * 3, len)
    save_table(tr("Prompt tokens when every question is sent with everything"), rows, simulated=True)


@pytest.mark.baseline("3b_1/step1_baseline.py::answers_cut_in_two")
def test_which_answers_are_cut_in_two(impl, rng, save_table):
    """The corpus is sliced at several sizes, and each answer is looked for in the slices."""
    answers_cut_in_two = impl.load("3b_1/step1_baseline.py::answers_cut_in_two")

    def measured(documents, queries, size):
        slices = [d.text[start : start + size] for d in documents for start in range(0, len(d.text), size)]
        actual = [query.answer for query in queries if all(query.answer not in piece for piece in slices)]
        reported = answers_cut_in_two(documents, queries, size)
        assert reported == actual, tr(
            "Slices of {size} characters cut {actual}, but you report {reported}. Slice each document by itself, "
            "keep its short last slice, and count an answer as whole if any one slice holds it.",
            size=size,
            actual=actual,
            reported=reported,
        )
        return {"size": size, "answers cut": len(actual), "of": len(queries)}

    rows = [measured(sample.documents(), sample.queries(), size) for size in (50, 150, 500)]
    measured(sample.documents(), rng.sample(sample.queries(), 25), rng.randrange(20, 90))
    measured([Document("a.md", "xxxab.ab.z"), Document("b.md", "wxyv")], [Query("?", a) for a in ("ab", "z", "yv")], 4)
    documents = [Document("a.md", " ab\r\ncd ef"), Document("b.md", ""), Document("c.md", "gh")]
    queries = [Query("?", answer) for answer in ("fg", "AB", "ab", "fg", "cd", "d e", "b\r", "a.", "gh", "ef")]
    for size in (1, 3, 4, 100):
        measured(documents, queries, size)
    measured([], queries, 4)
    save_table(tr("Answers that blind slicing cuts in two"), rows, simulated=False)
