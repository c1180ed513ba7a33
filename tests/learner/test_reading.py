import re
import subprocess
import sys
from urllib.parse import unquote

import pytest

from ..support import DOJO


def read(*arguments):
    command = [sys.executable, "-X", "utf8", "-c", "from dojo.cli.main import main; main()", "read", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(("lang", "page"), [("en", "README.html"), ("ja", "README.ja.html")])
def test_a_lesson_is_rendered_and_its_links_lead_to_rendered_pages(workspace, monkeypatch, lang, page):
    monkeypatch.setenv("DOJO_LANG", lang)
    assert f".dojo/read/exercises/3a_1/{page}" in read("3a_1").stdout
    path = workspace.state / "read/exercises/3a_1" / page
    html = path.read_text(encoding="utf-8")
    assert '<pre class="mermaid">' in html and "<table>" in html and "```" not in html
    links = [(path.parent / unquote(link)) for link in re.findall(r'href="(?!https:)([^"#]+)', html)]
    assert links and all(link.exists() and link.suffix != ".md" for link in links)


def test_without_a_browser_the_front_page_is_printed_and_a_wrong_name_is_explained(workspace):
    assert "How a module works" in read().stdout
    assert "There is no module or gate '9z'" in read("9z").stderr


def test_a_printed_lesson_keeps_its_questions_and_cells_and_fills_its_lines(workspace, monkeypatch):
    monkeypatch.setenv("DOJO_LANG", "ja")
    monkeypatch.setenv("COLUMNS", "40")
    (workspace.exercises / "3a_1/README.ja.md").write_text(
        f"例を 3 {'つ' * 30}\n\n| a | b |\n|---|---|\n| {'Z' * 60} | c |\n\n```mermaid\nflowchart LR\n```\n\n"
        "<details><summary>なぜ <code>400</code> ですか。</summary>\n\n答えです。\n</details>\n",
        encoding="utf-8",
    )
    shown = read("3a_1", "--terminal").stdout
    assert shown.startswith("例を 3 つつ") and shown.count("Z") == 60
    assert re.search(r"なぜ 400 ですか。\s+答えです。", shown) and "flowchart" not in shown and "図があります" in shown


@pytest.mark.parametrize(("name", "page"), [("primer", "primer/README.html"), ("Kit", "kit.html")])
def test_the_primer_and_the_kit_can_be_read(workspace, name, page):
    assert f".dojo/read/exercises/{page}" in read(name).stdout
    assert "(exercises/primer/README.md)" in (workspace.root / "README.md").read_text(encoding="utf-8")


def test_init_sends_a_learner_to_the_primer_before_the_first_lesson(tmp_path):
    shown = subprocess.run([*DOJO, "init", tmp_path / "new"], capture_output=True, encoding="utf-8").stdout
    assert re.findall(r"read exercises/(\w+)/", shown) == ["primer", "3a_1"]


def test_japanese_lines_are_joined_without_a_space(workspace, monkeypatch):
    monkeypatch.setenv("DOJO_LANG", "ja")
    (workspace.exercises / "README.ja.md").write_text("一行目です。\n二行目です。\n", encoding="utf-8")
    assert "一行目です。二行目です。" in read().stdout
    assert "一行目です。二行目です。" in (workspace.state / "read/exercises/README.ja.html").read_text(encoding="utf-8")
