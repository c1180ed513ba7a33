"""Against the real module 3b_2."""

import ast
import builtins
import os
import random
import subprocess
import sys
import textwrap

import pytest

from dojo.cohort.copying import Originals, classmates_matches, reference_flags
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
        return " ".join(reference_flags(Originals(course, [unit]).copied_parts(tmp_path)))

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
    assert "answer 1" in flags({memo: reference(course, "3b_2/step5_explain.ja.md")})
    assert flags({memo: "## 1.\nVector search misses identifiers, so BM25 is needed, and RRF merges the ranks."}) == ""


@pytest.mark.parametrize("padding", ["pass", "_unused = 0", "if False: print()"])
def test_padding_hides_nothing(flags, course, padding):
    module = ast.parse(reference(course, "assistant/bm25.py"))
    for node in list(ast.walk(module)):
        if isinstance(node, ast.FunctionDef | ast.For | ast.If):
            node.body = [part for statement in node.body for part in (statement, ast.parse(padding).body[0])]
    assert "assistant/bm25.py (the whole file)" in flags({"assistant/bm25.py": ast.unparse(module)})


def test_the_references_quiz_and_eval_data_are_flagged(course):
    found = Originals(course, [course.gate("l3b")]).copied_parts(course.solutions)
    assert {"submission/l3b_quiz.txt", "submission/l3b_queries.csv"} <= found.keys()


def test_classmates_are_compared_and_shown_side_by_side(room):
    def code(seed):
        rng = random.Random(seed)
        steps = [
            f"x = {rng.choice(['abs', 'int', 'round'])}(x {rng.choice('+-*')} {rng.randrange(99)})" for _ in range(40)
        ]
        return "def double(x): return 2 * x\ndef other(x):\n" + "".join(f"    {step}\n" for step in steps)

    room.hand_in("ann", base=code(1))
    room.hand_in("bob", base=disguised(code(1)).replace("\n    x", "\n    pass\n    x"))
    room.hand_in("cy", base=code(2))
    room.grade()
    assert [row["flags"] for row in room.sheet().values()] == [
        "Much like a classmate's: app/base.py (bob, 100%)",
        "Much like a classmate's: app/base.py (ann, 100%)",
        "",
    ]
    assert set(room.verdicts().values()) == {"passed"} and room.read("out/copies/ann.html").count("<mark>") > 80
    assert "bob" not in room.read("out/feedback/ann.html") + room.read("out/ann.json")


def test_of_equally_near_classmates_the_likeliest_is_named(course):
    rules = Originals(course, [course.unit("3b_2")]).rules
    common, own = {"assistant/bm25.py": frozenset(range(90))}, {"assistant/retriever.py": frozenset(range(90))}
    matches = classmates_matches({"ann": common, "bob": common | own, "cy": common | own, "di": common}, rules)
    assert [[match.other for match in matches[name]] for name in ("bob", "cy")] == [["cy", "cy"], ["bob", "bob"]]


def test_fingerprints_are_the_same_in_every_process():
    script = "from dojo.cohort.fingerprints import *; print(winnowed(prose_runs('Words of a memo, as it may be.')))"
    printed = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(printed) == 1 and b":" in printed.pop()
