"""`dojo read`: the course's Markdown as pages for a browser, or as text in a terminal."""

import os
import re
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.anchors import anchors_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.table import Table

from dojo.course.catalog import Course
from dojo.files import read_text, write_text
from dojo.language import edition_of, tr
from dojo.patching import wrap_rich_text_after
from dojo.running.page import page_templates
from dojo.terminal import PIECE


def lesson_named(course: Course, name: str | None) -> Path:
    """A module's lesson, a gate's brief, the primer or the kit reference. With no name, the front page."""
    page = {"": "README", "primer": "primer/README", "kit": "kit"}.get(Path(name or "").name.lower())
    if page is None:
        return course.unit(str(name)).lesson(course.lang)
    return edition_of(course.exercises / f"{page}.md", course.lang)


class _WholeCells(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


def _join_japanese_lines(tokens: list[Token]) -> None:
    """A line break in the source is shown as a space, which Japanese does not have."""
    for token in tokens:
        for before, child in pairwise(token.children or []):
            if child.type == "softbreak" and before.content.endswith(("。", "、")):
                child.type = "text"


def print_lesson(lesson: Path) -> None:
    """rich drops HTML, which holds the self-check questions, and breaks lines only at spaces."""
    text = re.sub(r"(?m)^<details>\s*<summary>(.*)</summary>", r"**\1**\n", read_text(lesson))
    diagram = tr("A diagram stands here. Only a browser can show it.")
    markdown = Markdown(re.sub(r"(?ms)^```mermaid$.*?^```$", f"> {diagram}", text))
    _join_japanese_lines(markdown.parsed)
    markdown.elements["table_open"] = _WholeCells
    wrap_rich_text_after(re.compile(rf"\s*{PIECE.pattern}"))
    Console().print(markdown)


def write_pages(course: Course, lesson: Path) -> Path:
    """Render `lesson`, and every page of the course that its links lead to. Returns the lesson's own page."""
    template = page_templates(Path(__file__).with_name("templates")).get_template("lesson.html")
    markdown = MarkdownIt("commonmark", {"highlight": _code}).enable("table").use(anchors_plugin, max_level=4)
    formatters: list[Any] = [HtmlFormatter(style=style) for style in ("default", "github-dark")]
    colours = [formatter.get_token_style_defs("pre") for formatter in formatters]
    waiting, seen = [lesson], {lesson}
    while waiting:
        source = waiting.pop()
        tokens = markdown.parse(read_text(source))
        _join_japanese_lines(tokens)
        for link in (child for token in tokens for child in token.children or [] if child.type == "link_open"):
            if (linked := _point_at_page(course, source, link)) and linked not in seen:
                seen.add(linked)
                waiting.append(linked)
        body = markdown.renderer.render(tokens, markdown.options, {})
        title = next((token.content for token in tokens if token.type == "inline"), source.name)
        write_text(_page_of(course, source), template.render(title=title, body=Markup(body), colours=colours))
    return _page_of(course, lesson)


def _page_of(course: Course, source: Path) -> Path:
    return course.state / "read" / source.relative_to(course.root).with_suffix(".html")


def _point_at_page(course: Course, source: Path, link: Token) -> Path | None:
    """Make a relative link work from where the page is written. Returns the Markdown file that it names, if any."""
    address = urlsplit(str(link.attrs["href"]))
    if address.scheme or not address.path:
        return None
    linked = Path(os.path.normpath(source.parent / unquote(address.path)))
    is_page = linked.suffix == ".md" and linked.is_relative_to(course.root) and linked.is_file()
    path = Path(os.path.relpath(_page_of(course, linked) if is_page else linked, _page_of(course, source).parent))
    link.attrs["href"] = address._replace(path=quote(path.as_posix())).geturl()
    return linked if is_page else None


def _code(code: str, language: str, _: str) -> str:
    if language == "mermaid":
        return f'<pre class="mermaid">{escape(code)}</pre>'
    return highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)) if language == "python" else ""
