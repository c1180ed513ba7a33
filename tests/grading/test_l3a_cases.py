"""Eval cases as people type them: the same cases, or a message that names the line."""

import pytest

from dojo.errors import DojoError
from dojo.files import read_text
from dojo.kit.case_files import MAX_ROWS, parse_rows
from dojo.kit.evals import Case
from dojo.kit.tool_cases import parse_tool_cases, read_tool_cases
from dojo.language import use_language

CLEAN = 'prompt,tools\n"List, then read",list_documents read_document\n#1 はどれ？,none\n'
CASES = [Case("List, then read", ("list_documents", "read_document")), Case("#1 はどれ？", ())]


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=,\n" + CLEAN,
        "sep=;\r\nMy cases, May;\r\nprompt;tools\r\nList, then read;list_documents read_document\r\n#1 はどれ？;none",
        "My cases\n\n" + CLEAN,
        "# A comment, with a comma\n\n" + CLEAN.replace("\n", ",\n,,\n"),
        "Prompt;TOOLS\nList, then read;LIST_DOCUMENTS, Read_Document\n#1 はどれ？;None",
        "tools\twhy\tprompt\nｌｉｓｔ＿ｄｏｃｕｍｅｎｔｓ　read_document\tchain\tList, then read\nなし\t\t#1 はどれ？",
        'prompt, tools\n "List, then read", "list_documents,read_document"\n#1 はどれ？ , none \n',
    ],
)
def test_the_same_cases_however_they_are_saved(tmp_path, typed):
    (tmp_path / "cases.csv").write_bytes(typed.encode())
    assert read_tool_cases(tmp_path / "cases.csv") == CASES


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Hello, you,none", "more cells than the header"),
        ("Hello", "tools cell is empty"),
        (",none", "prompt cell is empty"),
        ("Hello,list_document", "says 'list_document'"),
        ("Hello,none delete_note", "none alone"),
        ("Hello,delete_note delete_note", "named twice"),
        ('"LIST,  then read",none', "also at cases.csv:2"),
        ('"Hello,none\nBye,none', "not valid CSV"),
    ],
)
def test_a_bad_row_is_named(row, cause):
    with pytest.raises(DojoError, match=f"^cases.csv:5: .*{cause}"):
        parse_tool_cases(f"{CLEAN}\n{row}\n", "cases.csv")


@pytest.mark.parametrize("text", ["", "Hello,none\n", "Hello,none\nprompt,tools\nBye,none\n", "prompt,tools,tools\n"])
def test_the_header_is_needed(text):
    with pytest.raises(DojoError, match=r"^cases.csv:1: .*prompt,tools"):
        parse_tool_cases(text, "cases.csv")


def test_too_many_cases_are_refused():
    with pytest.raises(DojoError, match="limit of 1,000"):
        parse_tool_cases("prompt,tools\n" + "".join(f"Case {n},none\n" for n in range(MAX_ROWS + 1)), "cases.csv")


def test_a_question_that_starts_with_a_hash_is_a_case_and_a_remark_is_not():
    rows = parse_rows(
        "# Mine\nprompt,tools\n# the easy ones\n# of open tickets?,list_documents\n", "c.csv", ["prompt", "tools"]
    )
    assert [row["prompt"] for row in rows] == ["# of open tickets?"]


def test_a_file_from_japanese_excel_is_told_how_to_save_in_japanese(tmp_path):
    (tmp_path / "c.csv").write_bytes("prompt,tools\n資料は？,none\n".encode("cp932"))
    use_language("ja")
    with pytest.raises(DojoError, match=r"c\.csv:2 .*Shift_JIS.*「CSV UTF-8"):
        read_text(tmp_path / "c.csv")
