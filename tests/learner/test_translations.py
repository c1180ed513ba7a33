import pytest

from dojo.course.messages import message_faults
from dojo.course.translations import translation_faults
from dojo.grading.audit import audit_messages

BANK = "exercises/m_1/quiz/bank.toml"
QUESTION = '[[questions]]\nchoices = [{{ en = "{}", ja = "{}" }}]\n'


def faults(author):
    return "\n".join(translation_faults(author.course, author.course.unit("m_1")))


@pytest.fixture
def tracked(author):
    author.write(BANK, QUESTION.format("Yes", "はい"))
    author.dojo("stubs", "m_1", "--japanese-holds")
    assert faults(author) == ""
    return author


@pytest.mark.parametrize(
    ("english", "japanese", "where"),
    [
        (("exercises/m_1/README.md", "Doubling"), ("exercises/m_1/README.ja.md", "にする"), "README.ja.md"),
        (("solutions/app/base.py", "of x"), ("solutions/m_1/docstrings.ja.toml", "2 倍"), "base.py::double"),
        (("exercises/m_1/module.toml", "Second"), ("exercises/m_1/module.toml", "について 2"), "double[2]"),
        ((BANK, "Yes"), (BANK, "はい"), "bank.toml: questions[1].choices[1]"),
    ],
)
def test_new_english_stays_stale_until_the_japanese_changes(tracked, english, japanese, where):
    tracked.edit(*english, english[1] + " now")
    tracked.dojo("stubs")
    assert f"{where}: the English has changed" in faults(tracked)
    tracked.edit(*japanese, japanese[1] + "（改訂）")
    assert faults(tracked).endswith("Run: dojo stubs m_1")
    tracked.dojo("stubs")
    assert faults(tracked) == ""


def test_the_author_can_say_that_it_still_holds(tracked):
    tracked.edit(BANK, "Yes", "Yes.")
    assert "--japanese-holds" in faults(tracked)
    tracked.dojo("stubs", "m_1", "--japanese-holds")
    assert faults(tracked) == ""


def test_inserting_a_text_with_the_same_japanese_is_not_stale(tracked):
    tracked.write(BANK, QUESTION.format("True", "はい") + tracked.read(BANK))
    tracked.dojo("stubs")
    assert faults(tracked) == ""


def test_without_a_record_only_missing_text_is_a_fault(author):
    author.edit("exercises/m_1/README.md", "Doubling", "Twice")
    assert faults(author) == ""
    author.write(BANK, 'prompt = { en = "Why?" }')
    assert faults(author) == f"{BANK}: prompt has no Japanese text."


def test_dojo_check_fails_on_a_stale_lesson_and_passes_on_the_model(tracked, monkeypatch):
    monkeypatch.setattr("dojo.grading.audit.lint_unit", lambda course, unit: [])
    tracked.edit("exercises/m_1/test_one.py", "== 2,", '== 2 and os.environ.get("DOJO_MODEL") == MODEL,')
    model = "claude-sonnet-4-6"
    tracked.edit("exercises/m_1/test_one.py", "import pytest", f"import os, pytest\nMODEL = {model!r}")
    assert "m_1: sound" in tracked.dojo("check", "m_1", "--model", model)
    tracked.edit("exercises/m_1/README.md", "Doubling", "Twice")
    assert "the English has changed" in tracked.dojo("check", "m_1", "--model", model, status=1)


def test_messages_are_compared_with_their_japanese(author):
    author.write("pkg/a.py", 'say(lang, "Fine {n}", n=1)\nsay(lang, "Lost" if x else "Twice")\nsay(lang, name)')
    author.write("pkg/page.html", '{{ say("In a page") }}')
    author.write("pkg/ja/a.toml", '"Fine {n}" = "{n} 件"\n"Got {n}" = "{m} 件"\nTwice = "二度"')
    author.write("pkg/ja/b.toml", 'Twice = "二回"')
    assert list(message_faults(author.root / "pkg", {"stage": "Stages"})) == [
        "ja/a.toml: 'Got {n}' and its Japanese have different placeholders.",
        "ja/b.toml: 'Twice' has a different Japanese text in ja/a.toml.",
        "Stages: 'stage' has no Japanese text in ja/.",
        "a.py:2: 'Lost' has no Japanese text in ja/.",
        "page.html: 'In a page' has no Japanese text in ja/.",
    ]


def test_the_interface_is_translated(course):
    assert list(audit_messages(course)) == []
