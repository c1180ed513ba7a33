"""Stage 2: the model judge, whose replies are scripted, and the two tests of a judge."""

import json
from collections import Counter

import pytest
from hypothesis import strategies as st

from dojo.checking.contracts import require_whole
from dojo.checking.errors import raises
from dojo.checking.generators import AWKWARD_PIECES, for_all, long_text
from dojo.checking.retrieval import require_as_documented
from dojo.kit.short_answers import LabelledAnswer
from dojo.language import tr
from dojo.sim import Reply, Thinking

from .measuring import agreement, bias

JUDGE = "assistant/judge.py::judge_answer"
CHECK = "assistant/judge.py::check_judge"
BIAS = "assistant/judge.py::measure_bias"

VERDICTS = st.sampled_from([True, False, None])


def verdict(correct, reason="I compared them."):
    return json.dumps({"reason": reason, "correct": correct})


def labelled_as(labels):
    """No two are equal, but each shares its question, its expected answer and its answer with others."""
    return [
        LabelledAnswer(f" Question {n // 4}? ", f" Fact {n // 2 % 2} ", f" Answer {n % 2}.\n", label)
        for n, label in enumerate(labels)
    ]


# Answers that repeat, that are blank or equal to the expected one, and that `str.upper` leaves as they are.
ODD_ANSWERS = [
    LabelledAnswer("How long?", "35", answer, label)
    for answer, label in [*[("a", True)] * 3, ("a", False), ("b", False), ("35", True), ("", False), ("三十五分", True)]
]


def odd_judge(question, expected, answer):
    return answer in ("A", "b", "", "三十五分")


class TableJudge:
    """It has a verdict for each (question, expected, answer), and notes what it is asked."""

    def __init__(self, verdicts):
        self.verdicts, self.asked = verdicts, Counter()

    def __call__(self, question, expected, answer):
        self.asked[question, expected, answer] += 1
        return self.verdicts.get((question, expected, answer))

    def require_each_once(self):
        assert self.asked == Counter(list(self.verdicts)), tr(
            "The judge should be called once with each of {wanted!r:.200}, but its calls were {asked!r:.200}. "
            "Pass the question, the expected answer and the answer, in that order. Each call is a paid request.",
            wanted=list(self.verdicts),
            asked=list(self.asked.elements()),
        )


@pytest.mark.build(JUDGE)
def test_the_judges_verdict_is_returned(impl, sim, client):
    """The judge is scripted to pass one answer, and to fail a wrong one and a blank one."""
    for answer, correct, reason in [
        ("Just over half an hour.", True, "Nothing in it is false or incorrect."),
        ("It is by ferry.", False, "True, but not the correct fact."),
        ("", False, "It says nothing."),
    ]:
        sim.script(Reply(Thinking(), verdict(correct, reason)))
        start = len(sim.log)
        reported = impl.load(JUDGE)(client, "How long is the crossing?", "35 minutes", answer)
        assert len(sim.log) == start + 1, tr(
            "The answer {answer!r} took {count} requests. Ask Claude once, whatever the answer is.",
            answer=answer,
            count=len(sim.log) - start,
        )
        assert reported is correct, tr(
            "The judge replied {reply}, but you return {reported!r}. Return the verdict's correct field.",
            reply=verdict(correct, reason),
            reported=reported,
        )


@pytest.mark.build(JUDGE)
def test_the_judge_sees_all_three_texts_and_nothing_older(impl, sim, client):
    """A long answer, and texts with awkward characters, are judged one after the other."""
    judge_answer, awkward, earlier = impl.load(JUDGE), "".join(AWKWARD_PIECES), None
    for texts in [
        ("When is high tide?", "At 06:12", long_text(30_000)),
        (f"Q{awkward}?", f"E{awkward}", f"A{awkward}"),
    ]:
        sim.script(verdict(True))
        start = len(sim.log)
        judge_answer(client, *texts)
        assert len(sim.log) == start + 1, tr("One verdict took {count} requests. Ask once.", count=len(sim.log) - start)
        body = sim.log[-1].request
        schema = ((body.get("output_config") or {}).get("format") or {}).get("schema") or {}
        assert "correct" in schema.get("properties", {}), tr(
            "The request does not ask for a Verdict as structured output, so a real judge could reply in any form. "
            "Use ask_structured."
        )
        content = body["messages"][-1]["content"]
        sent = content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)
        for text in texts:
            require_whole(sent, text, "judge_answer")
        assert not earlier or earlier not in json.dumps(body), tr(
            "The request still holds the last question, which could sway this verdict. Start a new conversation."
        )
        earlier = texts[0]


