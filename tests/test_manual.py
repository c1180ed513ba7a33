"""The READMEs' commands work, the run that they show is real, and the manual points at things that exist."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

READMES = [("README.md", "en"), ("README.ja.md", "ja")]


def blocks(path, kind):
    return re.findall(f"```{kind}\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)


def run(program, *arguments):
    command = [shutil.which(program, path=Path(sys.executable).parent), *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"})


@pytest.mark.parametrize(("readme", "lang"), READMES)
def test_the_commands_work(course, workspace, monkeypatch, readme, lang):
    lines = "".join(blocks(course.root / readme, "sh")).splitlines()
    assert len(lines) > 2
    for line in lines:
        words = shlex.split(line.removeprefix("uv run "), comments=True)
        if words[0] == "cd":
            monkeypatch.chdir(words[1])
            continue
        done = run(*words)
        is_on_stubs = words[0] == "pytest" and "--impl=solutions" not in words
        assert done.returncode == int(is_on_stubs), f"{line}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_run_that_is_shown_is_real(course, tmp_path, language):
    script = runpy.run_path(str(course.root / "scripts/readme_picture.py"))
    stored = (course.root / script["PICTURES"][language]).read_text(encoding="utf-8")
    assert stored == script["picture"](language, tmp_path), "Run: python -m scripts.readme_picture"


def test_links_lead_somewhere(course):
    pages = [page for pattern in ("*.md", "docs/*.md", "*/*/README*.md") for page in course.root.glob(pattern)]
    broken = [
        f"{course.shown(page)}: {link}"
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+\.md|LICENSE)[)#]", page.read_text(encoding="utf-8"))
        if not (page.parent / link).exists()
    ]
    assert broken == []


def test_the_topic_table_names_real_checks_and_sections_of_every_module(course):
    sections = re.split(r"^## \[", (course.root / "docs/topics.md").read_text(encoding="utf-8"), flags=re.MULTILINE)
    assert [section.split()[0] for section in sections[1:]] == list(course.modules)
    names = {check.name for unit in course.units.values() for check in unit.checks}
    assert set(re.findall(r"test_\w+", "".join(sections))) <= names
    for module, section in zip(course.modules.values(), sections[1:], strict=True):
        headings = re.findall(r"^#+ (.*)", module.lesson("en").read_text(encoding="utf-8"), re.MULTILINE)
        cells = re.findall(r"^\| .*? \| (.*?) \|", section, re.MULTILINE)[1:]
        assert set("; ".join(cells).split("; ")) <= {"Introduction", *headings}, module.id
