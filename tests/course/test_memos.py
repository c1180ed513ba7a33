import pytest

from dojo.course.figures import wrong_figures
from dojo.course.memo import MemoForm, blank_memo, parse_memo, unanswered
from dojo.files import read_text

FORM = MemoForm(
    "memo.md",
    [{"en": "Why?", "ja": "なぜ？"}, {"en": "How?", "ja": "どうやって？"}],
    {"accuracy": {"en": "top 3", "ja": "上位 3 件"}},
)
ANSWER = "one two three four five six seven eight nine ten"


def faults(line, result):
    return wrong_figures(parse_memo(f"## Figures\n{line}\n", FORM), {"accuracy": result}, "memo.md")


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_the_starter_is_blank(lang):
    assert parse_memo(blank_memo(FORM, {"en": "3 things", "ja": "題"}, lang), FORM).is_blank


@pytest.mark.parametrize(
    ("quoted", "result"),
    [
        *((quoted, 0.9) for quoted in ("0.9", "0.90", ".9", "90%", "90 %", "９０％", "9/10", "9e-1", "0.9  # mine")),
        ("0.83", 5 / 6),
        ("83.3%", 5 / 6),
        ("0.13", 0.125),
        ("0.12", 0.125),
        ("1,234", 1234),
        ("970", 966),
        ("-5%", -0.05),
        ("0", 0),
    ],
)
def test_a_true_figure_passes_however_it_is_typed(quoted, result):
    assert faults(f"Accuracy = {quoted}", result) == []


@pytest.mark.parametrize(
    ("quoted", "result", "cause"),
    [
        ("0.84", 5 / 6, "not the result"),
        ("90", 0.9, "not the result"),
        ("1000", 1400, "not the result"),
        ("1", 0.8, "rounded too far"),
        ("0", 0.4, "rounded too far"),
        ("0,9", 0.9, "not one number"),
        ("0.8 or 0.9", 0.9, "not one number"),
        ("1/0", 0.9, "not one number"),
        ("0.9", float("nan"), "your code gives NaN"),
    ],
)
def test_a_wrong_figure_is_named_with_its_line(quoted, result, cause):
    (fault,) = faults(f"accuracy = {quoted}", result)
    assert fault.startswith("memo.md:2: ") and cause in fault


def test_listing_several_values_does_not_pass():
    assert len(faults("accuracy = 0.8\naccuracy = 0.9", 0.9)) == 1


def test_answers_may_be_japanese_and_hold_headings_and_code():
    text = f"## 1. Why?\n### Detail\n```\n# 2 is a comment\n```\n{ANSWER}\n## ２．\n尺度が違うので順位で統合する。\n"
    assert unanswered(parse_memo(text, FORM), FORM) == []


@pytest.mark.parametrize(
    ("second", "cause"),
    [("", "is gone"), (f"## 2.\n<!-- {ANSWER} -->\nTODO", "of 1 words"), (f"## 2.\n{ANSWER}", "same answer")],
)
def test_a_missing_answer_is_named(second, cause):
    (problem,) = unanswered(parse_memo(f"## 1.\n{ANSWER}\n{second}", FORM), FORM)
    assert cause in problem


def test_common_ways_to_write_figures_and_subheadings_are_read():
    form = MemoForm("memo.md", [{"en": "One?"}, {"en": "Two?"}], {"chunks": {}, "saving": {}})
    text = "## 1. One?\n## 2 ways to cut\nBy size.\n## 2. Two?\nYes.\n## Figures:\nchunks: 72 chunks\nsaving = 7 k\n"
    memo = parse_memo(text, form)
    assert memo.answers == {1: "## 2 ways to cut\nBy size.", 2: "Yes."}
    assert wrong_figures(memo, {"chunks": 72}, "memo.md") == []
    assert "memo.md:8: saving = 7 k is not one number" in wrong_figures(memo, {"saving": 7}, "memo.md")[0]


def test_the_japanese_model_memos_give_the_same_figures(course):
    def quoted(memo):
        return {name: [figure.quoted for figure in figures] for name, figures in memo.figures.items()}

    for unit in (unit for unit in course.units.values() if unit.memo):
        english, japanese = (parse_memo(read_text(path), unit.memo) for path in course.reference_files(unit.memo.file))
        assert unanswered(japanese, unit.memo) == []
        assert quoted(japanese) == quoted(english)
