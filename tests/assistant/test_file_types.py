"""Each type of file is found by a search, at a place that a reader can find again."""

import io
import zipfile

import docx
import openpyxl
import pptx
import pytest

from dojo.kit import file_types
from dojo.kit.folder import read_folder

FACT = "The zebra valve opens at 40 bar."
FILLER = "Nothing of note happens on this line of the file at all."


def saved(document):
    document.save(content := io.BytesIO())
    return content.getvalue()


def word():
    document = docx.Document()
    document.add_heading("Fans")
    document.add_paragraph(FILLER)
    document.add_heading("Valves")
    document.add_table(1, 1).cell(0, 0).text = FACT
    return saved(document)


def slides():
    deck = pptx.Presentation()
    for title, body in (("Fans", FILLER), ("Valves", FACT)):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    return saved(deck)


def workbook():
    book = openpyxl.Workbook()
    book.active.append([FILLER])
    sheet = book.create_sheet("Valves")
    for row in (["Stock list"], [], ["part", "count"], [FACT, 12]):
        sheet.append(row)
    return saved(book)


FILES = {
    "a.docx": (word, 'under "Valves"'),
    "a.pptx": (slides, "slide 2"),
    "a.XLSX": (workbook, "sheet Valves, row 4"),
    "a.html": (lambda: f"<script>zebra()</script><h1>Fans</h1>{FILLER}<h2>Valves</h2><p>{FACT}", 'under "Valves"'),
    "a.csv": (lambda: f"part,count\nfan,1\n{FACT},12\n", "row 3"),
    "a.py": (lambda: f"# {FILLER}\n" * 30 + f'\n"""{FACT}"""\n', "line 32"),
}


@pytest.mark.parametrize("name", FILES)
def test_an_answer_says_where_in_the_file_it_is(dojo, notes, name):
    content, place = FILES[name]
    run = dojo("assistant", "ask", "When does the zebra valve open?", "--docs", notes({name: content()}))
    assert "40 bar" in run.out and f"of {name}: {place}\n" in run.out and "zebra()" not in run.out


def test_a_table_gives_the_same_text_however_it_was_saved(notes):
    files = {"a.csv": "Stock\n\nname,count\nfan,1\n", "b.csv": "\ufeffStock;\r\n;\r\nname;count\r\nfan;1\r\n"}
    texts = {document.text for document in read_folder(notes(files)).documents}
    assert texts == {"(1) Stock\n(3) name | count\n(4) name: fan | count: 1"}


@pytest.mark.parametrize("separator", [";", "\t"])
def test_commas_in_the_cells_are_not_taken_for_the_separator(notes, separator):
    [table] = read_folder(notes({"a.csv": f"part{separator}note\nfan{separator}old, loud, slow, hot\n"})).documents
    assert table.text == "(1) part | note\n(2) part: fan | note: old, loud, slow, hot"


def test_a_page_is_read_in_the_encoding_that_it_names(notes):
    [page] = read_folder(notes({"a.html": '<meta charset="shift_jis"><p>休暇は十日'.encode("cp932")})).documents
    assert page.text == "休暇は十日"


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
def test_a_pdf_with_an_empty_password_opens(notes, pdf, algorithm):
    [document] = read_folder(notes({"a.pdf": pdf(FACT, password="", algorithm=algorithm)})).documents
    assert document.text == FACT


def test_damaged_and_swollen_office_files_are_named(notes, monkeypatch):
    with zipfile.ZipFile(empty := io.BytesIO(), "w") as archive:
        archive.writestr("x", "y")
    monkeypatch.setattr(file_types, "MAX_UNPACKED_BYTES", 1000)
    found = read_folder(notes({"a.docx": "?", "b.xlsx": empty.getvalue(), "c.docx": word(), "~$c.docx": "lock"}))
    causes = ["damaged, or protected", "cannot be read as", "unpacks to more"]
    assert [cause in line for cause, line in zip(causes, found.skipped, strict=True)] == [True] * 3


@pytest.mark.parametrize("command", [["search", "valve"], ["stats"], ["ask", "valve?"], ["report"]])
def test_every_command_counts_what_it_left_out(dojo, notes, command):
    root = notes({"a.rst": FACT, "b.png": "?", "c.PNG": "?", "keys.json": "{}", "node_modules/d.js": FACT})
    told = dojo("assistant", *command, "--docs", root).err
    assert "3 (2 .png, 1 .json)" in told and "node_modules holds installed packages" in told
