"""`dojo assistant eval --answers`."""

import re

import pytest

DOCS = {
    "filter.md": "The filter is changed every 90 days.",
    "pump.md": "The pump is serviced in spring. It is Mara's job.",
    "tank.md": "Our reservoir takes 400 litres.",
    "gate.md": "The gate is painted in winter. It takes 12 tins.",
    "eggs.md": "A box has 12 eggs.",
    "休憩.md": "昼の休憩は 45 分です。",
}
CASES = {
    "How often is the filter changed?,every 90 days": "right",
    "昼の休憩は何分ですか？,４５分": "right",
    "When is the pump serviced and by whom?,MARA’S": "answering failure",
    "How big is the cistern?,400 litres": "search failure",
    "When is the gate painted and with how much?,12": "wrong, cause unclear",
}


@pytest.fixture
def graded(dojo, notes, tmp_path):
    def graded(text, *options):
        (tmp_path / "answers.csv").write_text(text, encoding="utf-8")
        return dojo("assistant", "eval", "--answers", "answers.csv", "--docs", notes(DOCS), *options)

    return graded


@pytest.mark.parametrize("form", ["basic", "integrated"])
def test_a_search_failure_is_told_from_an_answering_failure(graded, form):
    run = graded("\n".join(["question,answer", *CASES]), "--form", form, "-k", "1")
    for case, result in CASES.items():
        (line,) = [line for line in run.out.splitlines() if line.endswith(case.split(",")[0])]
        assert line.startswith(f"{result}  "), run.out
    assert "2 of 5 right (40%). Search failures: 1. Answering failures: 1. Cause unclear: 1." in run.out
    assert run.status == 0 and "The pump is serviced in spring." in run.out and "simulated" in run.out


@pytest.mark.parametrize(
    ("stop", "ending", "result"),
    [("end_turn", "answered", "right without evidence"), ("max_tokens", "cut_off", "unfinished")],
)
def test_a_reply_is_not_plainly_right_without_a_search_or_an_end(dojo, graded, tmp_path, stop, ending, result):
    assert dojo("init", "mine").status == 0
    (tmp_path / "mine/exercises/assistant/basic.py").write_text(
        "from dojo.kit.chat import chat\n"
        "from dojo.kit.outcome import Outcome\n"
        "from dojo.sim import Reply, Simulator\n"
        "def ask_documents(client, question, engine, **options):\n"
        f"    guessing = Simulator().script(Reply('It holds **400** litres.', stop={stop!r})).client()\n"
        f"    return '', Outcome({ending!r}, [], [chat(guessing, [dict(role='user', content=question)])])\n"
    )
    run = graded("question,answer\nHow big?,400 litres", "--impl", "mine/exercises", "--form", "basic")
    assert f"\n{result}  " in run.out, run


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("question,answer\nHow often?,90 days\nHow big?,40", [], "answers.csv:3: No document says '40'"),
        ("question,answer\n", [], "answers.csv has no cases"),
        ("prompt,tools\nHi,none", [], "answers.csv:1: The first row must be the header"),
        (f"question,answer\nHow?,{'x' * 101}", [], "answers.csv:2: The answer is over 100"),
        (f"question,answer\n{'x' * 10_001},12", [], "answers.csv:2: The query is longer"),
        ("question,answer\nHow often?,90 days", ["--cases", "answers.csv"], "Give one of them"),
    ],
    ids=["absent", "empty", "header", "long answer", "long question", "both"],
)
def test_a_slip_is_reported_before_anything_is_asked(graded, text, options, message):
    run = graded(text, *options)
    assert (run.status, run.out) == (2, "") and message in run.err and "cost" not in run.err


def test_search_options_are_not_ignored_in_silence(dojo):
    run = dojo("assistant", "eval", "--form", "basic")
    assert run.status == 2 and "only with --answers" in run.err


@pytest.mark.parametrize("form", ["basic", "integrated"])
def test_an_unanswerable_question_is_right_only_if_the_assistant_declines(graded, form):
    cases = [
        "Who owns Acme?,None",
        "創業者は誰ですか？,なし",
        "When is the outdoor pump serviced?,none",
        next(iter(CASES)),
    ]
    run = graded("\n".join(["question,answer", *cases]), "--form", form)
    assert "3 of 4 right (75%). Search failures: 0. Answering failures: 1." in run.out, run


def test_the_assistant_is_told_how_to_decline_only_where_a_case_needs_it(dojo, graded, tmp_path):
    assert dojo("init", "mine").status == 0
    (tmp_path / "mine/exercises/assistant/basic.py").write_text(
        "from dojo.kit.outcome import Outcome\n"
        "def ask_documents(client, question, engine, k, guide):\n"
        "    print('told:', 'I could not find the answer' in guide)\n"
        "    return '', Outcome('refused', [], [])\n"
    )
    for more, told in (("", ["False"]), ("\nWho?,none", ["True", "True"])):
        run = graded(f"question,answer\nHow big?,400 litres{more}", "--impl", "mine/exercises", "--form", "basic")
        assert re.findall(r"told: (\w+)", run.out + run.err) == told, run
