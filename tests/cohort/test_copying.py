"""Against the real module 3b_2."""

import ast
import builtins
import textwrap

import pytest

from dojo.cohort.copying import Originals
from dojo.course.stubs import starters
from dojo.course.syntax import without_docstrings

OWN_FUSION = """
def reciprocal_rank_fusion(rankings, k=60):
    scores = {}
    for ranking in rankings:
        for rank, chunk_id in enumerate(ranking, start=1):
            scores[chunk_id] = scores.get(chunk_id, 0.0) + 1 / (k + rank)
    return [Hit(chunk_id, score) for chunk_id, score in sorted(scores.items(), key=lambda item: -item[1])]
"""


@pytest.fixture
def flags(course, tmp_path):
    unit = course.unit("3b_2")

    def flags(changed, lang="en"):
        for file, text in (dict(starters(course, [unit], lang)) | changed).items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(text, encoding="utf-8")
        return " ".join(Originals(course, [unit]).copied_in(tmp_path))

    return flags


def reference(course, file):
    return (course.solutions / file).read_text(encoding="utf-8")


def disguised(source):
    module = without_docstrings(ast.parse(source))
    for node in ast.walk(module):
        if isinstance(node, ast.Name) and not hasattr(builtins, node.id) and node.id != "self":
            node.id += "_mine"
        elif isinstance(node, ast.arg) and node.arg != "self":
            node.arg, node.annotation = node.arg + "_mine", None
        elif isinstance(node, ast.Attribute) and node.attr.startswith("_"):
            node.attr += "_mine"
    return ast.unparse(module)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_starters_short_functions_and_broken_files_are_not_flagged(flags, lang):
    assert flags({}, lang) == ""
    assert flags({"assistant/retriever.py": OWN_FUSION, "assistant/bm25.py": "def (" + "(" * 10_000}, lang) == ""


@pytest.mark.parametrize("place", ["assistant/bm25.py", "assistant/elsewhere.py"])
def test_code_is_flagged_though_reformatted_renamed_or_moved(flags, course, place):
    found = flags({place: disguised(reference(course, "assistant/bm25.py"))})
    assert found == "Copied from the reference: assistant/bm25.py (the whole file)"


def test_one_long_function_is_enough(flags, course):
    module = ast.parse(reference(course, "assistant/bm25.py"))
    functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]
    longest = max(functions, key=lambda function: len(list(ast.walk(function))))
    assert f"{longest.name})" in flags({"assistant/bm25.py": disguised(ast.unparse(longest))})


def test_a_memo_is_flagged_though_rewrapped_and_ones_own_is_not(flags, course):
    memo = "3b_2/step5_explain.md"
    assert "answer 1" in flags({memo: textwrap.fill(reference(course, memo).upper().replace(",", ";"), 30)})
    assert flags({memo: "## 1.\nVector search misses identifiers, so BM25 is needed, and RRF merges the ranks."}) == ""