@pytest.mark.build(JUDGE)
def test_an_unusable_reply_is_no_verdict(impl, sim, client):
    """The judge refuses, is cut off, or replies with something else."""
    for text, stop in [
        ('{"reason": "The answer', "max_tokens"),
        (verdict(True), "refusal"),
        ("Correct.", "end_turn"),
        ('{"reason": "Hard to say."}', "end_turn"),
    ]:
        sim.script(Reply(text, stop=stop))
        reported = impl.load(JUDGE)(client, "How long is the crossing?", "35 minutes", "It takes 35 minutes.")
        assert reported is None, tr(
            "The judge replied {text!r} and stopped with {stop}, but you return {reported!r}. That grades the "
            "answer for the judge's own failure. Catch UnusableAnswer, and return None.",
            text=text,
            stop=stop,
            reported=reported,
        )


@pytest.mark.build(CHECK)
def test_the_judge_is_compared_with_the_labels(impl, rng):
    """Judges that are right, wrong and silent are checked against labels."""
    check_judge = impl.load(CHECK)
    many = [(rng.choice([True, False, None]), rng.random() < 0.7) for _ in range(301)]
    always = [([(True, False), (True, False), (False, True), (True, True)],), ([(None, False), (None, True)],), (many,)]

    @for_all(rng, st.lists(st.tuples(VERDICTS, st.booleans()), min_size=1, max_size=6), always=always)
    def holds(pairs):
        verdicts, labels = map(list, zip(*pairs, strict=True))
        labelled = labelled_as(labels)
        judge = TableJudge({item[:3]: given for item, given in zip(labelled, verdicts, strict=True)})
        reported, actual = check_judge(judge, labelled), agreement(verdicts, labels)
        judge.require_each_once()
        assert tuple(reported) == pytest.approx(actual), tr(
            "The verdicts {verdicts!r:.120} on the labels {labels!r:.120} give Agreement{actual}, but you report "
            "{reported}. None is not False: it agrees with no label, and counts only as unjudged.",
            verdicts=verdicts,
            labels=labels,
            actual=actual,
            reported=reported,
        )

    actual = agreement([odd_judge(*item[:3]) for item in ODD_ANSWERS], [item.correct for item in ODD_ANSWERS])
    reported = tuple(check_judge(odd_judge, ODD_ANSWERS))
    require_as_documented(reported, pytest.approx(actual), CHECK, [item.answer for item in ODD_ANSWERS])
    with raises(
        ValueError, "check_judge(judge, [])", tr("A figure from missing or mismatched data would be believed.")
    ):
        check_judge(TableJudge({}), [])


@pytest.mark.build(BIAS)
def test_bias_is_the_change_in_the_pass_rate(impl, rng):
    """Judges that like, dislike and ignore a rewording are measured."""
    measure_bias = impl.load(BIAS)
    many = [(rng.choice([True, False, None]), rng.choice([True, True, False, None])) for _ in range(301)]
    always = [([(False, True), (True, True), (False, False)],), ([(True, False)],), ([(False, True), (True, False)],)]
    always += [([(None, True), (True, None), (False, True)],), ([(None, None)],), ([],), (many,)]

    @for_all(rng, st.lists(st.tuples(VERDICTS, VERDICTS), max_size=6), always=always)
    def holds(pairs):
        labelled, verdicts = labelled_as(n % 2 == 0 for n in range(len(pairs))), {}
        for item, (plain, reworded) in zip(labelled, pairs, strict=True):
            verdicts |= {item[:3]: plain, (item.question, item.expected, item.answer.upper()): reworded}
        judge = TableJudge(verdicts)
        reported = measure_bias(judge, labelled, str.upper)
        actual = bias([plain for plain, _ in pairs], [reworded for _, reworded in pairs])
        # After one None an answer is left out anyway, so its other call may be saved.
        if not any(None in pair for pair in pairs):
            judge.require_each_once()
        assert reported == pytest.approx(actual), tr(
            "The verdicts (as it is, reworded) were {pairs!r:.160}, so the bias is {actual}, but you report "
            "{reported}. Leave out a pair that has a None, and let changes in opposite directions cancel.",
            pairs=pairs,
            actual=actual,
            reported=reported,
        )

    for reword in (str.upper, str):
        plain = [odd_judge(*item[:3]) for item in ODD_ANSWERS]
        actual = bias(plain, [odd_judge(*item[:2], reword(item.answer)) for item in ODD_ANSWERS])
        reported = measure_bias(odd_judge, ODD_ANSWERS, reword)
        assert reported == pytest.approx(actual), tr(
            "The answers {answers} were reworded as {reworded}, so the bias is {actual}, but you report {reported}. "
            "An answer counts even if it is a repeat, is blank or is not changed by the rewording.",
            answers=[item.answer for item in ODD_ANSWERS],
            reworded=[reword(item.answer) for item in ODD_ANSWERS],
            actual=actual,
            reported=reported,
        )
