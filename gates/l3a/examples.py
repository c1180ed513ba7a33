"""The worked examples of gate l3a's brief. Run them with: dojo run gates/l3a/examples.py"""

# %% cases (no API)
from dojo.kit.tool_cases import parse_tool_cases
from dojo.notebook import connect

connect()  # The simulator answers, unless you run this file with --live.

table = """\
prompt,tools
List the documents.,list_documents
"List the documents, and read the handbook.",list_documents read_document
Good morning.,none
"""
for case in parse_tool_cases(table, "l3a_cases.csv"):
    print(case.prompt, "->", case.expected)

# %% bad-row (no API)
from dojo.errors import DojoError

try:
    parse_tool_cases("prompt,tools\nFind the handbook, please.,list_documents\n", "l3a_cases.csv")
except DojoError as error:
    print(error)
