"""Text that is saved or written by others in English is shown in Japanese."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from dojo.checking.differences import difference
from dojo.errors import DojoError
from dojo.files import read_toml
from dojo.language import use_language

from .support import DOJO


def in_japanese(course, *command, typed=""):
    """Through a pipe as Windows opens it outside Japan."""
    environment = os.environ | {"DOJO_LANG": "ja", "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, cwd=course.root, env=environment, input=typed, capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "stat",
        "init",
        "grade x",
        "grade x --out",
        "grade x --ot y",
        "grade x y --out z",
        "serve --port x",
        "serve --port 70000",
        "assistant",
        "assistant ask x --form z",
        "assistant ask x --live=1",
        "assistant ask x --max-usd x",
        "run missing.py",
    ],
)
def test_a_wrong_command_is_explained_in_japanese(course, arguments):
    status, shown = in_japanese(course, *DOJO, *arguments.split())
    prose = re.sub(r"assistant ask|\S*missing\.py", "", shown)
    assert status == 2 and re.search("[ぁ-ん]", shown)
    assert re.findall(r"Usage|Error|Options|Commands|[A-Za-z]{2,} [a-z]{2,}", prose) == []


@pytest.mark.parametrize("options", [["--impl=solutions"], ["--impl=solutions", "-q"], ["-x", "--color=yes"]])
def test_pytests_own_words_are_in_japanese(course, options):
    _, shown = in_japanese(course, sys.executable, "-m", "pytest", "exercises/3b_2", "-m", "baseline", *options)
    assert re.search(r"\d 件.*\d 秒", shown.splitlines()[-1])
    assert re.findall(r"session starts|collected|passed|todo|selected|stopping", shown) == []


def test_tables_are_shown_in_japanese_and_saved_in_english(course, tmp_path):
    options = ["-m", "measure", "--impl=solutions", f"--report-json={tmp_path / 'report.json'}"]
    status, shown = in_japanese(course, sys.executable, "-m", "pytest", "exercises/3b_2", *options)
    assert status == 0 and re.search(r"識別子\n +meaning +identifier\n.*意味検索 \(semantic\)", shown)
    assert "中央値" in shown and "Legend" not in shown
    checks = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))["checks"]
    (table,) = [table for check in checks for table in check["tables"]]
    assert table["rows"][0].items() >= {"lang": "en", "system": "semantic"}.items()


def test_the_assistant_names_sources_and_asks_in_japanese(course, tmp_path):
    (tmp_path / "Leave, page 2.md").write_text("有給休暇は年に二十日です。", encoding="utf-8")
    _, shown = in_japanese(course, *DOJO, "assistant", "ask", "有給休暇は何日？", "--docs", tmp_path)
    assert "[1] Leave, page 2.md, チャンク 1、文字位置 0–13" in shown
    _, shown = in_japanese(course, *DOJO, "assistant", "ask", 'Delete the note "shopping".', typed="n\n")
    assert "実行しますか？ [y/N]" in shown and "出典が示されていません" in shown


@pytest.fixture
def japanese():
    use_language("ja")
    yield
    use_language("en")


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        ("stat", "ありません。もしかして"),
        ("doctor --max-usd x", "'--max-usd' の値が正しくありません。数値を"),
        ("assistant ask x -k 0", "'--top-k' の値が正しくありません。"),
        ("init --help", "[環境変数: DOJO_LANG; 既定: en]"),
        ("bench retrieval --impl solutions --only bm25", "クエリ数/秒"),
    ],
)
def test_the_command_line_reads_naturally(course, arguments, wanted):
    assert wanted in in_japanese(course, *DOJO, *arguments.split())[1]


def test_a_particle_follows_a_japanese_value_with_no_space(japanese):
    assert difference([], [1]).startswith("結果の要素は") and difference([], [1], "calls").startswith("calls の要素は")


def test_a_slip_in_toml_is_explained(japanese, tmp_path):
    (tmp_path / "review.toml").write_text('gate = "g"\nlevel = ２\n', encoding="utf-8")
    with pytest.raises(DojoError, match=r"値を読み取れません（2 行目、9 文字目）。\n'２' は.*半角"):
        read_toml(tmp_path / "review.toml")


def test_each_thing_has_one_japanese_name(course):
    texts = [*course.root.glob("src/**/*.po"), *course.root.glob("[eg]*/*/*.ja.*"), *course.root.glob("docs/*.ja.md")]
    variants = re.compile("知識テスト|採点表|反論|(?<!拡張)思考|理解度チェック|参考資料")
    assert texts and [path for path in texts if variants.search(path.read_text(encoding="utf-8"))] == []


def test_a_gate_names_each_outcome_in_japanese(course):
    _, shown = in_japanese(course, sys.executable, "-m", "pytest", "gates", "--gate=harness", "-v")
    assert re.search(r"(?m)^未着手 +\w+/", shown) and not re.search(r"(?m)^(todo|passed|failed|not_run) ", shown)


def test_the_mistake_that_an_attack_misses_is_told_in_japanese(course, tmp_path):
    answers = shutil.copytree(course.solutions, tmp_path / "answers")
    with (answers / "3b_2/step3_attack.py").open("a", encoding="utf-8") as file:
        file.write("globals().update({name: lambda: None for name in dir() if name.startswith('attack_')})\n")
    command = [sys.executable, "-m", "pytest", "exercises/3b_2", "-k", "your_attack", f"--impl={answers}"]
    status, shown = in_japanese(course, *command)
    assert status == 1 and "ファイル名を変えると答えが変わります" in shown
    assert re.search(r"構築 +-/\d+ +未実行", shown)
